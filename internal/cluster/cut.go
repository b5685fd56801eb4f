package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/cluster/edge"
	"github.com/flowrun/flowrun/internal/plan"
)

// Windows, in bytes.
const (
	// Window is the usual one.
	Window = 16 << 20
	// leastWindow is for messages, and for a slow stream that a clock takes.
	leastWindow = 256 << 10
	// wideWindow lets the branches of a diamond drift as far as on one machine.
	wideWindow = 256 << 20
)

// cut is where an output leaves its part for another.
type cut struct {
	edge.Spec
	Number   int
	From     flow.Endpoint
	Messages bool
	Stream   flow.Stream
	Acyclic  bool // its first item waits for nothing that comes after it
}

// No user's block has a name that starts with a slash.
func (c cut) sender() string   { return fmt.Sprint("/send", c.Number) }
func (c cut) receiver() string { return fmt.Sprint("/receive", c.Number) }

func isBridge(name string) bool { return strings.HasPrefix(name, "/") }

func (c cut) blame(err error) error {
	if err == nil {
		return nil
	}
	return &flow.Error{Pos: c.From.Pos, Block: c.From.Block, Message: fmt.Sprintf("%s cannot reach another node: %v", c.From, err), Err: err}
}

// fold gives every spelling of a node's name the same form.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func nodeOf(b *plan.Block) string { return fold(b.Node) }

// layout is a graph cut by node.
type layout struct {
	plan   *plan.Plan // of doubles
	cuts   []cut
	pieces map[string]*piece    // by node
	routes map[[2]string]*route // by the ends of each edge and link
}

type piece struct {
	edges []flow.Edge
	cuts  []cut
}

// route says which parts know of one of the user's edges or links.
type route struct {
	from, to string // nodes
	cut      *cut   // nil within a part
	wide     bool   // it is an input of a join whose branches span nodes
	first    bool   // of those that share the cut
}

func newLayout(p *plan.Plan, run string, joinWindow int) *layout {
	l := &layout{plan: p, pieces: map[string]*piece{}, routes: map[[2]string]*route{}}
	for _, b := range p.Blocks {
		l.pieces[nodeOf(b)] = &piece{}
	}
	shared := map[[2]string]*cut{} // by output and node: a stream crosses once, whoever reads it
	add := func(source, sink *plan.Block, from, to string, c cut, alone bool) {
		r := &route{from: nodeOf(source), to: nodeOf(sink), wide: alone}
		near, far, key := l.pieces[r.from], l.pieces[r.to], [2]string{from, r.to}
		l.routes[[2]string{from, to}], c.From = r, endpoint(from, source.Pos)
		if near == far && !alone {
			near.edges = append(near.edges, flow.Edge{From: c.From, To: endpoint(to, sink.Pos)})
			return
		}
		if r.cut = shared[key]; r.cut == nil || alone {
			c.Number = len(l.cuts) + 1
			c.ID, r.cut, r.first = fmt.Sprint(run, "_", c.Number), &c, true
			l.cuts, near.cuts, far.cuts = append(l.cuts, c), append(near.cuts, c), append(far.cuts, c)
			near.edges = append(near.edges, flow.Edge{From: c.From, To: flow.Endpoint{Block: c.sender()}})
		}
		if !alone {
			shared[key] = r.cut
		}
		far.edges = append(far.edges, flow.Edge{From: flow.Endpoint{Block: r.cut.receiver()}, To: endpoint(to, sink.Pos)})
	}
	for _, e := range p.Edges {
		from, to := e.Ends()
		c, wide := cut{Stream: e.Items(), Acyclic: !inLoop(e.From)}, rejoins(e)
		if c.Window = joinWindow; !wide {
			c.Window = window(e)
		}
		add(e.From, e.To, from, to, c, wide)
	}
	for _, link := range p.Links {
		from, to := link.Ends()
		add(link.From, link.To, from, to, cut{Spec: edge.Spec{Window: 4 * leastWindow}, Messages: true}, false)
	}
	return l
}

func inLoop(b *plan.Block) bool {
	return slices.ContainsFunc(downstream(b), func(next *plan.Block) bool { return plan.Reach(next, downstream)[b] })
}

func endpoint(name string, pos flow.Position) flow.Endpoint {
	block, port, _ := strings.Cut(name, ".")
	return flow.Endpoint{Block: block, Port: port, Pos: pos}
}

// window is half a second where a clock downstream takes the items, since all
// that is on its way delays a live change and the end of the run.
func window(e *plan.Edge) int {
	if items := e.Items(); items.Rate > 0 && nodeOf(e.From) != nodeOf(e.To) {
		for b := range plan.Reach(e.To, downstream) {
			if b.Setup.Pace > 0 {
				return int(min(max(items.Rate*float64(items.Type.Size())/2, leastWindow), Window))
			}
		}
	}
	return Window
}

// rejoins reports whether e ends a branch of a diamond that spans nodes. No
// one scheduler sees such a join starve, so each of its inputs is cut, even one
// from the same node, and waits in a wide window of its own.
func rejoins(e *plan.Edge) bool {
	for _, other := range e.To.Inputs {
		if other == e {
			continue
		}
		mine, theirs := plan.Reach(e.From, upstream), plan.Reach(other.From, upstream)
		forks, spans := false, nodeOf(e.From) != nodeOf(e.To) || nodeOf(other.From) != nodeOf(e.To)
		abroad := func(b *plan.Block) bool { return nodeOf(b) != nodeOf(e.To) }
		for _, sides := range [][2]map[*plan.Block]bool{{mine, theirs}, {theirs, mine}} {
			for b := range sides[0] {
				forks = forks || sides[1][b]
				spans = spans || (!sides[1][b] || e.Feedback || other.Feedback) && slices.ContainsFunc(upstream(b), abroad)
			}
		}
		if forks && spans {
			return true
		}
	}
	return false
}
