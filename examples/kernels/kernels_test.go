package kernels_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/internal/testing/programtest"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

type vars = map[string]string

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name string, set vars) *flow.Graph {
	t.Helper()
	g, err := topologies.Load(name+".yaml", topologies.Options{Registry: blocks.Registry(), Vars: set})
	must(t, err)
	return g
}

func options(t *testing.T) scheduler.Options {
	return scheduler.Options{Device: flowtest.Device(t), Logger: slog.New(slog.DiscardHandler)}
}

func device(t *testing.T) dma.Description {
	list, _ := dma.List()
	d := list[slices.IndexFunc(list, func(d dma.Description) bool { return d.ID == flowtest.Device(t) })]
	t.Log("on", d.Name)
	return d
}

// example is a topology with what its kernel must make of its input.
type example[O flow.Element] struct {
	name      string
	set       vars
	tolerance float64
	long      bool // it is also given more items than a device takes in one launch
	want      func(in []float32) []O
}

// check runs the example in small chunks, and then in one.
func (e example[O]) check(t *testing.T) {
	leaks.Check(t)
	most := 9600
	if e.long {
		most = 1_200_000
	}
	for _, c := range []struct {
		items, chunk int
		transfer     string
	}{{960, 37, "mapped"}, {most, 1 << 21, "staged"}} {
		set, o := vars{"items": fmt.Sprint(c.items)}, options(t)
		for name, value := range e.set {
			set[name] = value
		}
		g, in, out := load(t, e.name, set), &flowtest.Sink[float32]{}, &flowtest.Sink[O]{}
		g.Replace("out", out)
		g.Add("given", in)
		g.Chain("in", "given")
		o.Chunk, o.Transfer = c.chunk, c.transfer
		_, err := scheduler.Run(t.Context(), g, o)
		must(t, err)
		if err := flowtest.Compare(out.Items, e.want(in.Items), e.tolerance); err != nil || len(in.Items) != c.items || len(out.Items) == 0 {
			t.Errorf("%d items in chunks of %d, %s: %v", len(in.Items), c.chunk, c.transfer, err)
		}
	}
}

// each joins what f makes of each step of n items.
func each[O any](n int, f func(step []float32) []O) func([]float32) []O {
	return func(in []float32) (out []O) {
		for step := range slices.Chunk(in, n) {
			out = append(out, f(step)...)
		}
		return out
	}
}

func at(in []float32, i int) float32 {
	if i < 0 {
		return 0
	}
	return in[i]
}

func indexed(f func(in []float32, i int) float32) func([]float32) []float32 {
	return func(in []float32) (out []float32) {
		for i := range in {
			out = append(out, f(in, i))
		}
		return out
	}
}

func refused(t *testing.T, name string, set vars, wants ...string) {
	t.Helper()
	err := scheduler.Check(load(t, name, set), options(t))
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	t.Log("refused:", err)
}

func TestEveryExampleHasATest(t *testing.T) {
	names, _ := filepath.Glob("*.yaml")
	tests, err := os.ReadFile("kernels_test.go")
	must(t, err)
	for _, name := range names {
		if !bytes.Contains(tests, fmt.Appendf(nil, "%q", strings.TrimSuffix(name, ".yaml"))) {
			t.Errorf("no test runs %s", name)
		}
	}
}

func TestTypes(t *testing.T) {
	example[float32]{name: "types", tolerance: 1e-6, want: each(1, func(in []float32) []float32 {
		x := float64(in[0])
		y := 1 + x/2 + x*x/4
		return []float32{float32(y - 2), float32(2*y - 2), float32(3*y - 2)}
	})}.check(t)
}

func TestHalf(t *testing.T) {
	example[uint16]{name: "half", want: each(1, func(in []float32) []uint16 {
		const gain = 0.0999755859375 // the half nearest to 0.1
		return []uint16{float16.Fromfloat32(in[0] * gain).Bits()}
	})}.check(t)
}

func TestStructs(t *testing.T) {
	example[uint8]{name: "structs", want: each(1, func(in []float32) []uint8 {
		value, rest := max(-0.5, min(0.5, in[0])), uint32(7)
		if value != in[0] {
			rest |= 1 << 16
		}
		return flow.Cast[uint8]([]uint32{math.Float32bits(value), rest})
	})}.check(t)
}

var largest = each(64, func(in []float32) []float32 { return []float32{slices.Max(in)} })

func TestBarriers(t *testing.T) { example[float32]{name: "barriers", want: largest}.check(t) }

func TestSubGroups(t *testing.T) {
	if d := device(t); d.MaxSubGroups == 0 {
		refused(t, "subgroups", nil, "subgroups.cl:1:", "needs sub-groups", "sub_group_reduce_max", d.Name)
		return
	}
	example[float32]{name: "subgroups", want: largest}.check(t)
}

func TestAtomics(t *testing.T) {
	example[uint32]{name: "atomics", want: each(64, func(in []float32) []uint32 {
		bins := make([]uint32, 4)
		for _, x := range in {
			bins[max(0, min(3, int(math.Floor(2*float64(x)))+2))]++
		}
		return bins
	})}.check(t)
}

