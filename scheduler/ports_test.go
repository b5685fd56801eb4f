package scheduler_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/scheduler"
)

// weigh takes four samples and one weight a step, and the weight before that.
// It gives the weighted samples, and the step's change of weight.
type weigh struct {
	Samples, Weights flow.In[uint32]
	Out, Change      flow.Out[uint32]
}

func (*weigh) Setup(s *flow.Setup) error {
	s.Consumes, s.Histories, s.Produces = []int{4, 1}, []int{0, 1}, []int{4, 1}
	return nil
}

func (b *weigh) Work(*flow.Env) error {
	w := b.Weights.Items()
	for i, x := range b.Samples.Items() {
		b.Out.Items()[i], b.Change.Items()[i/4] = x*w[i/4+1], w[i/4+1]-w[i/4]
	}
	return nil
}

func (*weigh) OnDevice() kernel.Stage {
	return kernel.Kernel{Name: "weigh", Source: `kernel void weigh(FLOW_PARAMS) {
		const size_t i = get_global_id(0), step = i / 4;
		FLOW_STORE(i, FLOW_LOAD(i) * FLOW_LOAD1(step + 1));
		if (i % 4 == 0) FLOW_STORE1(step, FLOW_LOAD1(step + 1) - FLOW_LOAD1(step));
	}`}
}

func weighed(samples, weights []uint32) (out, change []uint32) {
	var before uint32
	for step, w := range weights {
		for _, x := range samples[4*step:][:4] {
			out = append(out, x*w)
		}
		change, before = append(change, w-before), w
	}
	return out, change
}

func TestPortsHaveRatesOfTheirOwn(t *testing.T) {
	samples, weights := flowtest.Noise[uint32](4000, 1), flowtest.Noise[uint32](1000, 2)
	out, change := weighed(samples, weights)
	flowtest.Check(t, flowtest.Case[uint32, uint32]{
		New: func() flow.Block { return &weigh{} }, In: [][]uint32{samples, weights}, Want: [][]uint32{out, change},
	})
}

func TestSlowWeightsMayComeFromTheSamples(t *testing.T) {
	everywhere(t, func(t *testing.T, options scheduler.Options) {
		in := &source{Items: flowtest.Noise[uint32](40_000, 1), Rate: 8000, Seed: 3, Labels: labelList{labelAt(402, "mark", 1)}}
		slow, out, change := newStir(1, 4, 1, 0), &sink{}, &sink{}
		slow.Pad = true
		g := line(in, slow)
		g.Add("weigh", &weigh{})
		g.Add("out", out)
		g.Add("change", change)
		g.Chain("a", "weigh.samples")
		g.Chain("b", "weigh.weights")
		g.Chain("weigh.out", "out")
		g.Chain("weigh.change", "change")
		options.Chunk = 333
		run(t, g, options)
		wantOut, wantChange := weighed(in.Items, slow.reference(in.Items))
		same(t, "out", out.Items, wantOut)
		same(t, "change", change.Items, wantChange)
		if out.Stream.Rate != 8000 || change.Stream.Rate != 2000 || change.Stream.Length != 10_000 {
			t.Errorf("the outputs are %+v and %+v", out.Stream, change.Stream)
		}
		wantLabels(t, change.Labels, labelList{labelAt(100, "mark", 1), labelAt(100, "mark", 1)})
	})
}

func TestPortsWhoseRatesDoNotFitAreRefused(t *testing.T) {
	g := line(&source{Rate: 8000})
	g.Add("b", &source{Rate: 8000})
	g.Add("weigh", &weigh{})
	g.Add("out", &sink{})
	g.Chain("a", "weigh.samples")
	g.Chain("b", "weigh.weights")
	g.Chain("weigh.out", "out")
	if _, err := scheduler.Explain(g, scheduler.Options{Device: "cpu"}); err == nil || !strings.Contains(err.Error(), "rate: 2000") {
		t.Errorf("got %v", err)
	}
}

// odds passes the odd items, times the value of the latest gain label. It sends
// how many each launch found, and labels the output where the gain changed.
type odds struct {
	In    flow.In[uint32]
	Out   flow.Out[uint32]
	Found flow.MessageOut
	gain  uint32
}

func (*odds) Setup(s *flow.Setup) error {
	s.Variable = true
	return nil
}

func (*odds) Work(*flow.Env) error { panic("it was asked to run on a device") }

func (b *odds) OnDevice() kernel.Stage {
	send := func(bytes []byte) error {
		b.Found.Send(flow.Cast[uint32](bytes)[0])
		return nil
	}
	return kernel.Kernel{
		Name: "odds", Group: 1, Groups: func(int) int { return 1 },
		Source: `kernel void odds(FLOW_PARAMS) {
			for (uint i = 0; i < FLOW_STEPS; i++) if (FLOW_LOAD(i) % 2) FLOW_STORE((*FLOW_COUNT)++, gain * FLOW_LOAD(i));
			*found += *FLOW_COUNT;
		}`,
		Args: kernel.Args{"gain": &b.gain, "found": kernel.Result{Type: flow.U32, Len: 1, Read: send}},
		Prepare: func(*flow.Launch) error {
			for _, l := range b.In.Labels() {
				b.gain = l.Value.(uint32)
				b.Out.Label(0, "seen", l.Index)
			}
			return nil
		},
	}
}

type total struct {
	In  flow.MessageIn
	sum uint32
}

func (b *total) Work(*flow.Env) error {
	for m, ok := b.In.Next(); ok; m, ok = b.In.Next() {
		b.sum += m.(uint32)
	}
	return nil
}

func TestALaunchHasLabelsMessagesAndACount(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		labels := labelList{labelAt(0, "gain", uint32(2)), labelAt(700, "gain", uint32(5))}
		out, found := &sink{}, &total{}
		g := line(&source{Items: ramp(1000), Labels: labels, Seed: 1}, &odds{}, out)
		g.Add("found", found)
		g.Chain("b.found", "found")
		options.Chunk = 256
		run(t, g, options)
		var want []uint32
		for x := uint32(1); x < 1000; x += 2 {
			want = append(want, x*map[bool]uint32{true: 2, false: 5}[x < 700])
		}
		same(t, "output", out.Items, want)
		wanted := labelList{labels[0], labelAt(0, "seen", uint64(0)), labelAt(350, "gain", uint32(5)), labelAt(350, "seen", uint64(700))}
		if found.sum != 500 || !reflect.DeepEqual(out.Labels, wanted) {
			t.Errorf("it says it found %d, with the labels %v", found.sum, out.Labels)
		}
	})
}

func TestAChangeInsideAWideStepIsExact(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		in, wide, out := newMetered(flowtest.Noise[uint32](300, 1)), newStir(1, 1, 10, 0), watch(100)
		r := start(t, line(in, wide, newAffine(5, 1), out), options)
		if fused := r.Plan().Blocks[1].Fused; len(fused) != 2 {
			t.Fatalf("fused: %v", fused)
		}
		in.allow <- 10
		<-out.reached
		must(t, r.Set("c", "b", flow.At{Index: 1234, Value: 2}))
		in.allow <- 300
		must(t, r.Wait())
		y := wide.reference(in.Items)
		same(t, "output", out.Items, append(affineOf(5, 1, y[:1234]), affineOf(5, 2, y[1234:])...))
	})
}
