package promises

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
)

func TestPromisedBlocks(t *testing.T) {
	var lines []string
	for _, kind := range blocks.Registry().Types() {
		block := kind.New()
		params.SetAll(block, nil)
		if b, ok := block.(interface{ Init() error }); ok {
			_ = b.Init() // for the ports that defaults give; a kernel has none
		}
		host, device := instance.Implementations(block)
		for place, runs := range map[string]bool{"the host": host, "a device": device} {
			if runs {
				lines = append(lines, kind.Name+" runs on "+place)
			}
		}
		lines = slices.Concat(lines, portLines(kind.Name, block), Params(kind.Name, block))
	}
	Hold(t, "blocks.txt", lines)
}

// portLines has a line a direction, since a further port makes a chain that names none ambiguous.
func portLines(name string, block flow.Block) []string {
	ports := map[bool][]string{}
	for _, p := range flow.Ports(block) {
		carries := "any"
		if p.Message {
			carries = "messages"
		} else if p.Type != 0 {
			carries = p.Type.String()
		}
		ports[p.Output] = append(ports[p.Output], p.Name+" "+carries)
	}
	return []string{
		fmt.Sprintf("%s inputs {%s}", name, strings.Join(ports[false], ", ")),
		fmt.Sprintf("%s outputs {%s}", name, strings.Join(ports[true], ", ")),
	}
}
