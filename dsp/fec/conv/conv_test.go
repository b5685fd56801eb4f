package conv

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/dsp/simd"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/oclgrind"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/scheduler"
)

var (
	voyager      = []int{0o171, 0o133}
	sevenEighths = []int{1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0}
	onHost       = scheduler.Options{Device: "cpu"}
)

// specs have each mode, and odd sizes of all kinds.
var specs = []Spec{
	{Polynomials: voyager, Mode: Streaming},
	{Polynomials: voyager, Invert: []bool{false, true}, Puncture: sevenEighths, Mode: Streaming},
	{Polynomials: []int{0o7, 0o5, 0o3}, Invert: []bool{true, false, true}, Puncture: []int{1, 1, 0, 1, 1}, Mode: Streaming},
	{Polynomials: []int{0o3, 0o2}, Mode: Terminated, Frame: 5},
	{Polynomials: []int{0o557, 0o663, 0o711}, Mode: Terminated, Frame: 185},
	{Polynomials: []int{0o23, 0o35}, Invert: []bool{true, true}, Puncture: []int{1, 1, 1, 0}, Mode: Terminated, Frame: 1001},
	{Polynomials: []int{0o133, 0o171}, Invert: []bool{false, true}, Mode: Truncated, Frame: 77},
	{Polynomials: []int{0o133, 0o171, 0o165}, Mode: TailBiting, Frame: 40},
	{Polynomials: voyager, Mode: TailBiting, Frame: 900},
	{Polynomials: []int{0o17, 0o17, 0o13, 0o13, 0o13, 0o15, 0o15, 0o17}, Mode: Streaming},
	{Polynomials: []int{0o247, 0o371}, Invert: []bool{true, false}, Mode: Streaming},
}

type encoding struct {
	In   flow.In[uint8]
	Out  flow.Out[uint8]
	spec Spec
	e    *Encoder
}

func (b *encoding) Setup(s *flow.Setup) error {
	c, err := New(b.spec)
	if err == nil {
		b.e = NewEncoder(c)
		b.e.Declare(s)
	}
	return err
}

func (b *encoding) Work(*flow.Env) error {
	b.e.Work(&b.Out, &b.In)
	return nil
}

// decoding runs at a level on the host, and on a device as for other limits.
type decoding struct {
	In     flow.In[float32]
	Out    flow.Out[uint8]
	spec   Spec
	level  simd.Level
	within kernel.Limits
	d      *Decoder
}

func (b *decoding) Setup(s *flow.Setup) error {
	c, err := New(b.spec)
	if err != nil {
		return err
	}
	if b.d, err = NewDecoder(c); err != nil {
		return err
	}
	b.d.host.prepare(b.d, b.level)
	b.d.Declare(s)
	return nil
}

func (b *decoding) Work(env *flow.Env) error {
	b.d.Work(env, &b.Out, &b.In)
	return nil
}

func (b *decoding) Kernels(kernel.Limits) []kernel.Kernel { return b.d.OnDevice().Kernels(b.within) }
func (b *decoding) OnDevice() kernel.Stage                { return b }

func (b decoding) run(t testing.TB, soft []float32, options scheduler.Options, cut uint64) []uint8 {
	c := flowtest.Case[float32, uint8]{New: func() flow.Block { return &b }, In: [][]float32{soft}, Want: [][]uint8{nil}}
	return flowtest.Run(t, c, options, cut)[0].Items
}

func decode(t testing.TB, spec Spec, soft []float32) []uint8 {
	return decoding{spec: spec, level: simd.Best()}.run(t, soft, onHost, 0)
}

// The reference keeps the newest input in the highest bit, as the polynomials do.
func (s Spec) length() int { return bits.Len(uint(slices.Max(s.Polynomials))) }

func (s Spec) codedBit(register, j int) uint8 {
	bit := uint8(bits.OnesCount(uint(register&s.Polynomials[j])) & 1)
	if len(s.Invert) > 0 && s.Invert[j] {
		bit ^= 1
	}
	return bit
}

