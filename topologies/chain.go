package topologies

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/internal/syntax/document"
)

const (
	arrow = "->"
	// An edge costs about as much memory as this many values.
	edgeWeight = 20
)

// otherArrow matches what people, and their editors, write in place of the arrow.
var otherArrow = regexp.MustCompile(`[→⟶⇒⇨➔➜➝➞]|[‐‑‒–—−=]+>|\s--+>|- +>`)

// link is one name in a chain. Its member is nil after a fault.
type link struct {
	member *member
	port   string
	pos    flow.Position
}

// addChain adds the edges of "a -> b.port -> c".
func (u *use) addChain(n *yaml.Node) {
	n = document.Follow(n)
	if m := otherArrow.FindString(n.Value); m != "" && !slices.ContainsFunc(u.members.List, func(name string) bool { return strings.Contains(name, m) }) {
		u.miswire(u.file.Pos(n), "type "+arrow+" in its place: a hyphen, then >", "%q is not the arrow of a chain", strings.TrimSpace(m))
		return
	}
	if n.Kind != yaml.ScalarNode || !strings.Contains(n.Value, arrow) {
		u.miswire(u.file.Pos(n), chainHint, "a chain is two or more names with %s between them", arrow)
		return
	}
	words := strings.Split(n.Value, arrow)
	offsets := make([]int, len(words))
	for i := 1; i < len(words); i++ {
		offsets[i] = offsets[i-1] + len(words[i-1]) + len(arrow)
	}
	var from []flow.Endpoint
	for i, pos := range u.file.Locate(n, offsets) {
		if u.exhausted() {
			return
		}
		l := u.link(words[i], pos)
		if i > 0 {
			u.join(from, u.endpoints(l, input), pos)
			l.port = ""
		}
		if i < len(words)-1 {
			from = u.endpoints(l, output)
		}
	}
}

func (u *use) join(from, to []flow.Endpoint, pos flow.Position) {
	if !u.budget.Spend(edgeWeight*len(from)*len(to), pos, &u.report) {
		return
	}
	for _, f := range from {
		for _, t := range to {
			u.graph.Edges = append(u.graph.Edges, flow.Edge{From: f, To: t})
		}
	}
}

// link reads "block" or "block.port".
func (u *use) link(word string, pos flow.Position) link {
	word = strings.TrimSpace(word)
	if m, ok := u.members.Find(word); ok {
		return link{m, "", pos}
	}
	name, port, dotted := strings.Cut(word, ".")
	name, port = strings.TrimSpace(name), strings.TrimSpace(port)
	m, known := u.members.Find(name)
	switch {
	case word == "":
		u.miswire(pos, chainHint, "a name is missing beside %s", arrow)
	case strings.Contains(word, "${"):
		u.miswire(pos, "write the block's name; variables are for parameters", "a chain cannot hold a variable")
	case strings.ContainsAny(word, "<>,"):
		u.miswire(pos, "put "+arrow+" between names, and start a new chain for each branch", "%q is not one name", word)
	case !known:
		u.miswire(pos, suggest.Name(name, "blocks", u.members.List), "unknown block %q", name)
	case dotted && (port == "" || strings.Contains(port, ".")):
		u.miswire(pos, fmt.Sprintf("write %s or %[1]s.PORT", name), "%q is not a block and a port", word)
	default:
		return link{m, port, pos}
	}
	return link{}
}

// endpoints returns the ports of plain blocks that a link stands for: several
// for a composite's input that fans out, and none after a fault.
func (u *use) endpoints(l link, d direction) []flow.Endpoint {
	switch {
	case l.member == nil:
		return nil
	case l.member.ports == nil:
		return []flow.Endpoint{{Block: l.member.name, Port: l.port, Pos: l.pos}}
	}
	return u.compositeEndpoints(l, d)
}

// miswire reports a fault that leaves an edge out.
func (l *loader) miswire(pos flow.Position, hint, format string, args ...any) {
	l.report.Addf(pos, hint, format, args...)
	l.miswired = true
}
