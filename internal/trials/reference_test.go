//go:build linux

package trials

import (
	"cmp"
	"fmt"
	"maps"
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

// mark is a label. One whose item never came, as in a dropped tail, goes on the
// last item. It is late: the item may have been passed on without it.
type mark struct {
	at, id int
	is     certainty
	late   bool
}

type certainty int

const (
	exact     certainty = iota
	somewhere           // it arrives, but its place depends on the calls: see sifted and apply
	perhaps             // it may have been on what a join or a head left unread
)

func (s signal) len() int { return len(s.values) / s.width }

// at is zero outside the stream.
func (s signal) at(n int) int {
	if n < 0 || n >= len(s.values) {
		return 0
	}
	return s.values[n]
}

func (s signal) last() int { return max(0, s.len()-1) }

func (s *signal) put(m mark) {
	m.at, m.late = min(m.at, s.last()), m.late || m.at >= s.len()
	s.marks = append(s.marks, m)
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
	counts := make([]int, len(inputs))
	for i, x := range inputs {
		counts[i] = s.in(x)
	}
	sorted := slices.Sorted(slices.Values(counts))
	n := sorted[0]
	out := signal{values: make([]int, n*s.produce*width), width: width, joined: len(inputs) > 1}
	for j := range out.values {
		out.values[j] = f(j)
	}
	for i, x := range inputs {
		endsIt := counts[i] == n && (len(inputs) == 1 || sorted[1] > n)
		for _, m := range x.marks {
			if !endsIt && (m.is != exact || m.late || m.at >= n*s.consume) {
				m.is = perhaps
			}
			if m.at = m.at * s.produce / s.consume; m.late && m.at < out.last() {
				m.is = max(m.is, somewhere)
			}
			out.put(m)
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
func filtered(x signal, taps []float64, up, down int) signal {
	return steps{down, up, true}.apply(1, func(k int) (sum int) {
		for j, h := range taps {
			if n := k*down - j; n%up == 0 {
				sum += int(h) * x.at(n/up)
			}
		}
		return sum
	}, x)
}

// remarked returns s with other values, and the marks for which move says so.
func (s signal) remarked(values []int, move func(*mark) (keep bool)) signal {
	out := signal{values: values, width: s.width, joined: s.joined}
	for _, m := range s.marks {
		if move(&m) {
			out.put(m)
		}
	}
	return out
}

func (s signal) head(n int) signal {
	if n > s.len() {
		return s
	}
	return s.remarked(s.values[:n*s.width], func(m *mark) bool {
		if m.is != exact || m.late {
			m.is = perhaps
		}
		return m.is != exact || m.at < n
	})
}

// skip moves the marks of the items that it drops to the first that it keeps.
func (s signal) skip(n int) signal {
	return s.remarked(s.values[min(n, s.len())*s.width:], func(m *mark) bool {
		m.at = max(0, m.at-n)
		return true
	})
}

func (s signal) delay(n int) signal {
	return s.remarked(append(make([]int, n*s.width), s.values...), func(m *mark) bool {
		m.at += n
		return true
	})
}

// sifted keeps the multiples of every. Unless the block places the labels
// exactly, the runtime does so in proportion within each call.
func (s signal) sifted(every int, exactly bool) signal {
	var kept []int
	before := make([]int, len(s.values)+1)
	for i, x := range s.values {
		if x%every == 0 {
			kept = append(kept, x)
		}
		before[i+1] = len(kept)
	}
	return s.remarked(kept, func(m *mark) bool {
		if m.at = before[m.at]; !exactly {
			m.is = max(m.is, somewhere)
		} else if m.is != exact || m.late {
			m.is = perhaps
		}
		return true
	})
}

// compareLabels returns how many labels were found on exactly their items.
func (s signal) compareLabels(got []flow.Label) (placed int, _ error) {
	if !slices.IsSortedFunc(got, func(a, b flow.Label) int { return cmp.Compare(a.Index, b.Index) }) {
		return 0, fmt.Errorf("labels are out of order: %v", got)
	}
	var marks []mark
	spare := map[mark]int{}
	for _, l := range got {
		var id int
		if err := flow.DecodeParam(&id, l.Value); err != nil || l.Key != "mark" || l.Index > uint64(s.last()) {
			return 0, fmt.Errorf("there is a label %v, on a stream of %d items", l, s.len())
		}
		marks = append(marks, mark{at: int(l.Index), id: id})
		spare[marks[len(marks)-1]]++
	}
	least, most, count := map[int]int{}, map[int]int{}, map[int]int{}
	for _, m := range s.marks {
		if m.is == exact {
			if m.late = false; spare[m] == 0 {
				return 0, fmt.Errorf("label %d is not on item %d of %d: %v", m.id, m.at, s.len(), got)
			}
			spare[m]--
			placed++
		}
		if most[m.id]++; m.is != perhaps {
			least[m.id]++
		}
		count[m.id] = 0
	}
	for _, m := range marks {
		count[m.id]++
	}
	for _, id := range slices.Sorted(maps.Keys(count)) {
		if count[id] < least[id] || count[id] > most[id] {
			return 0, fmt.Errorf("label %d came %d times, want %d to %d: %v", id, count[id], least[id], most[id], got)
		}
	}
	if placed == len(s.marks) && !s.joined && !slices.EqualFunc(marks, s.marks, func(a, b mark) bool { return a.id == b.id }) {
		return 0, fmt.Errorf("labels on one item have changed their order: %v", got)
	}
	return placed, nil
}