func (s Spec) sends(step, j int) bool {
	return len(s.Puncture) == 0 || s.Puncture[(step*len(s.Polynomials)+j)%len(s.Puncture)] == 1
}

func (s Spec) frames(data []uint8) [][]uint8 {
	if s.Mode == Streaming {
		return [][]uint8{data}
	}
	return slices.Collect(slices.Chunk(data, s.Frame))
}

func (s Spec) encode(data []uint8) (coded []uint8) {
	for _, frame := range s.frames(data) {
		register := 0
		push := func(bit uint8) { register = register>>1 | int(bit)<<(s.length()-1) }
		if s.Mode == Terminated {
			frame = slices.Concat(frame, make([]uint8, s.length()-1))
		}
		for _, bit := range frame {
			if s.Mode == TailBiting {
				push(bit)
			}
		}
		for step, bit := range frame {
			push(bit)
			for j := range s.Polynomials {
				if s.sends(step, j) {
					coded = append(coded, s.codedBit(register, j))
				}
			}
		}
	}
	return coded
}

// likeliest is Viterbi's algorithm in float64 over a whole frame. An end of −1 is any state.
func (s Spec) likeliest(soft []float32, steps, start, end int) (data []uint8, cost float64) {
	states := 1 << (s.length() - 1)
	metrics, next := slices.Repeat([]float64{math.Inf(1)}, states), make([]float64, states)
	metrics[start] = 0
	costs, oldest := make([]float64, 2*states), make([]uint8, steps*states)
	signs := make([][]float64, len(s.Polynomials))
	for j := range signs {
		for register := range costs {
			signs[j] = append(signs[j], float64(s.codedBit(register, j)))
		}
	}
	for step := range steps {
		clear(costs)
		for j := range s.Polynomials {
			if s.sends(step, j) {
				for register, sign := range signs[j] {
					costs[register] += sign * float64(soft[0])
				}
				soft = soft[1:]
			}
		}
		for state := range next {
			a, b := metrics[2*state&(states-1)]+costs[2*state], metrics[(2*state+1)&(states-1)]+costs[2*state+1]
			if next[state] = a; b < a {
				next[state], oldest[step*states+state] = b, 1
			}
		}
		metrics, next = next, metrics
	}
	if end < 0 {
		end = slices.Index(metrics, slices.Min(metrics))
	}
	data, cost = make([]uint8, steps), metrics[end]
	for step := steps - 1; step >= 0; step-- {
		data[step] = uint8(2 * end / states)
		end = (2*end + int(oldest[step*states+end])) % states
	}
	return data, cost
}

// ideal returns the likeliest data, of so many bits.
func (s Spec) ideal(soft []float32, count int) (data []uint8) {
	if s.Mode == Streaming {
		data, _ = s.likeliest(soft, count, 0, -1)
		return data
	}
	for frame := range slices.Chunk(soft, len(soft)*s.Frame/count) {
		var best []uint8
		switch s.Mode {
		case Terminated:
			best, _ = s.likeliest(frame, s.Frame+s.length()-1, 0, 0)
		case Truncated:
			best, _ = s.likeliest(frame, s.Frame, 0, -1)
		default:
			least := math.Inf(1)
			for state := range 1 << (s.length() - 1) {
				if path, cost := s.likeliest(frame, s.Frame, state, state); cost < least {
					best, least = path, cost
				}
			}
		}
		data = append(data, best[:s.Frame]...)
	}
	return data
}

// send returns about so many random bits, and their soft bits at an Eb/N0 in decibels.
func (s Spec) send(count int, ebN0 float64) (data []uint8, soft []float32) {
	random := rand.New(rand.NewPCG(uint64(count), 1))
	for range roundUp(count, max(1, s.Frame)) {
		data = append(data, uint8(random.IntN(2)))
	}
	coded := s.encode(data)
	deviation := math.Sqrt(float64(len(coded)) / float64(len(data)) / 2 / math.Pow(10, ebN0/10))
	for _, bit := range coded {
		soft = append(soft, float32(1-2*float64(bit)+deviation*random.NormFloat64()))
	}
	return data, soft
}

