package radio

import (
	_ "embed"
	"math"
	"slices"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/kernel/program"
)

//go:embed follower.cl
var followerSource string

// stateSize is that of State in follower.cl.
const stateSize = 12

// follower is what blocks share that follow the level of each channel.
type follower struct {
	in, out  flow.Type
	channels int

	levels []float64 // on the host
	powers []float32
	states dma.Buffer // on a device
}

// setup declares the shape, for a cost in nanoseconds an element.
func (f *follower) setup(s *flow.Setup, cost float64) error {
	_, err := partsOf(s.In[0].Type)
	f.channels = takeFrames(s)
	f.in, f.out = s.In[0].Type, s.Out[0].Type
	s.Cost = cost * float64(f.channels)
	folding.Offer(s, folding.Both)
	return err
}

// weightOf returns a new item's weight in an average with this time constant.
func weightOf(s *flow.Setup, param string, constant time.Duration) (float64, error) {
	rate, err := rateFor(s, param)
	return -math.Expm1(-1 / (constant.Seconds() * rate)), err
}

// startingWeight makes an average the plain mean of the items up to n, until
// there are enough for its own weight. So it is right from the first item.
func startingWeight(weight float64, n uint64) float64 {
	if count := float64(int64(n + 1)); count*weight < 1 {
		return 1 / count
	}
	return weight
}

func (f *follower) hostLevels() []float64 {
	if len(f.levels) != f.channels {
		f.levels = make([]float64, f.channels)
	}
	return f.levels
}

// build makes one of follower.cl's kernels, with its constants k.
func (f *follower) build(target *flow.Target, kind string, k [4]float64) (_ flow.Launcher, err error) {
	if f.states.Size == 0 {
		if f.states, err = target.Device.NewBufferOf(make([]byte, stateSize*f.channels)); err != nil {
			return nil, err
		}
	}
	l := launcher{in: f.in, out: f.out, serial: true}
	built, err := l.build(target, followerSource, "-D"+kind, "follower", func(args *program.Args) {
		args.Mem(f.states.Mem)
		args.Bytes(flow.Cast[byte]([]float32{float32(k[0]), float32(k[1]), float32(k[2]), float32(k[3])}))
	})
	if err != nil {
		_ = f.Close() // the run ends here, and Close is owed only after a Build that succeeds
	}
	return built, err
}

// Close frees the state on a device.
func (f *follower) Close() error { return f.states.Release() }

// powersOf returns the power of each element, until the next call.
func (f *follower) powersOf(in *flow.Input) []float32 {
	n := in.Len() * f.channels
	f.powers = slices.Grow(f.powers[:0], n)[:n]
	if x := flow.Cast[float32](in.Bytes()); f.in.IsComplex() {
		simd.Power(f.powers, flow.Cast[complex64](x))
	} else {
		simd.Multiply(f.powers, x, x)
	}
	return f.powers
}

// usable is false for the powers that a device, in float32, sees as not finite.
func usable(power float64) bool { return power <= math.MaxFloat32 }
