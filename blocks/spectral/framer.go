package spectral

import (
	"github.com/flowrun/flowrun/dsp/fir"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/internal/fuse"
)

// framer is the common part of the blocks whose step is one frame of an analysis.
type framer struct {
	host             *analyser
	in               flow.Type
	history, consume int

	// The call in progress, and the method that does a part of it.
	src    []byte
	dst    []complex64
	origin uint64
	part   func(lane, from, to int)
}

// declare completes a Setup whose Consume and History are set.
func (f *framer) declare(s *flow.Setup, a analysis) {
	*f = framer{host: newAnalyser(a), in: s.In[0].Type, history: s.History, consume: s.Consume}
	s.Out[0].Type, s.Out[0].Spacing = flow.CF32.Vector(a.size), 0
	s.Frames, s.Parallel, s.Baseband, s.Cost = true, true, true, a.cost()
	folding.Offer(s, folding.Both)
}

func (f *framer) work(env *flow.Env, in *flow.Input, out *flow.Out[complex64]) error {
	if f.part == nil {
		f.part = f.frames
	}
	f.host.prepare(env.Lanes)
	f.src, f.dst, f.origin = in.Bytes(), out.Items(), out.Index()
	env.Spread(out.Len(), f.part)
	f.src, f.dst = nil, nil
	return nil
}

func (f *framer) frames(lane, from, to int) {
	defer fir.FlushDenormals().Restore()
	f.host.run(lane, f.dst[from*f.host.size:to*f.host.size], f.src, from, f.origin)
}

func (f *framer) build(target *flow.Target, within limits) (flow.Launcher, error) {
	ends, err := fuse.NewEnds(target, f.in, flow.CF32.Vector(f.host.size), f.history, f.consume)
	if err != nil {
		return nil, err
	}
	t, err := newTransform(target.Device, ends, &f.host.analysis, toOutput, within)
	if err != nil {
		ends.Release()
		return nil, err
	}
	return framesLauncher{t}, nil
}

type framesLauncher struct{ *transform }

func (l framesLauncher) Launch(launch *flow.Launch) error { return l.run(launch, 0, launch.Steps, 0) }

func (l framesLauncher) Release() {
	l.release()
	l.ends.Release()
}