func differences(t testing.TB, got, want []uint8) (count int) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d bits, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			count++
		}
	}
	return count
}

func TestEncoder(t *testing.T) {
	for _, spec := range specs {
		t.Run(fmt.Sprint(spec), func(t *testing.T) {
			data, _ := spec.send(1003, 0)
			flowtest.Check(t, flowtest.Case[uint8, uint8]{
				New: func() flow.Block { return &encoding{spec: spec} }, In: [][]uint8{data}, Want: [][]uint8{spec.encode(data)},
			})
		})
	}
}

func TestEveryLengthOfStreamComesBack(t *testing.T) {
	long := Spec{Polynomials: []int{0o46321, 0o51271, 0o70535, 0o63667, 0o73277, 0o76513}, Mode: Streaming}
	for _, spec := range slices.Concat(specs, []Spec{long}) {
		for _, count := range []int{1, 2, 7, 383, 384, 385, 1569} {
			if spec.length() == MaxConstraint && count != 385 {
				continue
			}
			data, soft := spec.send(count, 40)
			if wrong := differences(t, decode(t, spec, soft), data); wrong > 0 {
				t.Errorf("%v: %d of %d bits are wrong", spec, wrong, len(data))
			}
		}
	}
}

// The ideal decoder gets the same noise, 0.1 dB stronger.
func TestWithinATenthOfADecibelOfTheIdealDecoder(t *testing.T) {
	for _, spec := range specs {
		count, ebN0 := 60_000, 1.5
		switch {
		case spec.Mode == TailBiting: // it tries every first state
			count, ebN0 = 6300, 0.5
		case spec.length() > 7:
			count, ebN0 = 20_000, 0.5
		case slices.Equal(spec.Puncture, sevenEighths):
			ebN0 = 3.5
		}
		data, soft := spec.send(count, ebN0)
		_, noisier := spec.send(count, ebN0-0.1)
		got, ideal := differences(t, decode(t, spec, soft), data), differences(t, spec.ideal(noisier, len(data)), data)
		t.Logf("%v: %d errors, and %d for the ideal decoder", spec, got, ideal)
		if got < 100 || got > ideal {
			t.Errorf("%v: %d errors, but the ideal decoder has %d", spec, got, ideal)
		}
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	_, soft := specs[0].send(30_000, 1)
	want := decode(t, specs[0], soft)
	for _, scale := range []float32{1e-33, 0.003, 77, 1e35} {
		scaled := slices.Clone(soft)
		for i := range scaled {
			scaled[i] *= scale
		}
		if changed := differences(t, decode(t, specs[0], scaled), want); changed > 0 {
			t.Errorf("a scale of %g changes %d bits", scale, changed)
		}
	}
}

// spoil replaces some soft bits with NaN and denormals, and some with huge values of the right sign.
func spoil(soft []float32, coded []uint8) {
	huge := []float64{math.Inf(1), math.MaxFloat32, 1e30, 1e9}
	for i := 0; i+5 < len(soft); i += 23 {
		soft[i] = float32(huge[i%len(huge)] * (1 - 2*float64(coded[i])))
		soft[i+5] = []float32{float32(math.NaN()), 1e-42}[i%2]
	}
}

func TestExtremeSoftBits(t *testing.T) {
	spec := specs[0]
	data, soft := spec.send(20_000, 6)
	coded := spec.encode(data)
	spoil(soft, coded)
	for i := range 3000 {
		soft[5000+i] = float32(math.Inf(1 - 2*int(coded[5000+i])))
		soft[20_000+i] /= 300 // a fade
	}
	if wrong := differences(t, decode(t, spec, soft), data); wrong > 0 {
		t.Errorf("%d bits are wrong", wrong)
	}
	for i := 0; i < 2000; i += 101 { // certain and wrong, among bits as certain
		soft[5500+i] *= -1
	}
	if wrong := differences(t, decode(t, spec, soft), data); wrong > 0 {
		t.Errorf("with infinities that contradict, %d bits are wrong", wrong)
	}
}

func TestRightSignsOfAnySizeGiveTheData(t *testing.T) {
	spec := specs[0]
	data, soft := spec.send(5000, 6)
	for i, bit := range spec.encode(data) {
		soft[i] = float32(math.Ldexp(1-2*float64(bit), i*37%101-50))
	}
	if wrong := differences(t, decode(t, spec, soft), data); wrong > 0 {
		t.Errorf("%d bits are wrong", wrong)
	}
}

// hard returns soft bits so noisy that any difference in the arithmetic shows, and what they decode to.
func (s Spec) hard(t *testing.T, count int) (soft []float32, want []uint8) {
	data, soft := s.send(count, -3)
	spoil(soft[:len(soft)/2], s.encode(data))
	return soft, decoding{spec: s}.run(t, soft, onHost, 0)
}

func TestLevelsAndChunksAgree(t *testing.T) {
	for _, spec := range specs {
		soft, want := spec.hard(t, 9001)
		for level := range simd.Best() + 1 {
			for cut, chunk := range []int{0, 3000, 401} {
				got := decoding{spec: spec, level: level}.run(t, soft, scheduler.Options{Device: "cpu", Chunk: chunk}, uint64(cut))
				if err := flowtest.Compare(got, want, 0); err != nil {
					t.Errorf("%v, %v, in chunks of %d: %v", spec, level, chunk, err)
				}
			}
		}
	}
}

var (
	gpu   = kernel.Limits{Units: 132, Group: 1024, Local: 48 << 10, Scratch: 256 << 20}
	small = kernel.Limits{Units: 2, Group: 8, Local: 500, Scratch: 1000} // each group takes several turns
)

func agreesOnDevice(t *testing.T, spec Spec, within kernel.Limits, count int) {
	soft, want := spec.hard(t, count)
	for cut, chunk := range []int{0, count} {
		options := scheduler.Options{Device: flowtest.Device(t), Chunk: chunk}
		if err := flowtest.Compare(decoding{spec: spec, within: within}.run(t, soft, options, uint64(cut)), want, 0); err != nil {
			t.Errorf("%v in chunks of %d: %v", spec, chunk, err)
		}
	}
}

func TestDeviceAgrees(t *testing.T) {
	agreesOnDevice(t, Spec{Polynomials: []int{0o7, 0o5}, Invert: []bool{false, true}, Puncture: []int{1, 1, 1, 0}, Mode: Streaming}, small, 3001)
	if oclgrind.Active() {
		agreesOnDevice(t, specs[0], gpu, 401)
		agreesOnDevice(t, specs[5], small, 3003)
		agreesOnDevice(t, specs[4], kernel.Limits{Units: 1, Group: 8, Local: 4000}, 3*185) // work-items share a segment
	}
}

func TestCleanUnderOclgrind(t *testing.T) { oclgrind.Rerun(t, "^TestDeviceAgrees") }

// A CPU's compiler takes many seconds over each of these.
func TestEveryLayoutOnADevice(t *testing.T) {
	for _, spec := range specs {
		t.Run(fmt.Sprint(spec), func(t *testing.T) { agreesOnDevice(t, spec, gpu, 26_001) })
	}
}

func BenchmarkViterbi(b *testing.B) {
	for _, spec := range []Spec{specs[0], specs[1], specs[4], specs[8]} {
		data, soft := spec.send(1<<20, 4)
		for level := range simd.Best() + 1 {
			b.Run(fmt.Sprint(spec, level), func(b *testing.B) {
				c, _ := New(spec)
				d, _ := NewDecoder(c)
				d.host.prepare(d, level)
				d.host.call = call{job: job{count: int32(len(data))}, dst: slices.Clone(data), src: soft, steps: 1}
				if spec.Mode == Streaming {
					d.host.call.job = d.streamJob(1<<20, len(soft)-d.history())
				}
				b.SetBytes(int64(len(data))) // a byte is a bit
				for b.Loop() {
					d.decodePart(0, 0, 1)
				}
			})
		}
	}
}
