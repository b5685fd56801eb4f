package stream

import (
	_ "embed"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel/program"
)

// strider copies every inStride-th item to every outStride-th place.
type strider struct {
	item                flow.Type
	inStride, outStride int
}

func (s *strider) cost() float64 { return 0.6 + copyCost*float64(s.item.Size()) }

func (s *strider) move(dst, src []byte, items int) {
	switch size := s.item.Size(); size {
	case 1:
		moveAs[uint8](s, dst, src, items)
	case 2:
		moveAs[uint16](s, dst, src, items)
	case 4:
		moveAs[uint32](s, dst, src, items)
	case 8:
		moveAs[uint64](s, dst, src, items)
	default:
		for i := range items {
			copy(dst[i*s.outStride*size:][:size], src[i*s.inStride*size:])
		}
	}
}

func moveAs[T flow.Element](s *strider, dst, src []byte, items int) {
	out, in, outStride, inStride := flow.Cast[T](dst), flow.Cast[T](src), s.outStride, s.inStride
	for i := range items {
		out[i*outStride] = in[i*inStride]
	}
}

//go:embed stride.cl
var strideSource string

// Build makes the kernel, which moves integers so that types of one size
// share it, and none needs double precision.
func (s *strider) Build(target *flow.Target) (flow.Launcher, error) {
	options := "-D T=" + map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "ulong2"}[s.item.Elem().Size()]
	if s.item.Len() > 1 {
		options += " -D VECTORS"
	}
	kernel, err := program.NewKernel(target.Device, strideSource, options, "stride")
	if err != nil {
		return nil, err
	}
	return &strideLauncher{*s, kernel}, nil
}

type strideLauncher struct {
	strider
	kernel *program.Kernel
}

// Launch runs the kernel once for each port on the side that has several.
// Port i's items begin i items into the single stream on the other side.
func (s *strideLauncher) Launch(l *flow.Launch) error {
	size, element := s.item.Size(), s.item.Elem().Size()
	view := func(ports []dma.View, i int) dma.View {
		if len(ports) > 1 {
			return ports[i]
		}
		return ports[0].Slice(i*size, ports[0].Size-i*size)
	}
	for i := range max(len(l.In), len(l.Out)) {
		args := s.kernel.Args(0)
		args.View(view(l.In, i), element)
		args.View(view(l.Out, i), element)
		program.Value(&args, uint32(s.inStride))
		program.Value(&args, uint32(s.outStride))
		program.Value(&args, uint32(s.item.Len()))
		if err := args.Err(); err != nil {
			return err
		}
		if err := s.kernel.Run(l.Queue, l.Steps*s.item.Len()); err != nil {
			return err
		}
	}
	return nil
}

func (s *strideLauncher) Release() { s.kernel.Release() }
