package pothos

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/diag/limits"
	"github.com/flowrun/flowrun/internal/diag/suggest"
	"github.com/flowrun/flowrun/internal/syntax/plaintext"
	"github.com/flowrun/flowrun/internal/syntax/variables"
	"github.com/flowrun/flowrun/topologies"
)

// The limits on one file.
const (
	mostValues  = limits.FileEntries // in the JSON, and again made by expressions and filter designs
	mostObjects = limits.Blocks      // blocks, and also wires and variables
	mostPorts   = 1024
)

// Note names something in the file that the topology does not do as Pothos does.
type Note struct {
	Pos  flow.Position
	Text string
	// Missing says that results depend on it, so the topology must not run as it is.
	Missing bool
}

func (n Note) String() string {
	if n.Missing {
		return "no equivalent: " + n.Text
	}
	return "note: " + n.Text
}

// Topology is an imported file.
type Topology struct {
	YAML  string
	Notes []Note // in the order of the file

	name   string
	places places
}

var (
	jsonStart  = regexp.MustCompile(`^\s*[\[{]`)
	pothosKeys = regexp.MustCompile(`"(?:graphObjects|pages|connections|blocks)"\s*:\s*\[`)
)

// Is tells a Pothos file from a topology of ours: by its extension, or by its
// blocks being a list where ours are a mapping.
func Is(name string, text []byte) bool {
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".pothos" || ext == ".pth" {
		return true
	}
	if plain := plaintext.Decode(text); !jsonStart.MatchString(plain) || !pothosKeys.MatchString(plain) {
		return false
	}
	root, err := readJSON(name, text)
	return err != nil || !root.get("blocks").isObject() && root.get("connect") == nil
}

// importer is the state of one import.
type importer struct {
	name      string
	report    faults.List
	notes     []Note
	left      int // of mostValues
	overrides map[string]string

	globals   *scope
	variables []*variable
	varNames  names
	blocks    []*block
	byID      map[string]*block
	wires     []wire
	partNames names
	edges     []edge
}

// Import rewrites the Pothos file that has this name and text. vars override
// the defaults of the variables that result.
func Import(name string, text []byte, vars map[string]string) (*Topology, error) {
	root, err := readJSON(name, text)
	if err != nil {
		return nil, err
	}
	m := &importer{
		name: name, left: mostValues, overrides: vars, globals: newScope(nil),
		byID: map[string]*block{}, varNames: reservedNames(), partNames: names{},
	}
	for _, pass := range []func(){func() { m.read(root) }, m.foldSignals, m.translate, m.connect, m.checkOverrides} {
		if pass(); m.report.Err() != nil {
			return nil, m.report.Err()
		}
	}
	slices.SortStableFunc(m.notes, func(a, b Note) int { return a.Pos.Line - b.Pos.Line })
	t := &Topology{Notes: m.notes, name: name}
	if !slices.ContainsFunc(m.blocks, func(b *block) bool { return len(b.parts) > 0 }) {
		return nil, errors.Join(t.missing(), faults.At(root.pos, "docs/coming-from.md lists the blocks that are imported", "no connected block is left to import"))
	}
	if t.YAML, t.places = m.print(); m.report.Err() != nil {
		return nil, m.report.Err()
	}
	return t, nil
}

func (m *importer) notef(pos flow.Position, format string, args ...any) {
	m.notes = append(m.notes, Note{Pos: pos, Text: oneLine(fmt.Sprintf(format, args...))})
}

func (m *importer) missingf(pos flow.Position, format string, args ...any) {
	m.notef(pos, format, args...)
	m.notes[len(m.notes)-1].Missing = true
}

// spend reports whether n more values are within the limit.
func (m *importer) spend(n int, pos flow.Position) bool {
	if m.left -= n; m.left < 0 {
		m.report.Addf(pos, "keep long tables shorter, and use them in fewer places", "expressions and taps expand past the limit of %d values", mostValues)
	}
	return m.left >= 0
}

// declare adds a variable, and returns the value that refers to it.
func (m *importer) declare(name, comment string, v value) value {
	if len(m.variables) == mostObjects {
		m.report.Addf(v.pos, "split the design", "the file is over the limit of %d variables", mostObjects)
	}
	u := &variable{name: m.varNames.claim(name, "v"), comment: comment}
	_, isText := v.data.(string)
	for key, text := range m.overrides {
		if strings.EqualFold(key, u.name) {
			v = outside(variables.Outside(text).Plain(), isText && v.cause == nil, v.pos)
			break
		}
	}
	u.value, m.variables = v, append(m.variables, u)
	v.formula, v.binding, v.uses = u.name, bindWord, []*variable{u}
	return v
}

// outside reads a value from --set, which is data and never an expression.
func outside(plain any, isText bool, pos flow.Position) value {
	if !isText {
		plain = variables.Typed(plain)
	}
	v := value{data: plain}
	switch data := plain.(type) {
	case float64:
		v = number(data)
	case []any:
		items := make([]value, len(data))
		for i := range data {
			items[i] = outside(data[i], false, pos)
		}
		v = list(items)
	}
	v.pos = pos
	return v
}

func (m *importer) checkOverrides() {
	var known []string
	for _, u := range m.variables {
		known = append(known, u.name)
	}
	for _, key := range sortedKeys(m.overrides) {
		if _, ok := suggest.Match(key, known); !ok {
			m.report.Addf(flow.Position{File: m.name}, suggest.Name(key, "variables", known), "--set: unknown variable %q", key)
		}
	}
}

// missing returns a fault for each note on which results depend.
func (t *Topology) missing() error {
	var errs []error
	for _, n := range t.Notes {
		if n.Missing {
			errs = append(errs, &flow.Error{Pos: n.Pos, Message: n.String()})
		}
	}
	return errors.Join(errs...)
}

// Graph loads the topology, unless something that results depend on is
// missing. Its places, and those of its faults, are in the Pothos file. As
// with [topologies.Load], there may be a graph beside an error.
func (t *Topology) Graph(options topologies.Options) (*flow.Graph, error) {
	if err := t.missing(); err != nil {
		return nil, errors.Join(err, faults.At(flow.Position{File: t.name},
			"flowrun import prints the rest as YAML, for you to complete", "it cannot run without what is listed"))
	}
	options.Vars = nil // they are in the YAML
	graph, err := topologies.Parse(t.name, []byte(t.YAML), options)
	t.places.move(t.name, graph, err)
	return graph, faults.Join(err)
}
