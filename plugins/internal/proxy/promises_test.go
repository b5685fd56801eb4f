package proxy

import (
	"testing"

	"github.com/flowrun/flowrun/internal/promises"
)

func TestPromisedParameters(t *testing.T) {
	t.Chdir("..") // see promises.Root
	promises.Hold(t, "plugins.txt", promises.Params("PLUGIN", &options{}))
}
