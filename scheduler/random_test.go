package scheduler_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

var topologies = flag.Int("topologies", 300, "how many random topologies to run")

// result is a block's output by plain sequential evaluation.
type result struct {
	name     string
	items    []uint32
	labels   []flow.Label // nil once they are too involved to predict
	num, den int          // its rate, relative to the sources'
}

// drawing is a random graph in the making.
type drawing struct {
	*rand.Rand
	flow.Graph
	device  string
	results []result
	read    map[string]bool
}

func (d *drawing) among(values ...int) int { return values[d.IntN(len(values))] }

func (d *drawing) add(block flow.Block, out result, placeable bool, inputs ...result) {
	out.name = fmt.Sprint("b", len(d.results))
	node := d.Add(out.name, block)
	if node.Device = "cpu"; !placeable {
		node.Device = ""
	} else if d.device != "" && d.IntN(4) > 0 {
		node.Device = d.device
	}
	for i, in := range inputs {
		port := out.name
		if len(inputs) > 1 {
			port += fmt.Sprint(".in", i)
		}
		d.Chain(in.name, port)
		d.read[in.name] = true
	}
	d.results = append(d.results, out)
}

func (d *drawing) addSource(length int) {
	s := &source{Items: flowtest.Noise[uint32](length, d.Uint64()), Seed: d.Uint64N(3), Labels: []flow.Label{}}
	for at := d.IntN(50); at < length; at += 1 + d.IntN(1+length/10) {
		s.Labels = append(s.Labels, flow.Label{Index: uint64(at), Key: "mark", Value: at})
	}
	d.add(s, result{items: s.Items, labels: s.Labels, num: 1, den: 1}, false)
}

func (d *drawing) addBlock() {
	in := d.results[max(d.IntN(len(d.results)), d.IntN(len(d.results)))]
	out := result{num: in.num, den: in.den}
	switch d.IntN(8) {
	case 0, 1:
		a, b := 1+2*d.Uint32(), d.Uint32()
		out.items, out.labels = affineOf(a, b, in.items), in.labels
		d.add(newAffine(a, b), out, true, in)
	case 2:
		w := &window{Lead: d.among(0, 0, 1, 700), Skip: d.among(0, 0, 3, 900), Cost: float64(d.IntN(2))}
		w.Stop = w.Skip + d.among(1<<30, 1<<30, len(in.items)/2)
		out.items = w.reference(in.items)
		d.add(w, out, false, in)
	case 3:
		out.items = in.items
		d.add(&hoard{Lot: d.among(1, 10, 1500)}, out, false, in)
	default:
		d.addStir(in)
	}
}

func (d *drawing) addStir(first result) {
	inputs, streams := []result{first}, [][]uint32{first.items}
	for _, i := range d.Perm(len(d.results)) {
		if r := d.results[i]; r.num*first.den == first.num*r.den && len(inputs) < 3 && d.IntN(3) == 0 {
			inputs, streams = append(inputs, r), append(streams, r.items)
		}
	}
	consume := d.among(1, 1, 2, 5, 64, 1000)
	produce := d.among(consume, consume, 1, min(3*consume, 1000))
	if first.num > 4*first.den {
		produce = 1
	}
	b := newStir(len(inputs), consume, produce, d.among(0, 0, 1, 7, 300, 2500))
	b.Pad, b.Cost, b.Fold = d.IntN(2) == 0, float64(d.among(0, 1, 50)), len(inputs) == 1 && d.IntN(2) == 0
	out := result{items: b.reference(streams...), num: first.num * produce, den: first.den * consume}
	if len(inputs) == 1 && first.labels != nil && (b.Pad || len(first.items)%consume == 0) {
		out.labels = []flow.Label{}
		for _, l := range first.labels {
			l.Index = l.Index * uint64(produce) / uint64(consume)
			out.labels = append(out.labels, l)
		}
	}
	d.add(b, out, true, inputs...)
}

// Fan-out, diamonds, rate changes, history, gates and labels, on the host and
// the device, fused or not and in both transfer modes, give what evaluating
// one whole stream after another gives.
func TestRandomTopologies(t *testing.T) {
	device := flowtest.Device(t)
	leaks.Check(t)
	for seed := range uint64(*topologies) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), read: map[string]bool{}}
			options := scheduler.Options{Logger: quiet, NoFuse: d.IntN(3) == 0, Transfer: []string{"staged", "mapped"}[d.IntN(2)]}
			length := d.among(0, 1, 4099, 4099, 6000, 20000, 150000)
			options.Chunk = d.among(0, 1+length/5000, 1+length/300, 1+length/20)
			if seed%2 == 1 {
				d.device, options.Chunk = device, d.among(0, 1+length/100, 1+length/10)
			}
			if seed%8 == 1 && options.Chunk != 1+length/100 {
				defer delayCommands(t, seed)()
			}
			for range d.among(1, 1, 2) {
				d.addSource(length + d.among(0, 0, 17))
			}
			for range 1 + d.IntN(9) {
				d.addBlock()
			}
			sinks := map[int]*sink{}
			for i, r := range d.results {
				if !d.read[r.name] || d.IntN(4) == 0 {
					sinks[i] = &sink{}
					d.Add("out_"+r.name, sinks[i])
					d.Chain(r.name, "out_"+r.name)
				}
			}
			run(t, &d.Graph, options)
			for i, s := range sinks {
				want := d.results[i]
				same(t, want.name, s.Items, want.items)
				if want.labels != nil && !slices.Equal(s.Labels, want.labels) {
					t.Errorf("%s: labels are %v, want %v", want.name, s.Labels, want.labels)
				}
				if !slices.IsSortedFunc(s.Labels, func(a, b flow.Label) int { return cmp.Compare(a.Index, b.Index) }) {
					t.Errorf("%s: labels are out of order: %v", want.name, s.Labels)
				}
			}
			if t.Failed() {
				t.Logf("%+v", options)
				for _, n := range d.Nodes {
					t.Logf("%s on %q: %T", n.Name, n.Device, n.Block)
				}
				t.Log(d.Edges)
			}
		})
	}
}
