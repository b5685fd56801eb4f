package spectral

import (
	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
)

// analysis turns a stream x of elements, history first, into frames. Frame m is
//
//	folded[k] = Σr taps[r·size + k]·x[m·hop + r·size + k]
//	turned[i] = folded[(i + rotateIn − (m mod turns)·hop) mod size]
//	frame[(k + rotateOut) mod size] = the transform of turned, at k
type analysis struct {
	size, hop           int
	taps                []float32 // whole rows of size; nil is one row of ones
	rotateIn, rotateOut int
	turns               int // frames until the rotation repeats: 1, or size/hop
	inverse             bool
	real                bool // x is f32
}

func (a *analysis) rows() int { return max(1, len(a.taps)/a.size) }

// cost estimates the nanoseconds of a frame on one core.
func (a *analysis) cost() float64 { return fft.Cost(a.size) + 0.15*float64(len(a.taps)) }

// batchElements of frames go through each stage together, within a core's cache.
const batchElements = 1024

// analyser runs an analysis on the host. Its tables are made at the first use,
// which a block on a device never comes to.
type analyser struct {
	analysis
	batch int // frames
	plan  *fft.Plan
	fold  *fft.Fold
	lanes []*lane
}

// lane is the working memory of one core.
type lane struct {
	scratch, spare, widened []complex64
	zeros                   []float32
}

func newAnalyser(a analysis) *analyser {
	batch := max(1, batchElements/a.size)
	if a.rows() > 1 {
		batch = (batch + 3) / 4 * 4 // a fold does four frames at once
	}
	return &analyser{analysis: a, batch: batch}
}

// prepare makes what so many lanes need.
func (a *analyser) prepare(lanes int) {
	if a.plan == nil {
		if a.plan = fft.New(a.size); a.taps != nil {
			a.fold = fft.NewFold(a.taps, a.size, a.hop)
		}
	}
	for len(a.lanes) < lanes {
		l := &lane{scratch: a.plan.NewScratch(), spare: fft.NewBuffer(a.batch * a.size)}
		if span := (a.batch-1)*a.hop + a.rows()*a.size; a.real {
			l.widened, l.zeros = fft.NewBuffer(span), make([]float32, span)
		}
		a.lanes = append(a.lanes, l)
	}
}

// run fills dst with frames of the window in, from the one numbered first
// there. The window's frame 0 is frame origin of the stream.
func (a *analyser) run(lane int, dst []complex64, in []byte, first int, origin uint64) {
	l := a.lanes[lane]
	for len(dst) > 0 {
		frames := min(a.batch, len(dst)/a.size)
		from, span := first*a.hop, (frames-1)*a.hop+a.rows()*a.size
		var x []complex64
		if a.real {
			x = l.widened[:span]
			simd.Complex(x, flow.Cast[float32](in)[from:], l.zeros)
		} else {
			x = flow.Cast[complex64](in)[from:][:span]
		}
		a.transform(l, dst[:frames*a.size], x, int((origin+uint64(first))%uint64(a.turns)))
		dst, first = dst[frames*a.size:], first+frames
	}
}

func (a *analyser) transform(l *lane, dst, x []complex64, turn int) {
	spare := l.spare[:len(dst)]
	if a.fold != nil {
		a.fold.Run(spare, x)
		x = spare
	}
	if a.rotateIn != 0 || a.turns > 1 {
		for at := 0; at < len(dst); at, turn = at+a.size, (turn+1)%a.turns {
			rotate(dst[at:at+a.size], x[at:at+a.size], (a.rotateIn+a.size-turn*a.hop)%a.size)
		}
		x = dst
	}
	to := dst
	if a.rotateOut != 0 {
		to = spare
	}
	if a.inverse {
		a.plan.Inverse(to, x, l.scratch)
	} else {
		a.plan.Forward(to, x, l.scratch)
	}
	for at := 0; at < len(dst) && a.rotateOut != 0; at += a.size {
		rotate(dst[at:at+a.size], spare[at:at+a.size], a.size-a.rotateOut)
	}
}

// rotate sets dst[i] = src[(i + by) mod len].
func rotate(dst, src []complex64, by int) { copy(dst[copy(dst, src[by:]):], src) }
