package fuse

import (
	"errors"
	"fmt"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/folding"
	"github.com/flowrun/flowrun/internal/testing/oclgrind"
	"github.com/flowrun/flowrun/internal/testing/programtest"
	"github.com/flowrun/flowrun/kernel/program"
)

func TestCleanUnderOclgrind(t *testing.T) { oclgrind.Rerun(t, "^TestChain|^TestEnds") }

func stage(name, code string, args map[string]any, out flow.Type, in ...flow.Type) folding.Inline {
	return folding.Inline{Name: name, Formula: flow.Formula{Code: code, Args: args}, In: in, Out: out}
}

func upload[T flow.Element](d *programtest.Device, items []T, offset int) dma.View {
	return d.Upload(flow.Cast[byte](items), offset*flow.TypeOf[T]().Size())
}

func ramp[T uint8 | float32](n int) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = T(i % 251)
	}
	return items
}

// Both layouts run on every device, so that the GPU's is tested without one.
func TestChain(t *testing.T) {
	d := programtest.Open(t)
	const frame, first = 3, 1 << 33
	vector := func(t flow.Type) flow.Type { return t.Vector(frame) }
	chain := []folding.Inline{
		stage("join", "float t = x1 * k; y = (float2)(x.x + t, x.y);", map[string]any{"k": float32(2)}, vector(flow.CF32), vector(flow.CU8), vector(flow.F32)),
		stage("turn", "float2 t = k[n % 5]; y = cmul(conj(x), t); // a last comment", map[string]any{"k": []complex64{1, 1i, -1, -1i, 2}}, vector(flow.CF32), vector(flow.CF32)),
	}
	chain[1].Skew = -7
	for _, serial := range []bool{true, false} {
		l, err := build(d.Device, chain, serial)
		d.Must(err)
		for _, c := range []struct{ steps, a, b, out int }{{1, 0, 0, 0}, {1500, 0, 0, 0}, {1500, 2, 4, 6}, {1500, 3, 0, 0}, {1024, 0, 0, 1}} {
			n := c.steps * frame
			a, b := flow.Cast[[2]uint8](ramp[uint8](2*n)), ramp[float32](n)
			out := upload(d, make([]complex64, n+1), c.out)
			d.Must(l.Launch(&flow.Launch{
				Queue: d.Queue, Steps: c.steps, First: first,
				In: []dma.View{upload(d, a, c.a), upload(d, b, c.b)}, Out: []dma.View{out.Slice(0, 8*n)},
			}))
			want := make([]complex64, n+1)
			for i := range n {
				turn := []complex64{1, 1i, -1, -1i, 2}[((first-7)*frame+uint64(i))%5]
				want[i] = complex(float32(a[i][0])+2*b[i], -float32(a[i][1])) * turn
			}
			if !slices.Equal(flow.Cast[complex64](d.Download(out)), want) {
				t.Errorf("serial %v, %+v: wrong output", serial, c)
			}
		}
		l.Release()
	}
}

func apply[I, O flow.Element](d *programtest.Device, chain []folding.Inline, serial bool, in []I) []O {
	l, err := build(d.Device, chain, serial)
	d.Must(err)
	defer l.Release()
	out := upload(d, make([]O, len(in)), 0)
	d.Must(l.Launch(&flow.Launch{Queue: d.Queue, Steps: len(in), In: []dma.View{upload(d, in, 0)}, Out: []dma.View{out}}))
	return flow.Cast[O](d.Download(out))
}

func TestChainOfBytesInWidePacks(t *testing.T) {
	in := ramp[uint8](4099)
	for i, y := range apply[uint8, uint8](programtest.Open(t), []folding.Inline{stage("a", "y = x ^ n;", nil, flow.U8, flow.U8)}, false, in) {
		if y != in[i]^uint8(i) {
			t.Fatalf("element %d is %d", i, y)
		}
	}
}

func TestHelpersInDouble(t *testing.T) {
	d := programtest.Open(t)
	in := []complex128{3 + 4i, -1 - 2i, cmplx.Rect(0, 3)}
	code := "y = cdiv(x, k) + cabs(x) * cexpi(0.5) + (double2)(carg(x), 0);"
	got := apply[complex128, complex128](d, []folding.Inline{stage("a", code, map[string]any{"k": 2 - 1i}, flow.CF64, flow.CF64)}, d.IsCPU(), in)
	for i, x := range in {
		want := x/(2-1i) + cmplx.Rect(cmplx.Abs(x), 0.5)
		if x != 0 {
			want += complex(cmplx.Phase(x), 0)
		}
		if !(cmplx.Abs(got[i]-want) < 1e-14) {
			t.Errorf("%v gives %v, want %v", x, got[i], want)
		}
	}
}

func TestLongChainAndNewValuesNeedNoCompile(t *testing.T) {
	d := programtest.Open(t)
	for scale := range int64(2) {
		var chain []folding.Inline
		for i := range int64(150) {
			chain = append(chain, stage(fmt.Sprint(i), "y = x + a + b;", map[string]any{"a": int8(1), "b": i * scale}, flow.I64, flow.I64))
		}
		watch := clhook.Watch("clBuildProgram")
		got := apply[int64, int64](d, chain, true, []int64{5})
		if watch.Stop(); got[0] != 155+scale*149*75 || watch.Seen() != int(1-scale) {
			t.Errorf("scale %d: got %d after %d builds", scale, got, watch.Seen())
		}
	}
}

