package web

import (
	"net/http"
	"slices"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/topologies"
	"github.com/flowrun/flowrun/web/internal/draft"
	"github.com/flowrun/flowrun/web/internal/layout"
)

// edit changes a topology's text and draws it. The run and the disk are left alone.
func (s *server) edit(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Text    string         `json:"text"`
		Changes []draft.Change `json:"changes"`
	}
	if err := receive(w, r, &request); err != nil {
		return err
	}
	d, err := draft.Parse(s.File, editable(request.Text))
	if err != nil {
		return err
	}
	for _, change := range request.Changes {
		if err := d.Apply(change); err != nil {
			return err
		}
	}
	graph, _ := topologies.Parse(s.File, []byte(d.Text()), s.Topology) // a draft may have faults until it is applied
	picture, written := &layout.Picture{}, map[string]map[string]string{}
	for _, b := range d.Blocks() {
		block := &layout.Block{Name: b.Name, Type: b.Type}
		for _, port := range s.ports(graph, b) {
			if port.Output {
				block.Outputs = append(block.Outputs, port.Name)
			} else {
				block.Inputs = append(block.Inputs, port.Name)
			}
		}
		picture.Blocks, written[b.Name] = append(picture.Blocks, block), b.Params
	}
	for _, e := range d.Edges() {
		picture.Edges = append(picture.Edges, &layout.Edge{From: e[0], To: e[1]})
	}
	if err := picture.Arrange(); err != nil {
		return err
	}
	return reply(w, map[string]any{"text": d.Text(), "layout": picture, "params": written})
}

// ports are a block's own where it loaded, or else its type's. A composite has
// one without a name on each side.
func (s *server) ports(graph *flow.Graph, b draft.Block) []flow.Port {
	t, err := s.Topology.Registry.Lookup(b.Type)
	if err != nil {
		return []flow.Port{{}, {Output: true}}
	}
	block := t.New()
	if graph != nil {
		if i := slices.IndexFunc(graph.Nodes, func(n *flow.Node) bool { return n.Name == b.Name }); i >= 0 && graph.Nodes[i].Block != nil {
			block = graph.Nodes[i].Block
			if late, ok := block.(interface{ Init() error }); ok {
				_ = late.Init() // applying reports the fault
			}
		}
	}
	return flow.Ports(block)
}
