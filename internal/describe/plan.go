package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/internal/params"
	"github.com/flowrun/flowrun/scheduler"
)

// Plan returns a table of the blocks and one of the edges.
func Plan(plan *scheduler.Plan) string {
	blocks := [][]string{{"BLOCK", "TYPE", "DEVICE", "WHY"}}
	for _, b := range plan.Blocks {
		blocks = append(blocks, []string{b.Name, b.Type, b.Device, b.Reason})
	}
	edges := [][]string{{"EDGE", "ITEMS", "MEMORY", "TRANSFERS", "CHUNKS", "WHY"}}
	for _, e := range plan.Edges {
		chunks := "-"
		if e.Depth > 0 {
			chunks = fmt.Sprintf("%d x %d", e.Depth, e.Chunk)
		}
		edges = append(edges, []string{
			e.From + " -> " + e.To, items(e), e.Memory, cmp.Or(strings.Join(e.Transfers, ", "), "none"), chunks, e.Reason,
		})
	}
	return table("", blocks) + "\n" + table("", edges)
}

func items(e scheduler.EdgePlan) string {
	if e.Rate == 0 {
		return e.Type
	}
	return e.Type + " at " + params.Format(e.Rate) + "/s"
}

// Dot returns the plan in Graphviz's language. Blocks on a device are shaded,
// and edges with a transfer are bold.
func Dot(plan *scheduler.Plan) string {
	var s strings.Builder
	s.WriteString("digraph plan {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, b := range plan.Blocks {
		style := ""
		if b.Device != "host" {
			style = ", style=filled, fillcolor=lightblue"
		}
		fmt.Fprintf(&s, "  %s [label=%s, tooltip=%s%s];\n", quote(b.Name), quote(list("\n", b.Name, b.Type, b.Device)), quote(b.Reason), style)
	}
	for _, e := range plan.Edges {
		from, out, _ := strings.Cut(e.From, ".")
		to, in, _ := strings.Cut(e.To, ".")
		style := ""
		if len(e.Transfers) > 0 {
			style = ", style=bold"
		}
		label := list("\n", out+" to "+in, items(e), e.Memory, strings.Join(e.Transfers, ", "))
		fmt.Fprintf(&s, "  %s -> %s [label=%s, tooltip=%s%s];\n", quote(from), quote(to), quote(label), quote(e.Reason), style)
	}
	return s.String() + "}\n"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(text string) string { return `"` + dotEscapes.Replace(text) + `"` }
