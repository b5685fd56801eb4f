package matrix

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

//go:embed transpose.cl
var transposeSource string

// Transpose turns each Rows frames of Columns elements into Columns frames of Rows.
type Transpose struct {
	Element       flow.Type
	Rows, Columns int
}

// Cost estimates the nanoseconds of a matrix on one core.
func (t Transpose) Cost() float64 { return 5 + 0.7*float64(t.Rows*t.Columns) }

// Run transposes whole matrices.
func (t Transpose) Run(dst, src []byte) {
	if t.Rows == 1 || t.Columns == 1 {
		copy(dst, src)
		return
	}
	size := t.Element.Size()
	for at := 0; at < len(dst); at += t.Rows * t.Columns * size {
		transpose(size, dst[at:], t.Rows, src[at:], t.Columns, t.Rows, t.Columns)
	}
}

// Scatter copies the frames of src, each of width elements, to places that are pitch elements apart.
func Scatter(element flow.Type, dst, src []byte, width, pitch int) {
	size := element.Size()
	if width == 1 {
		transpose(size, dst, pitch, src, 0, 1, len(src)/size)
		return
	}
	for at, from := 0, 0; from < len(src); at, from = at+pitch*size, from+width*size {
		copy(dst[at:], src[from:from+width*size])
	}
}

// transpose sets dst[c·dstPitch + r] to src[r·srcPitch + c], for elements of so many bytes.
func transpose(size int, dst []byte, dstPitch int, src []byte, srcPitch, rows, columns int) {
	if (size == 4 || size == 8) && rows*size >= line && columns*size >= line/2 && level > simd.Plain {
		transposeLines(size, dst, dstPitch*size, src, srcPitch*size, rows, columns)
		return
	}
	switch size {
	case 1:
		transposeTiles(dst, dstPitch, src, srcPitch, rows, columns)
	case 2:
		transposeTiles(flow.Cast[uint16](dst), dstPitch, flow.Cast[uint16](src), srcPitch, rows, columns)
	case 4:
		transposeTiles(flow.Cast[uint32](dst), dstPitch, flow.Cast[uint32](src), srcPitch, rows, columns)
	case 8:
		transposeTiles(flow.Cast[uint64](dst), dstPitch, flow.Cast[uint64](src), srcPitch, rows, columns)
	default:
		transposeTiles(flow.Cast[complex128](dst), dstPitch, flow.Cast[complex128](src), srcPitch, rows, columns)
	}
}

// line is the bytes in a line of the cache.
const line = 64

// transposeLines gives the assembly a strip of columns at a time. The last rows and columns overlap those before.
func transposeLines(size int, dst []byte, dstApart int, src []byte, srcApart, rows, columns int) {
	_, _ = dst[(columns-1)*dstApart+rows*size-1], src[(rows-1)*srcApart+columns*size-1]
	run, height := transposeWords, line/size
	if size == 8 {
		run = transposePairs
	}
	// Long strips read the fastest, unless the rows that they write all fall on a few sets of the cache.
	strip := 256
	if dstApart%2048 == 0 {
		strip = height
	}
	for left := 0; left < columns; left += strip {
		c := min(left, columns-height/2)
		for top := 0; top < rows; top += height {
			r := min(top, rows-height)
			run(&dst[c*dstApart+r*size], dstApart, &src[r*srcApart+c*size], srcApart, min(strip, columns-c)*size)
		}
	}
}

// transposeTiles reads eight rows at once, and so writes runs of eight. It goes down
// a strip of columns, so that the lines which it has begun to write are still in the cache.
func transposeTiles[T any](dst []T, dstPitch int, src []T, srcPitch, rows, columns int) {
	const run = 8
	strip := max(32, 1024/rows)
	for left := 0; left < columns; left += strip {
		n, to, from := min(strip, columns-left), dst[left*dstPitch:], src[left:]
		if n < run/2 {
			for c := range n {
				row := to[c*dstPitch:][:rows]
				for r := range row {
					row[r] = from[r*srcPitch+c]
				}
			}
			continue
		}
		r := 0
		for ; r+run <= rows; r += run {
			transposeEight(to[r:], dstPitch, from[r*srcPitch:], srcPitch, n)
		}
		for ; r < rows; r++ {
			for c, x := range from[r*srcPitch:][:n] {
				to[c*dstPitch+r] = x
			}
		}
	}
}

func transposeEight[T any](dst []T, dstPitch int, src []T, srcPitch, n int) {
	r0, r1, r2, r3 := src[:n], src[srcPitch:][:n], src[2*srcPitch:][:n], src[3*srcPitch:][:n]
	r4, r5, r6, r7 := src[4*srcPitch:][:n], src[5*srcPitch:][:n], src[6*srcPitch:][:n], src[7*srcPitch:][:n]
	for c := range r0 {
		to := (*[8]T)(dst[c*dstPitch:])
		to[0], to[1], to[2], to[3] = r0[c], r1[c], r2[c], r3[c]
		to[4], to[5], to[6], to[7] = r4[c], r5[c], r6[c], r7[c]
	}
}