func TestAsync(t *testing.T) {
	example[float32]{name: "async", want: indexed(func(in []float32, i int) float32 { return in[i^15] })}.check(t)
}

func TestRange2D(t *testing.T) {
	example[float32]{name: "range2d", long: true, want: indexed(func(in []float32, i int) float32 { return in[i] - at(in, i-8) })}.check(t)
}

func TestRange3D(t *testing.T) {
	example[float32]{name: "range3d", long: true, want: indexed(func(in []float32, i int) float32 { return in[i-i%12+i%3*4+i%12/3] })}.check(t)
}

func TestBlur(t *testing.T) {
	weights := [3][3]float64{{0.05, 0.1, 0.05}, {0.1, 0.3, 0.1}, {0.05, 0.2, 0.05}}
	example[float32]{name: "blur", long: true, tolerance: 1e-6, want: indexed(func(in []float32, i int) float32 {
		sum := 0.0
		for y, row := range weights {
			for x, weight := range row {
				sum += weight * float64(at(in, (i/16+y-2)*16+max(0, min(15, i%16+x-1))))
			}
		}
		return float32(sum)
	})}.check(t)
}

func TestLookup(t *testing.T) {
	// OpenCL leaves the precision of a linear filter open, and a GPU's has 8 bits.
	example[complex64]{name: "lookup", tolerance: 1.0 / 256, want: each(1, func(in []float32) []complex64 {
		t := max(0, min(1, float64(in[0])/2+0.5))
		n, part := math.Modf(4 * t)
		return []complex64{complex64(complex(n*n+part*(2*n+1), t+2*0.25+4*(1-t)))}
	})}.check(t)
}

func TestTask(t *testing.T) {
	example[float32]{name: "task", tolerance: 1e-6, want: func(in []float32) (out []float32) {
		y := 0.0
		for _, x := range in {
			y += (float64(x) - y) / 4
			out = append(out, float32(y))
		}
		return out
	}}.check(t)
}

func TestStages(t *testing.T) {
	example[float32]{name: "stages", tolerance: 1e-6, want: each(16, func(in []float32) (out []float32) {
		sum := 0.0
		for _, x := range in {
			sum += float64(x)
		}
		for _, x := range in {
			out = append(out, float32(float64(x)-sum/16))
		}
		return out
	})}.check(t)
}

func TestHits(t *testing.T) {
	example[uint64]{name: "hits", long: true, want: func(in []float32) (out []uint64) {
		for i, x := range in {
			if at(in, i-1) <= 0.9 && x > 0.9 {
				out = append(out, uint64(i))
			}
		}
		return out
	}}.check(t)
}

var halved = indexed(func(in []float32, i int) float32 { return in[i] / 2 })

func TestSPIRV(t *testing.T) {
	if d := device(t); len(d.IL) == 0 {
		refused(t, "binary", nil, "binary.yaml:", "is SPIR-V", d.Name)
		return
	}
	example[float32]{name: "binary", want: halved}.check(t)
}

func TestSavedBinary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scale.bin")
	t.Run("save", func(t *testing.T) {
		d := programtest.Open(t)
		source, err := os.ReadFile("binary.cl")
		must(t, err)
		p, err := d.Context.NewProgram(string(source))
		must(t, err)
		must(t, p.Build(d.Handle, ""))
		binary, err := p.Binary(d.Handle)
		must(t, err)
		must(t, p.Release())
		must(t, os.WriteFile(path, binary, 0o600))
	})
	example[float32]{name: "binary", set: vars{"binary": path}, want: halved}.check(t)
	refused(t, "binary", vars{"binary": "binary.yaml"}, "does not load on", "only the device and driver that made it")
}

// A driver prints to descriptor 1, so the run is in a process of its own, whose
// os.Stdout is another.
func TestPrintf(t *testing.T) {
	const variable = "FLOWRUN_TEST_SAMPLES"
	if path := os.Getenv(variable); path != "" {
		refused(t, "printf", vars{"output": "-"}, "prints to standard output", `"out"`)
		samples, err := os.Create(path)
		must(t, err)
		defer func(usual *os.File) { os.Stdout = usual }(os.Stdout)
		os.Stdout = samples
		_, err = scheduler.Run(t.Context(), load(t, "printf", vars{"output": "-"}), options(t))
		must(t, err)
		return
	}
	self, err := os.Executable()
	must(t, err)
	path, child := filepath.Join(t.TempDir(), "samples"), exec.CommandContext(t.Context(), self, "-test.run=^TestPrintf$")
	child.Env = append(os.Environ(), variable+"="+path)
	printed, err := child.CombinedOutput()
	samples, _ := os.ReadFile(path)
	lines := strings.Fields(string(samples))
	if err != nil || len(lines) != 8 || strings.Count(string(printed), "item ") != 2 {
		t.Fatalf("%v: it printed\n%s\nand wrote\n%s", err, printed, samples)
	}
	for _, i := range []int{0, 4} {
		var x float32
		_, err := fmt.Sscan(lines[i], &x)
		must(t, err)
		if want := fmt.Sprintf("item %d is %f", i, x); !strings.Contains(string(printed), want[:len(want)-2]) {
			t.Errorf("it printed %q, without %q", printed, want)
		}
	}
}
