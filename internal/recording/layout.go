package recording

import (
	"fmt"
	"math"

	"github.com/flowrun/flowrun/flow"
)

// Endless is the Size of a span that runs to the end of a pipe.
const Endless = math.MaxInt64

// Layout describes a recording.
type Layout struct {
	Container       string // raw, WAV, SigMF…
	Data            string // the file that holds the samples
	Encoding        Encoding
	Rate, Frequency float64
	Spans           []Span       // where the items lie in Data, in order
	Labels          []flow.Label // in order
	Warnings        []string
}

// Span is a run of whole stored items, in bytes.
type Span struct{ Offset, Size int64 }

// Items returns the number of items, or 0 where a pipe does not tell.
func (l *Layout) Items() (n int64) {
	for _, s := range l.Spans {
		if s.Size == Endless {
			return 0
		}
		n += s.Size / int64(l.Encoding.Stored())
	}
	return n
}

func (l *Layout) warn(format string, args ...any) {
	l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
}

// addSpan takes the whole items of a run of bytes, and warns of the rest.
func (l *Layout) addSpan(offset, size int64) {
	if left := size % int64(l.Encoding.Stored()); left != 0 && size != Endless {
		l.Warnings = append(l.Warnings, l.Encoding.Leftover(int(left)))
		size -= left
	}
	if size > 0 {
		l.Spans = append(l.Spans, Span{offset, size})
	}
}

// Raw returns the layout of size bytes of plain items, from offset.
func Raw(path string, e Encoding, offset, size int64) *Layout {
	l := &Layout{Container: "raw", Data: path, Encoding: e}
	l.addSpan(offset, size)
	return l
}
