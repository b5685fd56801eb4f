package faults

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// Most is the number of faults after which a List takes no more, so that a
// file full of them costs little.
const Most = 100

// ErrFollowOn stands for a fault that is reported elsewhere. Join drops it.
var ErrFollowOn = errors.New("the block could not be loaded")

// List collects faults. The zero List is empty.
type List struct {
	errs []error
	seen map[string]bool
}

// Add records each of the errors joined in err, once.
func (l *List) Add(err error) {
	for _, e := range Split(err) {
		if l.Full() || errors.Is(e, ErrFollowOn) || l.seen[e.Error()] {
			continue
		}
		if l.seen == nil {
			l.seen = map[string]bool{}
		}
		l.seen[e.Error()] = true
		l.errs = append(l.errs, e)
	}
}

// Addf records a fault at pos, with hint as its remedy.
func (l *List) Addf(pos flow.Position, hint, format string, args ...any) {
	l.Add(At(pos, hint, format, args...))
}

// Full reports whether further faults would be left out.
func (l *List) Full() bool { return len(l.errs) >= Most }

// Err joins the faults, sorted by line within each file, or returns nil.
func (l *List) Err() error {
	rank := map[string]int{}
	for _, e := range l.errs {
		if file := position(e).File; rank[file] == 0 {
			rank[file] = len(rank) + 1
		}
	}
	errs := slices.SortedStableFunc(slices.Values(l.errs), func(a, b error) int {
		p, q := position(a), position(b)
		return cmp.Or(rank[p.File]-rank[q.File], p.Line-q.Line, p.Column-q.Column)
	})
	if l.Full() {
		errs = append(errs, &flow.Error{Message: fmt.Sprintf("stopped after %d faults", Most), Hint: "mend these to see the rest"})
	}
	return errors.Join(errs...)
}

// At returns a fault at pos, with hint as its remedy.
func At(pos flow.Position, hint, format string, args ...any) *flow.Error {
	return &flow.Error{Pos: pos, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Join makes one sorted report of errs.
func Join(errs ...error) error {
	var l List
	l.Add(errors.Join(errs...))
	return l.Err()
}

// Split undoes errors.Join, at every depth.
func Split(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var errs []error
	for _, e := range joined.Unwrap() {
		errs = append(errs, Split(e)...)
	}
	return errs
}

func position(err error) flow.Position {
	if e, ok := errors.AsType[*flow.Error](err); ok {
		return e.Pos
	}
	return flow.Position{}
}
