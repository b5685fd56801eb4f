package document_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/syntax/document"
)

func TestJSONEscapes(t *testing.T) {
	d, err := document.Parse("t.json", []byte(`{"path": "a\/b\\/c\ud83d\udce1\\ud83d\u00e9"}`))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := d.Root.Content[1].Value, `a/b\/c📡\ud83dé`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFaultInJSONIsNotBlamedOnItsTabs(t *testing.T) {
	_, err := document.Parse("t.json", []byte("{\n\t\"a\": \"x\"\n\t\"b\": 2\n}"))
	if err == nil || !strings.Contains(err.Error(), "put a comma") {
		t.Errorf("error %v", err)
	}
}