// tile returns the sides of at most so many elements that waste the least: of work-items
// at the matrix's edges, and of memory's lines at the ends of the runs that it reads and writes.
func (t Transpose) tile(room, group int) (height, breadth int) {
	size, least := t.Element.Size(), math.Inf(1)
	spill := func(run, whole, runs int) float64 {
		if run == whole {
			run *= runs // they are contiguous
		} else if run*size%line == 0 && whole*size%line == 0 {
			return line / float64(run*size) / 4 // long runs are still better
		}
		return line / float64(run*size)
	}
	for h := 1; h <= min(t.Rows, room); h++ {
		most := min(t.Columns, room/h)
		for _, b := range []int{ceilDiv(t.Columns, ceilDiv(t.Columns, most)), max(1, most-most%(line/size))} {
			if h == t.Rows && b == t.Columns {
				return h, b
			}
			places := ceilDiv(t.Rows, h) * ceilDiv(t.Columns, b) * (roundUp(h*b, group) + 2*group) // a group costs two loads to start
			if waste := float64(places)/float64(t.Rows*t.Columns) + spill(b, t.Columns, h) + spill(h, t.Rows, b); waste < least {
				height, breadth, least = h, b, waste
			}
		}
	}
	return height, breadth
}

// Kernels returns one kernel, or none where the order of the elements stays.
func (t Transpose) Kernels(within kernel.Limits) []kernel.Kernel {
	if t.Rows == 1 || t.Columns == 1 {
		return nil
	}
	const banks = 32
	group, size := usualGroup(within), t.Element.Size()
	each := 32 // bytes for a work-item
	if min(t.Rows, t.Columns) >= banks {
		each = 128 // long runs both ways need a large tile
	}
	room := min(group*min(32, each/size), within.Local/size*2/3) // padding adds up to a half

	height, breadth := t.tile(room, group)
	batch := 1
	if height == t.Rows && breadth == t.Columns {
		batch = room / (height * breadth)
	}

	// The work-items that read neighbouring rows must meet different banks.
	pitch := breadth | 1
	if height < banks && breadth >= 2*banks {
		pitch = breadth + (ceilDiv(banks, height)-breadth)&(banks-1)
	}
	tiles := ceilDiv(t.Rows, height) * ceilDiv(t.Columns, breadth)
	return []kernel.Kernel{{
		Name: "transpose", Source: prelude + transposeSource,
		Defines: map[string]any{
			"GROUP_SIZE": group, "ROWS": uint32(t.Rows), "COLUMNS": uint32(t.Columns),
			"HEIGHT": uint32(height), "BREADTH": uint32(breadth), "BATCH": uint32(batch), "PITCH": uint32(pitch),
		},
		Out: t.Element, Consume: t.Rows * t.Columns, Produce: t.Rows * t.Columns,
		Group: group, Groups: func(steps int) int { return ceilDiv(steps, batch) * tiles },
	}}
}

// ColumnTransform is a [Transpose] and then a transform of each frame, in one pass over memory.
type ColumnTransform struct {
	columns   int
	input     widening
	transform *fft.Transform
	scratch   reuse.List[[2][]byte]
}

// NewColumnTransform takes matrices of spec.Size frames. It computes in single precision.
func NewColumnTransform(frame flow.Type, spec fft.Spec) *ColumnTransform {
	element := flow.CF32
	if spec.Real = !frame.IsComplex(); spec.Real {
		element = flow.F32
	}
	return &ColumnTransform{columns: frame.Len(), input: newWidening(element, frame), transform: fft.NewTransform(spec)}
}

// Cost estimates the nanoseconds of a matrix on one core.
func (t *ColumnTransform) Cost() float64 {
	return float64(t.columns) * (t.transform.Cost() + 0.6*float64(t.transform.Size))
}

// Run transforms whole matrices.
func (t *ColumnTransform) Run(dst, src []byte) {
	room := t.scratch.Get()
	defer t.scratch.Put(room)
	rows, size, out := t.transform.Size, t.input.from.Size(), flow.Cast[complex64](dst)
	strip := roundUp(16, t.transform.Batch()) // whole lines of the cache
	for ; len(out) > 0; src = src[rows*t.columns*size:] {
		for left := 0; left < t.columns; left += strip {
			n := min(strip, t.columns-left)
			frames := sized(&room[0], n*rows*size)
			transpose(size, frames, rows, src[left*size:], t.columns, rows, n)
			t.transform.Run(out[:n*rows], flow.Cast[float32](t.input.of(frames, &room[1])), 0)
			out = out[n*rows:]
		}
	}
}

// Kernels returns the transform's. Where those cannot load columns well, a transposition
// comes first. Integers stay narrow until the transform loads them.
func (t *ColumnTransform) Kernels(within kernel.Limits) []kernel.Kernel {
	rows, place := t.transform.Size, "(size_t)(frame / %[1]du * (%[1]du * %[2]du) + frame %% %[1]du) + k * %[1]du"
	var first []kernel.Kernel
	kernels := t.transform.InterleavedKernels(within)
	if kernels == nil {
		first, place = Transpose{t.input.from, rows, t.columns}.Kernels(within), "(size_t)(frame * %[2]du) + k"
		kernels = t.transform.Kernels(within)
	}
	g := gather{element: t.input.to, consume: rows * t.columns, produce: rows * t.columns, length: rows}
	g.code = fmt.Sprintf("const FLOW_IN x = FLOW_LOAD("+place+");\n", t.columns, rows) +
		fmt.Sprintf("%s y;\n%s\nreturn y;", t.input.to.OpenCL(), t.input.code())
	return append(first, g.into(kernels)...)
}
