package live

import (
	"fmt"
	"log/slog"
	"time"
)

const (
	warnEvery = 5 * time.Second

	causeBehind   = "the graph is too slow for this stream"
	causeOverflow = "they were lost before they could be read"
)

// losses counts and reports gaps. Losses with no item between them are one gap.
type losses struct {
	log   *slog.Logger
	count func(name string, n uint64)

	open, unknown bool   // of the gap that awaits its next item
	length        uint64 // likewise

	gaps, items uint64
	uncounted   bool // some gap had an unknown length
	warned      time.Time
}

// add notes a loss of some items, or of an unknown number if that is 0.
func (l *losses) add(items uint64, cause string) {
	if !l.open {
		l.open, l.gaps = true, l.gaps+1
		l.count("gaps", 1)
	}
	l.length, l.items = l.length+items, l.items+items
	l.unknown, l.uncounted = l.unknown || items == 0, l.uncounted || items == 0
	l.count("items_lost", items)
	if time.Since(l.warned) >= warnEvery {
		l.warned = time.Now()
		l.log.Warn(fmt.Sprintf("losing items: %s (%s so far)", cause, l.total()))
	}
}

// end closes the open gap, and returns the value of its label.
func (l *losses) end() (length uint64, ok bool) {
	if ok = l.open; !l.unknown {
		length = l.length
	}
	l.open, l.unknown, l.length = false, false, 0
	return length, ok
}

func (l *losses) total() string {
	gaps := fmt.Sprintf("%d gaps", l.gaps)
	if l.gaps == 1 {
		gaps = "1 gap"
	}
	switch {
	case l.items == 0:
		return gaps + " of unknown length"
	case l.uncounted:
		return fmt.Sprintf("more than %d items in %s", l.items, gaps)
	}
	return fmt.Sprintf("%d items in %s", l.items, gaps)
}

func (l *losses) report() {
	if l.gaps > 0 {
		l.log.Warn("lost in all: " + l.total())
	}
}
