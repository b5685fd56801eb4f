package traces

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/traces/reducer"
	"github.com/flowrun/flowrun/scheduler"
)

// The kinds of view, and the bounds of a view's size, which is a power of two.
const (
	Spectrum  = "spectrum"
	Time      = "time"
	LeastSize = 16
	MostSize  = 16384
)

// PerSecond is how often a view is taken, at most.
const PerSecond = 30

const (
	mostAverages = 16
	mostAveraged = 1 << 16 // items, which bounds a frame's cost on the host
	mostChannels = 8       // a longer vector is drawn as it is
	longestWait  = 0.5     // seconds for a view's items
	windowName   = "blackman_harris"
)

// View is what a plot wants: Size bins or items.
type View struct {
	Kind string
	Size int
}

// Check refuses a view that cannot be taken.
func (v View) Check() error {
	if v.Kind != Spectrum && v.Kind != Time {
		return fmt.Errorf("view is %s or %s", Spectrum, Time)
	}
	if v.Size < LeastSize || v.Size > MostSize || v.Size&(v.Size-1) != 0 {
		return fmt.Errorf("size is a power of two from %d to %d", LeastSize, MostSize)
	}
	return nil
}

// Taken is a view of some consecutive items.
type Taken struct {
	Stream flow.Stream
	Index  uint64
	Labels []flow.Label // on those items
	// Traces are finite. A spectrum is one trace of powers, lowest frequency
	// first, in which a tone of amplitude 1 reads 1. The time view has the parts
	// of the first channel, or two real channels. A [Whole] item gives the parts
	// of its elements, or for a spectrum the powers of complex ones.
	Traces [][]float32
}

// Whole reports whether one item is a whole plot, as a spectrum block's is.
func Whole(t flow.Type) bool { return t.Len() > mostChannels }

// Group is how many elements of a [Whole] item its highest stands for.
func Group(t flow.Type) int { return (t.Len() + MostSize - 1) / MostSize }

// Prober is a [scheduler.Running].
type Prober interface {
	Probe(ctx context.Context, output string, items int) (scheduler.Snapshot, error)
}

// Taker takes views of the runs in this process. The zero value is ready.
type Taker struct {
	transforms sync.Map // by size
	asOnGPU    bool     // use the kernels on any device
}

// Take waits for the next items of an output, and reduces them where they are.
func (t *Taker) Take(ctx context.Context, running Prober, output string, expected flow.Stream, view View) (Taken, error) {
	if err := view.Check(); err != nil {
		return Taken{}, err
	}
	s, reduced := shapeOf(view, expected), false
	if s.shrinks() {
		ctx = reducer.With(ctx, &reducer.Reducer{
			Type: s.item, Size: s.resultBytes(), SkipCPU: !t.asOnGPU,
			Run: func(queue *dma.Queue, result, items dma.View) error {
				reduced = true
				return s.onDevice(queue, result, items)
			},
		})
	}
	snapshot, err := running.Probe(ctx, output, s.items())
	if err != nil {
		return Taken{}, err
	}
	taken := Taken{Stream: snapshot.Stream, Index: snapshot.Index, Labels: snapshot.Labels}
	if reduced {
		taken.Traces = s.fromResult(snapshot.Bytes)
	} else {
		taken.Traces = t.onHost(view, snapshot)
	}
	for _, trace := range taken.Traces {
		for i, x := range trace {
			if trace[i] = max(-math.MaxFloat32, min(math.MaxFloat32, x)); math.IsNaN(float64(x)) {
				trace[i] = 0
			}
		}
	}
	return taken, nil
}

// shape is what a view comes to for one stream: segments of size items.
type shape struct {
	item           flow.Type
	spectrum       bool
	size, segments int
}

func shapeOf(v View, stream flow.Stream) shape {
	s := shape{item: stream.Type, spectrum: v.Kind == Spectrum, size: v.Size, segments: 1}
	switch {
	case Whole(s.item):
		s.size = 1
	case stream.Rate > 0:
		if s.spectrum { // half the time between two views, so that none is missed
			s.segments = int(max(1, min(mostAverages, mostAveraged/float64(v.Size), stream.Rate/(2*PerSecond)/float64(v.Size))))
		}
		s = s.within(int(min(mostAveraged, max(2, stream.Rate*longestWait))))
	}
	return s
}

// within returns the shape of at most so many items.
func (s shape) within(items int) shape {
	if items < s.size {
		if s.size = items; s.spectrum {
			s.size = 1 << (bits.Len(uint(items)) - 1)
		}
	}
	s.segments = min(s.segments, items/s.size)
	return s
}

func (s shape) items() int { return s.size * s.segments }

// powers reports whether a [Whole] item's elements are drawn as powers.
func (s shape) powers() bool { return s.spectrum && s.item.IsComplex() }

// drawn is the part of an item that the time view shows.
func (s shape) drawn() flow.Type {
	if s.item.IsComplex() || s.item.Len() == 1 {
		return s.item.Elem()
	}
	return s.item.Elem().Vector(2)
}

// shrinks reports whether a plot draws less than the items themselves.
func (s shape) shrinks() bool {
	if Whole(s.item) {
		return s.powers() || Group(s.item) > 1
	}
	return s.spectrum || s.drawn() != s.item
}

// points is the length of each trace.
func (s shape) points() int {
	switch {
	case Whole(s.item):
		return (s.item.Len() + Group(s.item) - 1) / Group(s.item)
	case s.spectrum && !s.item.IsComplex():
		return s.size/2 + 1
	}
	return s.size
}
