package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/scheduler"
)

// Plan returns a table of the blocks, one of the edges and one of any links.
func Plan(plan *scheduler.Plan) string {
	blocks := [][]string{{"BLOCK", "TYPE", "DEVICE", "THREAD", "CORES", "KERNEL", "WHY"}}
	for _, b := range plan.Blocks {
		blocks = append(blocks, []string{b.Name, b.Type, b.Device, fmt.Sprint(b.Thread), fmt.Sprint(max(1, b.Cores)), cmp.Or(fusion(b), "-"), why(b)})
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
	links := [][]string{{"MESSAGES"}}
	for _, l := range plan.Links {
		links = append(links, []string{l.From + " -> " + l.To})
	}
	s := table("", blocks)
	for _, rows := range [][][]string{edges, links} {
		if len(rows) > 1 {
			s += "\n" + table("", rows)
		}
	}
	return s
}

// fusion names a shared kernel by its ends, since a chain may be long.
func fusion(b scheduler.BlockPlan) string {
	if len(b.Fused) == 0 {
		return ""
	}
	return fmt.Sprintf("fused %s..%s", b.Fused[0], b.Fused[len(b.Fused)-1])
}

func why(b scheduler.BlockPlan) string {
	if b.Unfused == "" {
		return b.Reason
	}
	return list("; ", b.Reason, "not fused: "+b.Unfused)
}

func items(e scheduler.EdgePlan) string {
	if e.Rate == 0 {
		return e.Type
	}
	return e.Type + " at " + params.Format(e.Rate) + "/s"
}

// Dot returns the plan in Graphviz's language. Blocks on a device are shaded,
// edges with a transfer are bold, and links are dashed.
func Dot(plan *scheduler.Plan) string {
	var s strings.Builder
	s.WriteString("digraph plan {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, b := range plan.Blocks {
		style := ""
		if b.Device != "host" {
			style = ", style=filled, fillcolor=lightblue"
		}
		threads := fmt.Sprint("thread ", b.Thread)
		if b.Cores > 1 {
			threads += fmt.Sprintf(", %d cores", b.Cores)
		}
		label := list("\n", b.Name, b.Type, b.Device, fusion(b), threads)
		fmt.Fprintf(&s, "  %s [label=%s, tooltip=%s%s];\n", quote(b.Name), quote(label), quote(why(b)), style)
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
	for _, l := range plan.Links {
		from, out, _ := strings.Cut(l.From, ".")
		to, in, _ := strings.Cut(l.To, ".")
		fmt.Fprintf(&s, "  %s -> %s [label=%s, style=dashed];\n", quote(from), quote(to), quote(out+" to "+in))
	}
	return s.String() + "}\n"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(text string) string { return `"` + dotEscapes.Replace(text) + `"` }
