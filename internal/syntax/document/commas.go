package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/flowrun/flowrun/internal/diag/faults"
)

var (
	// commaNumber has a decimal comma, or commas between thousands.
	commaNumber = regexp.MustCompile(`^[-+−]?(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?)([eE][-+]?\d+)? ?[a-zA-Z]*$`)
	leadingZero = regexp.MustCompile(`^[-+\d,.]*\d,0\d[-+\d,.]*$`)
)

// commaIn returns the fault of a list in which a comma may be part of a number,
// or nil. [1,2,3] is a plain list. [0,25, 0,5] and [1,000] are not: only the
// spaces part their values, or a value would start with a zero.
func (d *Document) commaIn(n *yaml.Node) error {
	if n.Kind != yaml.SequenceNode || n.Style&yaml.FlowStyle == 0 {
		return nil
	}
	const hint = "write a point for decimals, _ between thousands, and a space after each comma between values"
	runs := unspaced(n.Content)
	spaced := len(runs) > 1 && !slices.ContainsFunc(runs, run.isList)
	for _, r := range runs {
		if len(r.values) > 1 && (spaced || leadingZero.MatchString(r.text())) {
			return faults.At(d.Pos(r.first), hint, "%q is ambiguous: a comma may part values or digits", r.text())
		}
	}
	return nil
}

// run is some values of a list that have only commas between them.
type run struct {
	first  *yaml.Node
	values []string
}

func (r run) text() string { return strings.Join(r.values, ",") }

func (r run) isList() bool { return len(r.values) > 1 && !commaNumber.MatchString(r.text()) }

func unspaced(items []*yaml.Node) (runs []run) {
	for i, item := range items {
		if i == 0 || !touches(items[i-1], item) {
			runs = append(runs, run{first: item})
		}
		last := &runs[len(runs)-1]
		last.values = append(last.values, item.Value)
	}
	return runs
}

func touches(a, b *yaml.Node) bool {
	plain := func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }
	return plain(a) && plain(b) && a.Line == b.Line && b.Column == a.Column+utf8.RuneCountInString(a.Value)+1
}
