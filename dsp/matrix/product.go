package matrix

import (
	_ "embed"
	"sync"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/dsp/internal/reuse"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

var (
	//go:embed product.cl
	productSource string
	//go:embed terms.cl
	termsSource string
)

// Product multiplies each frame by a matrix: y[m] = Σk weights[m][k]·x[k].
// Goroutines may call Run at once.
type Product struct {
	Weights
	input   widening
	panels  func() []byte // of a Table; lazy, since a device needs none
	scratch reuse.List[productScratch]
}

type productScratch struct{ frames, sums, panels []byte }

// NewProduct returns the product for an input whose Float or Complex type is that of the weights.
func NewProduct(input flow.Type, w Weights) *Product {
	p := &Product{Weights: w, input: newWidening(w.Element, input)}
	p.panels = sync.OnceValue(func() []byte { return p.pack(w.Table, new([]byte)) })
	return p
}

// realShape returns the size of the real matrix that does the same, and the columns in a panel of it.
func (p *Product) realShape() (inputs, outputs, columns int) {
	outputs = p.Rows * parts(p.Element)
	return p.Columns * parts(p.Element), outputs, tileColumns(outputs)
}

// Cost estimates the nanoseconds of a step on one core.
func (p *Product) Cost() float64 {
	inputs, outputs, columns := p.realShape()
	return float64(p.Items) * (3 + float64(inputs*roundUp(outputs, columns))*tileCost(p.Element.Part().Size()))
}

// pack returns the real matrix, transposed, as panels that each have the columns of a tile.
func (p *Product) pack(weights []byte, room *[]byte) []byte {
	inputs, outputs, columns := p.realShape()
	panels := sized(room, inputs*roundUp(outputs, columns)*p.Element.Part().Size())
	if p.Element.Part() == flow.F32 {
		pack(p, flow.Cast[float32](panels), flow.Cast[float32](weights))
	} else {
		pack(p, flow.Cast[float64](panels), flow.Cast[float64](weights))
	}
	return panels
}

func pack[T convert.Float](p *Product, panels, weights []T) {
	inputs, outputs, columns := p.realShape()
	for m := 0; m < outputs; m += parts(p.Element) {
		to, row := panels[m/columns*columns*inputs+m%columns:], weights[:inputs]
		weights = weights[inputs:]
		if !p.Element.IsComplex() {
			for k, w := range row {
				to[k*columns] = w
			}
			continue
		}
		for k := 0; k < inputs; k += 2 {
			re, im := row[k], row[k+1]
			to[k*columns], to[k*columns+1], to[(k+1)*columns], to[(k+1)*columns+1] = re, im, -im, re
		}
	}
}

// Run does whole steps. weights is the second input, if there is one.
func (p *Product) Run(dst, src, weights []byte) {
	defer simd.FlushDenormals().Restore()
	room := p.scratch.Get()
	defer p.scratch.Put(room)
	if p.Table != nil {
		p.apply(dst, src, p.panels(), room)
		return
	}
	in, out := p.Items*p.Columns*p.input.from.Size(), p.Items*p.Rows*p.Element.Size()
	for step := range len(dst) / out {
		p.apply(dst[step*out:][:out], src[step*in:], p.pack(p.ofStep(weights, step), &room.panels), room)
	}
}

// apply takes a few tiles of frames at a time, which then share each panel while that is in the cache.
func (p *Product) apply(dst, src, panels []byte, room *productScratch) {
	const cached = 256 << 10 // bytes
	stored, frame, out := p.Columns*p.input.from.Size(), p.Columns*p.Element.Size(), p.Rows*p.Element.Size()
	most := tileRows * max(1, min(8, cached/frame/tileRows))
	for len(dst) > 0 {
		n := min(most, len(dst)/out)
		frames := src[:n*stored]
		if n%tileRows != 0 || p.input.from != p.Element {
			frames = sized(&room.frames, roundUp(n, tileRows)*frame)
			p.input.run(frames[:n*frame], src[:n*stored])
		}
		if p.Element.Part() == flow.F32 {
			applyPanels[float32](p, dst[:n*out], frames, panels, room)
		} else {
			applyPanels[float64](p, dst[:n*out], frames, panels, room)
		}
		dst, src = dst[n*out:], src[n*stored:]
	}
}

func applyPanels[T convert.Float](p *Product, dst, src, packed []byte, room *productScratch) {
	y, x, panels := flow.Cast[T](dst), flow.Cast[T](src), flow.Cast[T](packed)
	inputs, outputs, columns := p.realShape()
	rows := len(x) / inputs
	sums := flow.Cast[T](sized(&room.sums, rows*columns*p.Element.Part().Size()))
	for left := 0; left < outputs; left += columns {
		clear(sums)
		for k := 0; k < inputs; k += tileDepth {
			panel, depth := panels[left*inputs+k*columns:], min(tileDepth, inputs-k)
			for i := 0; i < rows; i += tileRows {
				accumulate(sums[i*columns:], columns, strided[T]{x[i*inputs+k:], inputs, 1}, panel, columns, columns, depth)
			}
		}
		for i, n := 0, min(columns, outputs-left); i*outputs < len(y); i++ {
			copy(y[i*outputs+left:][:n], sums[i*columns:])
		}
	}
}

// Kernels returns one kernel and, for long frames, those that add its parts.
func (p *Product) Kernels(within kernel.Limits) []kernel.Kernel {
	const longestRun = 1024 // more would lose accuracy, and leave a GPU idle on a few long frames
	size, group := p.Element.Size(), min(64, usualGroup(within))

	// With many outputs, 32 sums take 12 loads of local memory. With few, memory is the limit anyway.
	ownOutputs := min(4, p.Rows)
	across := min(16, group, powerAbove(ceilDiv(p.Rows, ownOutputs)))
	down, ownFrames, depth := group/across, min(across, 8, 64/size), 8
	if across < 4 {
		depth = 16
	}
	items := 0
	if p.Table == nil {
		items = p.Items
		ownFrames = min(ownFrames, powerAbove(ceilDiv(items, down)))
		down = min(down, max(powerAbove(items), 32/across))
	}
	padding := max(1, 16/size)
	depth = min(depth, p.Columns, powerBelow(within.Local/size/(down*ownFrames+across*ownOutputs+2*padding)))
	run := roundUp(ceilDiv(p.Columns, ceilDiv(p.Columns, longestRun)), depth)
	pieces := ceilDiv(p.Columns, run)

	weights, args := p.source()
	kernels := []kernel.Kernel{{
		Name: "product", Source: prelude + weights + termsSource + productSource, Args: args,
		Defines: map[string]any{
			"GROUP_SIZE": across * down, "COMPLEX": p.Element.IsComplex(), "ON_CPU": within.CPU,
			"INPUTS": uint32(p.Columns), "OUTPUTS": uint32(p.Rows), "ITEMS": items, "PARTS": pieces, "RUN": run, "DEPTH": depth,
			"ACROSS": across, "DOWN": down, "OWN_OUTPUTS": ownOutputs, "OWN_FRAMES": ownFrames, "PADDING": padding,
		},
		Out: p.Element, Consume: p.Items * p.Columns, Produce: p.Items * pieces * p.Rows, Rereads: p.Rows > 2*across*ownOutputs,
		Group: across * down,
		Groups: func(steps int) int {
			tiles := ceilDiv(steps, down*ownFrames)
			if items > 0 {
				tiles = steps * ceilDiv(items, down*ownFrames)
			}
			return tiles * pieces * ceilDiv(p.Rows, across*ownOutputs)
		},
	}}
	if pieces > 1 {
		sum := reduction{groups: &groups{items: pieces, step: pieces}, op: Sum, element: p.Element, width: p.Rows}
		kernels = append(kernels, sum.kernel(p.Element, within))
	}
	return p.input.before(within, kernels...)
}
