package web

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/document"
	"github.com/flowrun/flowrun/internal/faults"
	"github.com/flowrun/flowrun/internal/params"
	"github.com/flowrun/flowrun/topologies"
)

const byteOrderMark = "\ufeff"

// sourceFile is the topology or a kernel, as an editor holds it.
type sourceFile struct {
	Path    string   `json:"path"`
	Text    string   `json:"text"`
	Version string   `json:"version"` // of what was on the disk when it was read
	Unsaved bool     `json:"unsaved"`
	Blocks  []string `json:"blocks,omitempty"` // that a kernel serves

	marked, crlf bool
}

// editable drops what a browser's text field would lose.
func editable(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

func readFile(path string) (sourceFile, error) {
	data, err := document.Read(path)
	if err == nil && len(data) > document.MaxBytes {
		err = errors.New("it is too large to edit")
	}
	if err != nil {
		return sourceFile{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	text := string(data)
	return sourceFile{
		Path: path, Text: editable(text), Version: fmt.Sprintf("%x", sha256.Sum256(data)),
		marked: strings.HasPrefix(text, byteOrderMark), crlf: strings.Contains(text, "\r\n"),
	}, nil
}

// write replaces the file at once, and keeps its line ends and any link to it.
func (f sourceFile) write() error {
	text := f.Text
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if f.marked {
		text = byteOrderMark + text
	}
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, strings.NewReader(text))
}

// current gives the text that was applied, unless the file has been saved since.
func (s *server) current(path string) (sourceFile, error) {
	f, err := readFile(path)
	if applied, ok := s.applied[path]; ok && applied.Version == f.Version {
		return applied, err
	}
	return f, err
}

// kernels gives the blocks of a graph that is not running, by their source files.
func kernels(graph *flow.Graph) map[string][]*flow.Node {
	found := map[string][]*flow.Node{}
	if graph != nil {
		for _, node := range graph.Nodes {
			if k, ok := node.Block.(*opencl.Kernel); ok && k.Source != "" {
				found[string(k.Source)] = append(found[string(k.Source)], node)
			}
		}
	}
	return found
}

func (s *server) files(w http.ResponseWriter, _ *http.Request) error {
	topology, err := s.current(s.File)
	if err != nil {
		return err
	}
	list := []sourceFile{topology}
	graph, _ := topologies.Parse(s.File, []byte(topology.Text), s.Topology) // a broken file is there to be mended
	sources := kernels(graph)
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		if f, err := s.current(path); err == nil {
			for _, node := range sources[path] {
				f.Blocks = append(f.Blocks, node.Name)
			}
			list = append(list, f)
		}
	}
	return reply(w, list)
}

// apply runs the edited files, and only then saves them.
func (s *server) apply(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Files []sourceFile `json:"files"`
		Save  bool         `json:"save"`
	}
	if err := receive(w, r, &request); err != nil {
		return err
	}
	edits := map[string]sourceFile{}
	for _, f := range request.Files {
		edits[f.Path] = f
	}
	topology, err := s.edited(s.File, edits)
	if err != nil {
		return err
	}
	graph, err := topologies.Parse(s.File, []byte(topology.Text), s.Topology)
	if err == nil && s.Accept != nil {
		err = s.Accept(graph)
	}
	if err != nil {
		return err
	}
	files := map[string]sourceFile{s.File: topology}
	for path, nodes := range kernels(graph) {
		if files[path], err = s.edited(path, edits); err != nil {
			return err
		}
		if files[path].Unsaved {
			substitute(nodes, files[path])
		}
	}
	for path := range edits {
		if _, known := files[path]; !known {
			return refusef(http.StatusForbidden, "%s is neither the topology nor the source of one of its kernels", path)
		}
	}
	if err := s.running.Reload(graph); err != nil {
		return faults.Join(err)
	}
	maps.DeleteFunc(files, func(_ string, f sourceFile) bool { return !f.Unsaved })
	s.applied = files
	if request.Save {
		for path, f := range files {
			if err := f.write(); err != nil {
				return refusef(http.StatusInternalServerError, "the edit runs, but %s is not saved: %w", path, err)
			}
			delete(files, path)
		}
	}
	return s.files(w, r)
}

// edited gives a file with its edit, if it has one.
func (s *server) edited(path string, edits map[string]sourceFile) (sourceFile, error) {
	edit, ok := edits[path]
	if !ok {
		return s.current(path)
	}
	f, err := readFile(path)
	if err == nil && edit.Version != f.Version {
		err = refusef(http.StatusConflict, "%s has changed on the disk since it was read; revert to take that version", path)
	}
	text := editable(edit.Text)
	f.Text, f.Unsaved = text, text != f.Text
	return f, err
}

// substitute builds kernels from a text that is not on the disk, with faults at its lines.
func substitute(nodes []*flow.Node, f sourceFile) {
	for _, node := range nodes {
		k := node.Block.(*opencl.Kernel)
		k.Source, k.Code = "", f.Text
		params.SetFolder(k, filepath.Dir(f.Path))
		node.ParamPos["code"] = flow.Position{File: f.Path, Line: 1, Column: 1}
	}
}
