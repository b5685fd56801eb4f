package traces

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/flowrun/flowrun/blocks/spectral"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/kernel/program"
)

//go:embed elements.cl
var elementsSource string

// resultBytes is the size of what leaves the device.
func (s shape) resultBytes() int {
	switch {
	case !Whole(s.item) && !s.spectrum:
		return s.size * s.drawn().Size()
	case s.item.IsComplex() && !s.spectrum:
		return 2 * s.points() * flow.F32.Size()
	}
	return s.points() * flow.F32.Size()
}

func (s shape) fromResult(result []byte) [][]float32 {
	if !Whole(s.item) && !s.spectrum {
		return parts(s.drawn(), result)
	}
	return slices.Collect(slices.Chunk(flow.Cast[float32](result), s.points()))
}

func (s shape) onDevice(queue *dma.Queue, result, items dma.View) error {
	if !Whole(s.item) && !s.spectrum {
		return queue.Enqueue(func(q cl.Queue, wait []cl.Event) (cl.Event, error) {
			to := cl.Layout{Origin: [3]int{result.Offset}, Pitch: cl.Pitch{Row: s.drawn().Size()}}
			from := cl.Layout{Origin: [3]int{items.Offset}, Pitch: cl.Pitch{Row: s.item.Size()}}
			return q.CopyRect(result.Mem, to, items.Mem, from, [3]int{s.drawn().Size(), s.size, 1}, wait)
		})
	}
	k := queue.Device().Shared(kitKey{}, func() io.Closer { return &kit{} }).(*kit)
	k.mu.Lock()
	defer k.mu.Unlock()
	t, err := k.tool(queue.Device(), s)
	if err != nil {
		return err
	}
	return errors.Join(t.run(queue, result, items), queue.Finish()) // the next user of its scratch has another queue
}

type kitKey struct{}

// kit is a device's tools, the last used first.
type kit struct {
	mu    sync.Mutex
	tools []*tool
}

const mostTools = 16

func (k *kit) tool(d *dma.Device, s shape) (*tool, error) {
	t := &tool{shape: s}
	if i := slices.IndexFunc(k.tools, func(t *tool) bool { return t.shape == s }); i >= 0 {
		t = k.tools[i]
		k.tools = slices.Delete(k.tools, i, i+1)
	} else if err := t.build(d); err != nil {
		return nil, errors.Join(fmt.Errorf("plot %s on %s: %w", s.item, d.Name, err), t.release())
	}
	if k.tools = slices.Insert(k.tools, 0, t); len(k.tools) <= mostTools {
		return t, nil
	}
	oldest := k.tools[mostTools]
	k.tools = k.tools[:mostTools]
	return t, oldest.release()
}

func (k *kit) Close() (err error) {
	for _, t := range k.tools {
		err = errors.Join(err, t.release())
	}
	return err
}

// tool is the kernels of one shape. Those of a spectrum are the spectrum
// block's, which a kernel of their own gives floats: so the costly ones are
// built once for each size, and not again for each item type.
type tool struct {
	shape
	elements *program.Kernel // nil where the items are floats already
	floats   dma.Buffer
	analysis flow.Launcher
}

func (s shape) float() flow.Type {
	if s.item.IsComplex() {
		return flow.CF32
	}
	return flow.F32
}

func (t *tool) build(d *dma.Device) (err error) {
	if Whole(t.item) {
		t.elements, err = t.kernel(d, "peaks")
		return err
	}
	if t.item != t.float() {
		if t.elements, err = t.kernel(d, "first"); err != nil {
			return err
		}
		if t.floats, err = d.NewBuffer(t.items() * t.float().Size()); err != nil {
			return err
		}
	}
	block := &spectral.Spectrum{Size: t.size, Window: windowName, Average: t.segments}
	setup := &flow.Setup{In: []flow.Stream{{Type: t.float()}}, Out: make([]flow.Stream, 1), Shape: flow.Shape{Produce: 1}}
	if err := block.Setup(setup); err != nil {
		return err
	}
	t.analysis, err = kernel.Build(d, []kernel.Block{{Stage: block.OnDevice(), Setup: setup}}, 0)
	return err
}

func (s shape) kernel(d *dma.Device, name string) (*program.Kernel, error) {
	source := fmt.Sprintf("#define IN %s\n#define FLOAT %s\n#define COMPLEX %d\nFLOAT scaled(IN x) {\nFLOAT y;\n%s\nreturn y;\n}\n",
		s.item.OpenCL(), s.float().OpenCL(), one(s.item.IsComplex()), convert.Code(s.float(), s.item.Elem(), "x"))
	if s.item.Part() == flow.F64 {
		source = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + source
	}
	return program.NewKernel(d, source+elementsSource, "", name)
}

func one(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}

func (t *tool) run(queue *dma.Queue, result, items dma.View) error {
	if t.elements != nil {
		args := t.elements.Args(0)
		args.View(items, t.item.Elem().Size())
		if Whole(t.item) {
			args.View(result, flow.F32.Size())
			for _, n := range []uint32{uint32(t.item.Len()), uint32(Group(t.item)), uint32(t.points()), one(t.powers())} {
				program.Value(&args, n)
			}
			return t.launch(queue, &args, result.Size/flow.F32.Size())
		}
		args.Mem(t.floats.Mem)
		program.Value(&args, uint32(t.item.Len()))
		if err := t.launch(queue, &args, t.items()); err != nil {
			return err
		}
		items = t.floats.View
	}
	return t.analysis.Launch(&flow.Launch{Queue: queue, In: []dma.View{items}, Out: []dma.View{result}, Steps: 1})
}

func (t *tool) launch(queue *dma.Queue, args *program.Args, workItems int) error {
	if err := args.Err(); err != nil {
		return err
	}
	return t.elements.Run(queue, workItems)
}

func (t *tool) release() error {
	if t.elements.Release(); t.analysis != nil {
		t.analysis.Release()
	}
	return t.floats.Release()
}
