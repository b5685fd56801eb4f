package fft

import (
	"math"
	"math/bits"
	"sync"
	"unsafe"
)

// batchElements is how much of a run of small frames goes through each pass at
// once: enough to hide a call, and little enough to stay in the first cache.
const batchElements = 1024

// Plan transforms frames of one size. Goroutines may share it, each with its
// own scratch.
type Plan struct {
	size, batch int // batch is in elements, and a whole number of frames
	scratch     int
	// A direction's tables are made at its first use.
	forward, inverse func() transform
}

// transform does at most a batch of frames. dst may be src.
type transform func(dst, src, scratch []complex64)

// New returns a plan for frames of size elements, which must be at least 1.
func New(size int) *Plan { return newPlan(size, haveVectors()) }

func newPlan(size int, vectors bool) *Plan {
	if size < 1 {
		panic("fft: a frame has at least one element")
	}
	p := &Plan{size: size}
	var build func(sign float64) transform
	if radices := factor(size, vectors); radices != nil {
		p.batch = size * max(1, batchElements/size)
		p.scratch = p.batch
		build = func(sign float64) transform { return newStockham(size, radices, sign, vectors).run }
	} else {
		inner := newPlan(convolutionSize(size), vectors)
		p.batch, p.scratch = inner.batch/inner.size*size, inner.batch+inner.scratch
		build = func(sign float64) transform { return newBluestein(size, inner, sign).run }
	}
	p.forward = sync.OnceValue(func() transform { return build(-1) })
	p.inverse = sync.OnceValue(func() transform { return build(+1) })
	return p
}

// Cost estimates the nanoseconds that a frame of this size takes on one core.
func Cost(size int) float64 {
	if factor(size, false) == nil {
		wide := convolutionSize(size)
		return 2*Cost(wide) + float64(wide)
	}
	perLevel := 0.15
	if !haveVectors() {
		perLevel = 1
	}
	return perLevel * float64(size*bits.Len(uint(size)))
}

// NewScratch returns the working memory for one call at a time.
func (p *Plan) NewScratch() []complex64 { return NewBuffer(p.scratch) }

// Forward sets dst[k] = Σ src[j]·e^(−2πi·jk/size) for each frame of src, which
// holds a whole number of them. dst is as long as src, and either is src or
// does not overlap it.
func (p *Plan) Forward(dst, src, scratch []complex64) { p.run(p.forward(), dst, src, scratch) }

// Inverse is [Plan.Forward] with e^(+2πi·jk/size). It does not divide by the
// size, as a caller can usually fold that into a table of its own.
func (p *Plan) Inverse(dst, src, scratch []complex64) { p.run(p.inverse(), dst, src, scratch) }

func (p *Plan) run(t transform, dst, src, scratch []complex64) {
	if len(src)%p.size != 0 || len(dst) != len(src) || len(scratch) < p.scratch {
		panic("fft: the slices do not fit the plan")
	}
	for at := 0; at < len(src); at += p.batch {
		end := min(at+p.batch, len(src))
		t(dst[at:end], src[at:end], scratch[:p.scratch])
	}
}

const lineElements = 8 // in a cache line

// NewBuffer returns n zeros that start on a cache line, where vector loads and
// stores are fastest.
func NewBuffer(n int) []complex64 {
	b := make([]complex64, n+lineElements)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) / 8 % lineElements)
	return b[skip : skip+n : skip+n]
}

// unitRoot returns e^(sign·2πi·k/n), rounded once.
func unitRoot(k, n int, sign float64) complex64 {
	sin, cos := math.Sincos(2 * math.Pi * float64(k%n) / float64(n))
	return complex(float32(cos), float32(sign*sin))
}

// mul avoids Go's own complex64 product, which goes through float64.
func mul(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}

func scale(a complex64, by float32) complex64 { return complex(real(a)*by, imag(a)*by) }

// turn returns a·i·by.
func turn(a complex64, by float32) complex64 { return complex(-imag(a)*by, real(a)*by) }