func TestFaultNamesTheStage(t *testing.T) {
	d := programtest.Open(t)
	d.Extensions = nil
	good := stage("good", "y = x;", nil, flow.F32, flow.F32)
	for want, bad := range map[string]folding.Inline{
		"nonsense":    stage("bad", "y = nonsense;", nil, flow.F32, flow.F32),
		"cl_khr_fp64": stage("bad", "y = x;", nil, flow.F64, flow.F32),
		"a Go int":    stage("bad", "y = x * k;", map[string]any{"k": 2}, flow.F32, flow.F32),
		"be named":    stage("bad", "y = x;", map[string]any{"k) {": float32(2)}, flow.F32, flow.F32),
	} {
		var fault *flow.Error
		if _, err := Build(d.Device, []folding.Inline{good, bad}); !errors.As(err, &fault) || fault.Block != "bad" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault of bad with %q", err, want)
		}
	}
}

const pairs = `
FLOW_IN pair(FLOW_PARAMS, size_t i) { return FLOW_LOAD(i) + FLOW_LOAD(i + 3); }
kernel void pairs(FLOW_PARAMS, float gain) {
  size_t i = get_global_id(0);
  FLOW_STORE(i, gain * pair(FLOW_ARGS, 2 * i + 1));
}`

func TestEnds(t *testing.T) {
	d := programtest.Open(t)
	const history, consume, steps = 3, 2, 5
	for _, folded := range []bool{false, true} {
		target := &flow.Target{Device: d.Device}
		if folded {
			target = folding.With(*target, folding.Neighbours{
				Before: []folding.Inline{stage("before", "y = x + k + n;", map[string]any{"k": float32(100)}, flow.F32, flow.U8)},
				After:  []folding.Inline{stage("after", "y = x + k[n % 2];", map[string]any{"k": []float32{0, 5000}}, flow.I64, flow.F32)},
			})
		}
		ends, err := NewEnds(target, flow.F32, flow.F32, history, consume)
		d.Must(err)
		k, err := ends.Kernel(pairs, "", "pairs")
		d.Must(err)
		for _, c := range []struct{ first, padding int }{{0, 0}, {2, 0}, {2, 1}, {10, 1}} {
			window := ramp[float32](history + consume*steps)
			in, out := upload(d, window, 3), upload(d, make([]float32, steps), 1)
			if folded {
				in, out = upload(d, ramp[uint8](len(window)), 3), upload(d, make([]int64, steps), 1)
				for i := range window {
					if window[i] += float32(100 + c.first + i - history); c.first+i < history || i >= len(window)-c.padding {
						window[i] = 0
					}
				}
			}
			args := ends.Bind(k, &flow.Launch{
				In: []dma.View{in}, Out: []dma.View{out}, Steps: steps, Padding: c.padding, First: uint64(c.first), FirstOut: uint64(c.first / consume),
			})
			program.Value(&args, float32(2))
			d.Must(errors.Join(args.Err(), k.Run(d.Queue, steps)))
			bytes := d.Download(out)
			for i := range steps {
				got, want := flow.Cast[float32](bytes)[i], 2*(window[2*i+1]+window[2*i+4])
				if folded {
					got, want = float32(flow.Cast[int64](bytes)[i]), want+float32((c.first/consume+i)%2*5000)
				}
				if got != want {
					t.Errorf("folded %v, %+v: output %d is %v, want %v", folded, c, i, got, want)
				}
			}
		}
		k.Release()
		ends.Release()
	}
}

// BenchmarkChain runs multiplies on data that is on the device, beside a copy.
func BenchmarkChain(b *testing.B) {
	d := programtest.Open(b)
	b.Log(d.Name)
	n := 1 << 25
	if d.IsCPU() {
		n = 1 << 18
	}
	in, out := upload(d, make([]complex64, n+1), 0), upload(d, make([]complex64, n+1), 0)
	measure := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			d.Must(errors.Join(work(), d.Queue.Finish()))
			b.SetBytes(int64(16 * n))
			b.ResetTimer()
			for range b.N {
				d.Must(work())
			}
			d.Must(d.Queue.Finish())
		})
	}
	measure("copy", func() error { return d.Queue.Copy(out.Slice(0, 8*n), in.Slice(0, 8*n)) })
	for name, multiply := range map[string]folding.Inline{
		"real":    stage("m", "y = x * k;", map[string]any{"k": float32(1)}, flow.CF32, flow.CF32),
		"complex": stage("m", "y = cmul(x, k);", map[string]any{"k": complex64(1i)}, flow.CF32, flow.CF32),
	} {
		l, err := Build(d.Device, slices.Repeat([]folding.Inline{multiply}, 8))
		d.Must(err)
		for offset := range 2 {
			launch := &flow.Launch{Queue: d.Queue, Steps: n, In: []dma.View{in.Slice(8*offset, 8*n)}, Out: []dma.View{out.Slice(0, 8*n)}}
			measure(fmt.Sprintf("8 %s/offset=%d", name, offset), func() error { return l.Launch(launch) })
		}
		l.Release()
	}
}
