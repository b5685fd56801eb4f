//go:build linux

package trials

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// signal is a whole stream, as plain sequential evaluation gives it.
type signal struct {
	values []int // vectors are flattened
	width  int   // values in an item
	marks  []mark
	joined bool // marks on one item may then come in any order
}

// mark is a label. One whose item never comes, as in a dropped tail, is dropped.
type mark struct{ at, id int }

func (s signal) len() int { return len(s.values) / s.width }

// at is zero outside the stream.
func (s signal) at(n int) int {
	if n < 0 || n >= len(s.values) {
		return 0
	}
	return s.values[n]
}

func (s *signal) put(m mark) {
	if m.at >= 0 && m.at < s.len() {
		s.marks = append(s.marks, m)
	}
}

func (s signal) largest() (most int) {
	for _, x := range s.values {
		most = max(most, x)
	}
	return most
}

// steps is a fixed shape.
type steps struct {
	consume, produce int
	pad              bool
}

var oneToOne = steps{1, 1, false}

func (s steps) tail() string {
	if s.pad {
		return "pad"
	}
	return "drop"
}

func (s steps) in(x signal) int {
	if s.pad {
		return (x.len() + s.consume - 1) / s.consume
	}
	return x.len() / s.consume
}

// apply returns the output whose value j is f(j). It ends with the shortest input.
func (s steps) apply(width int, f func(j int) int, inputs ...signal) signal {
	n := s.in(inputs[0])
	for _, x := range inputs {
		n = min(n, s.in(x))
	}
	out := signal{values: make([]int, n*s.produce*width), width: width, joined: len(inputs) > 1}
	for j := range out.values {
		out.values[j] = f(j)
	}
	for _, x := range inputs {
		for _, m := range x.marks {
			out.put(mark{m.at * s.produce / s.consume, m.id})
		}
		out.joined = out.joined || x.joined
	}
	return out
}

func stirred(s steps, history int, inputs ...signal) signal {
	return s.apply(1, func(j int) int {
		n, sum := j/s.produce*s.consume, j%s.produce
		for i, x := range inputs {
			sum += (2*i + 1) * (3*x.at(n-history) + 5*x.at(n) + 7*x.at(n+s.consume-1))
		}
		return sum % modulus
	}, inputs...)
}

// filtered is y[k] = Σ h[j]·u[k·down − j], where u has up − 1 zeros after each item.
// A mark is delayed by the centre of the taps' energy, in whole halves.
func filtered(x signal, taps []float64, up, down int) signal {
	y := steps{down, up, true}.apply(1, func(k int) (sum int) {
		for j, h := range taps {
			if n := k*down - j; n%up == 0 {
				sum += int(h) * x.at(n/up)
			}
		}
		return sum
	}, x)
	moment, energy := 0, 0
	for j, h := range taps {
		moment, energy = moment+j*int(h*h), energy+int(h*h)
	}
	halves := (4*moment + energy) / (2 * energy)
	return x.remarked(y.values, func(at int) int { return (2*at*up + halves) / (2 * down) })
}

// remarked returns s with other values, and its marks moved.
func (s signal) remarked(values []int, move func(at int) int) signal {
	out := signal{values: values, width: s.width, joined: s.joined}
	for _, m := range s.marks {
		out.put(mark{move(m.at), m.id})
	}
	return out
}

func (s signal) head(n int) signal {
	return s.remarked(s.values[:min(n, s.len())*s.width], func(at int) int { return at })
}

func (s signal) skip(n int) signal {
	return s.remarked(s.values[min(n, s.len())*s.width:], func(at int) int { return at - n })
}

func (s signal) delay(n int) signal {
	return s.remarked(append(make([]int, n*s.width), s.values...), func(at int) int { return at + n })
}

// sifted keeps the multiples of every. A mark goes on the next item that is kept.
func (s signal) sifted(every int) signal {
	var kept []int
	before := make([]int, len(s.values))
	for i, x := range s.values {
		before[i] = len(kept)
		if x%every == 0 {
			kept = append(kept, x)
		}
	}
	return s.remarked(kept, func(at int) int { return before[at] })
}

// compareLabels returns how many labels there are, if each is on exactly its item.
func (s signal) compareLabels(got []flow.Label) (placed int, _ error) {
	if !slices.IsSortedFunc(got, func(a, b flow.Label) int { return cmp.Compare(a.Index, b.Index) }) {
		return 0, fmt.Errorf("labels are out of order: %v", got)
	}
	var marks []mark
	for _, l := range got {
		var id int
		if err := flow.DecodeParam(&id, l.Value); err != nil || l.Key != "mark" {
			return 0, fmt.Errorf("there is a label %v", l)
		}
		marks = append(marks, mark{int(l.Index), id})
	}
	want := slices.Clone(s.marks)
	if s.joined {
		inOrder := func(a, b mark) int { return cmp.Or(a.at-b.at, a.id-b.id) }
		slices.SortFunc(marks, inOrder)
		slices.SortFunc(want, inOrder)
	}
	if !slices.Equal(marks, want) {
		return 0, fmt.Errorf("on %d items the labels are %v, want %v", s.len(), marks, want)
	}
	return len(marks), nil
}
