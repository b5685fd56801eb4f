package web

import (
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/web/internal/draft"
	"github.com/flowrun/flowrun/web/internal/layout"
)

// draftBlock is what the page shows of an entry under blocks.
type draftBlock struct {
	Params map[string]string `json:"params"` // as written
	Line   int               `json:"line"`
	File   string            `json:"file,omitempty"` // its kernel's or composite's
}

// draft changes the text of the topology, or of a composite block, and draws
// it. The run and the disk are left alone.
func (s *server) draft(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Path    string         `json:"path"`
		Files   []sourceFile   `json:"files"` // those that are edited
		Changes []draft.Change `json:"changes"`
	}
	if err := receive(w, r, &request); err != nil {
		return err
	}
	p, err := s.open(request.Files)
	if err != nil {
		return err
	}
	f := p.find(request.Path)
	if f == nil || f.Kind != topologyFile {
		if len(request.Changes) > 0 {
			return fmt.Errorf("the topology does not use %s", request.Path)
		}
		f = &p.files[0]
	}
	d, err := draft.Parse(f.Path, f.Text)
	if err != nil {
		return err
	}
	for _, change := range request.Changes {
		if err := d.Apply(change); err != nil {
			return err
		}
	}
	if d.Text() != f.Text {
		if p, err = s.open(append(request.Files, sourceFile{Path: f.Path, Text: d.Text()})); err != nil {
			return err
		}
	}
	picture, blocks := &layout.Picture{}, map[string]draftBlock{}
	for _, b := range d.Blocks() {
		block := &layout.Block{Name: b.Name, Type: b.Type}
		picture.Blocks, blocks[b.Name] = append(picture.Blocks, block), draftBlock{b.Params, b.Line, s.inspect(p, f.Path, block)}
	}
	for _, e := range d.Edges() {
		picture.Edges = append(picture.Edges, &layout.Edge{From: e[0], To: e[1]})
	}
	if err := picture.Arrange(); err != nil {
		return err
	}
	return reply(w, map[string]any{"path": f.Path, "files": p.files, "partial": p.fault != nil || p.partial, "layout": picture, "blocks": blocks})
}

// inspect gives a block of the file at path its ports, and returns its own file if it has one.
func (s *server) inspect(p *project, path string, b *layout.Block) (file string) {
	t, err := s.Topology.Registry.Lookup(b.Type)
	if err != nil {
		b.Inputs, b.Outputs = []string{""}, []string{""}
		if file = b.Type; !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(path), file)
		}
		composite := p.find(file)
		if composite == nil {
			return ""
		}
		if d, err := draft.Parse(composite.Path, composite.Text); err == nil {
			b.Inputs, b.Outputs = d.Ports()
		}
		return composite.Path
	}
	block := t.New()
	if p.graph != nil {
		written := func(n *flow.Node) bool {
			loaded := reflect.TypeOf(n.Block) == reflect.TypeOf(block) // and not a stand-in
			return loaded && filepath.Clean(n.Pos.File) == filepath.Clean(path) && strings.HasSuffix("/"+n.Name, "/"+b.Name)
		}
		if i := slices.IndexFunc(p.graph.Nodes, written); i >= 0 {
			block = p.graph.Nodes[i].Block
			if late, ok := block.(interface{ Init() error }); ok {
				_ = late.Init() // applying reports the fault
			}
		}
	}
	for _, port := range flow.Ports(block) {
		if port.Output {
			b.Outputs = append(b.Outputs, port.Name)
		} else {
			b.Inputs = append(b.Inputs, port.Name)
		}
	}
	if k, ok := block.(*opencl.Kernel); ok && k.Source != "" {
		if source := p.find(string(k.Source)); source != nil {
			return source.Path
		}
	}
	return ""
}
