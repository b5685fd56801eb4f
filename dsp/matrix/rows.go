package matrix

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// Weights is a matrix that is fixed, or that comes anew with each step as a block's second input.
type Weights struct {
	Element       flow.Type // a float type, which is also that of the results
	Rows, Columns int
	// Table is from [Table], or nil if the weights are an input.
	Table []byte
	// Items is how many frames, or maps of frames, a step has.
	Items int
}

// ofStep returns the weights of a step, given the second input.
func (w Weights) ofStep(input []byte, step int) []byte {
	if w.Table != nil {
		return w.Table
	}
	size := w.Rows * w.Columns * w.Element.Size()
	return input[step*size:][:size]
}

// source defines WEIGHT(step, i), and returns the arguments that it needs.
func (w Weights) source() (string, kernel.Args) {
	if w.Table == nil {
		return fmt.Sprintf("#define WEIGHT(step, i) FLOW_LOAD1((step) * %du + (i))\n", w.Rows*w.Columns), nil
	}
	return "#define WEIGHT(step, i) ((global const FLOW_IN *)weights)[i]\n", kernel.Args{"weights": w.Table}
}

// RowProducts multiplies frames by each row of some weights, element by element.
// A map of Frames frames gives one such map for each row.
type RowProducts struct {
	Weights
	Input                            flow.Type
	Frames                           int
	ConjugateInput, ConjugateWeights bool
	// Inverse gives the inverse transform of each product, divided by its length. Element must be CF32.
	Inverse bool

	input     widening
	transform *fft.Transform
	scratch   reuse.List[[4][]byte]
}

// Prepare must be called once the fields are set.
func (p *RowProducts) Prepare() {
	p.input = newWidening(p.Element, p.Input)
	if !p.Element.IsComplex() {
		p.ConjugateInput, p.ConjugateWeights = false, false
	}
	if p.Inverse {
		scale := slices.Repeat([]float32{1 / float32(p.Columns)}, p.Columns)
		p.transform = fft.NewTransform(fft.Spec{Size: p.Columns, Inverse: true, Weights: scale})
	}
}

// Cost estimates the nanoseconds of a step on one core.
func (p *RowProducts) Cost() float64 {
	frame := 5 + 0.04*float64(p.Columns*p.Element.Size())
	if p.Inverse {
		frame += p.transform.Cost()
	}
	return float64(p.Items*p.Rows*p.Frames) * frame
}

// Run does whole steps. weights is the second input, if there is one.
func (p *RowProducts) Run(dst, src, weights []byte) {
	room := p.scratch.Get()
	defer p.scratch.Put(room)
	frame, mapSize := p.Columns*p.Element.Size(), p.Frames*p.Columns*p.Input.Size()
	batch, made := dst, 0 // products that await their transform
	if p.Inverse {
		batch = sized(&room[0], p.transform.Batch()*frame)
	}
	for i := range len(src) / mapSize {
		frames := p.input.of(src[i*mapSize:][:mapSize], &room[1])
		if p.ConjugateInput {
			frames = p.conjugate(frames, &room[2])
		}
		for row := range slices.Chunk(p.ofStep(weights, i/p.Items), frame) {
			if p.ConjugateWeights {
				row = p.conjugate(row, &room[3])
			}
			for x := range slices.Chunk(frames, frame) {
				p.multiply(batch[made:made+frame], x, row)
				if made += frame; p.Inverse && made == min(len(batch), len(dst)) {
					p.transform.Run(flow.Cast[complex64](dst[:made]), flow.Cast[float32](batch[:made]), 0)
					dst, made = dst[made:], 0
				}
			}
		}
	}
}

func (p *RowProducts) conjugate(src []byte, room *[]byte) []byte {
	dst := sized(room, len(src))
	if p.Element == flow.CF32 {
		simd.Conjugate(flow.Cast[complex64](dst), flow.Cast[complex64](src))
		return dst
	}
	to := flow.Cast[complex128](dst)
	for i, z := range flow.Cast[complex128](src) {
		to[i] = complex(real(z), -imag(z))
	}
	return dst
}

func (p *RowProducts) multiply(dst, a, b []byte) {
	switch p.Element {
	case flow.F32:
		simd.Multiply(flow.Cast[float32](dst), flow.Cast[float32](a), flow.Cast[float32](b))
	case flow.CF32:
		simd.MultiplyComplex(flow.Cast[complex64](dst), flow.Cast[complex64](a), flow.Cast[complex64](b))
	case flow.F64:
		multiply(flow.Cast[float64](dst), flow.Cast[float64](a), flow.Cast[float64](b))
	default:
		multiply(flow.Cast[complex128](dst), flow.Cast[complex128](a), flow.Cast[complex128](b))
	}
}

func multiply[T float64 | complex128](dst, a, b []T) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Kernels returns one kernel, or those of the transform with the products in its loads.
func (p *RowProducts) Kernels(within kernel.Limits) []kernel.Kernel {
	g := p.gather(1)
	if !p.Inverse {
		return p.input.before(within, g.alone(within))
	}
	transform := fft.NewTransform(fft.Spec{Size: p.Columns, Inverse: true})
	return p.input.before(within, g.into(transform.Kernels(within))...)
}

// gather takes so many maps at a time. Each product of the first is followed by the same one of the others.
func (p *RowProducts) gather(maps int) gather {
	const code = `const uint own = frame / %[5]du, row = own / %[2]du %% %[3]du, map = own / %[2]du / %[3]du * %[5]du + frame %% %[5]du;
FLOW_IN x = FLOW_LOAD((size_t)((map * %[2]du + own %% %[2]du) * %[1]du) + k), w = WEIGHT(map / %[4]du, (size_t)(row * %[1]du) + k);
`
	g := gather{element: p.Element, consume: maps * p.Items * p.Frames * p.Columns, length: p.Columns, rereads: p.Rows > 1}
	g.produce = g.consume * p.Rows
	g.code, g.args = p.source()
	g.code += fmt.Sprintf(code, p.Columns, p.Frames, p.Rows, p.Items, maps)
	if p.ConjugateInput {
		g.code += "x.y = -x.y;\n"
	}
	if p.ConjugateWeights {
		g.code += "w.y = -w.y;\n"
	}
	product := "x * w"
	if p.Element.IsComplex() {
		product = "(FLOW_IN)(x.x * w.x - x.y * w.y, x.x * w.y + x.y * w.x)"
	}
	if p.Inverse {
		product += fmt.Sprintf(" * %.9ef", 1/float64(p.Columns))
	}
	g.code += "return " + product + ";"
	return g
}
