package app_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks"
	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

// Each output shows its input, its history, the state, and what it was run with.
const witness = `#include "version.h"
kernel void witness(global const uint *in, global uint4 *out, global uint *seen, global const uint *table, uint arg) {
	size_t i = get_global_id(0);
	out[i] = (uint4)(in[i + 3], in[i], atomic_inc(seen), VERSION << 28 | table[1] << 14 | arg);
}`

func write(t *testing.T, dir, name, text string) {
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func reread(t *testing.T, dir, text string) *flow.Graph {
	t.Helper()
	g, err := topologies.Parse(filepath.Join(dir, "t.yaml"), []byte(text), topologies.Options{Registry: blocks.Registry()})
	must(t, err)
	return g
}

func witnessed(t *testing.T, dir string, edit int, out flow.Block) *flow.Graph {
	write(t, dir, "version.h", fmt.Sprintf("#define VERSION %du", edit%2))
	extra := []string{"", "skip, items: 0", "copy"}[edit%3]
	text := fmt.Sprintf(`
blocks:
  in: {type: signal_source, wave: counter, format: u32}
  kernel: {type: opencl_kernel, source: witness.cl, history: 3, state: {seen: 1}, args: {table: [0, %d], arg: 0}}
  out: {type: null_sink}
`, edit)
	if extra == "" {
		text += "connect: in -> kernel -> out"
	} else {
		text += fmt.Sprintf("  extra%d: {type: %s}\nconnect: in -> extra%[1]d -> kernel -> out", edit, extra)
	}
	g := reread(t, dir, text)
	g.Replace("out", out)
	return g
}

func TestAThousandReloadsLoseNothing(t *testing.T) {
	const edits = 1000
	device := flowtest.Device(t)
	for _, transfer := range []string{"mapped", "staged"} {
		t.Run(transfer, func(t *testing.T) {
			leaks.Check(t)
			ctx, dir, out := patient(t), t.TempDir(), app.NewSink[uint32]()
			write(t, dir, "witness.cl", witness)
			r := start(ctx, t, witnessed(t, dir, 0, out), scheduler.Options{Device: device, Transfer: transfer, Chunk: 64})
			defer func() { r.Stop(); must(t, r.Wait()) }()
			var n, sum, table, arg uint32
			read := func() {
				c, err := out.Next(ctx)
				must(t, err)
				for y := range slices.Chunk(c.Items, 4) {
					nowTable, nowArg := y[3]>>14&0x3fff, y[3]&0x3fff
					if y[0] != n || y[1] != max(n, 3)-3 || y[3]>>28 != nowTable%2 || nowTable < table || nowArg < arg {
						t.Fatalf("item %d is %x, after table %d and argument %d", n, y, table, arg)
					}
					n, sum, table, arg = n+1, sum+y[2]-n, nowTable, nowArg
				}
			}
			for edit := 1; edit <= edits; edit++ {
				must(t, r.Reload(witnessed(t, dir, edit, out)))
				write(t, dir, "version.h", "#error half written")
				must(t, r.Set("kernel", "args.arg", edit))
				for read(); edit%4 == 0 && (table < uint32(edit) || arg < uint32(edit)); {
					read()
				}
			}
			r.Stop()
			must(t, r.Wait())
			for uint64(n) < r.Stats().Blocks["in"].ItemsOut {
				read()
			}
			if sum != 0 {
				t.Errorf("the state did not count each of the %d items once", n)
			}
		})
	}
}

func TestReloadChangesOnlyWhatWasEdited(t *testing.T) {
	leaks.Check(t)
	ctx, dir, out := patient(t), t.TempDir(), app.NewSink[float32]()
	write(t, dir, "a.f32", string(flow.Cast[byte]([]float32{5})))
	write(t, dir, "b.f32", string(flow.Cast[byte]([]float32{7})))
	graph := func(source, once string) *flow.Graph {
		g := reread(t, dir, fmt.Sprintf(`
blocks:
  in: {type: %s}
  gain: {type: multiply_const, value: 1}
  out: {type: null_sink}
  once: {type: file_source, path: %s}
  saved: {type: file_sink, path: saved.f32}
connect: [in -> gain -> out, once -> saved]`, source, once))
		g.Replace("out", out)
		return g
	}
	r := start(ctx, t, graph("signal_source, wave: constant, format: f32, amplitude: 1", "a.f32"), scheduler.Options{Device: "cpu", Chunk: 16})
	var values []float32
	until := func(want float32) {
		t.Helper()
		for len(values) == 0 || values[len(values)-1] != want {
			c, err := out.Next(ctx)
			must(t, err)
			values = slices.Compact(append(values, c.Items...))
		}
	}
	ended := func() {
		for !errors.Is(r.Set("saved", "path", ""), scheduler.ErrEnded) {
			must(t, ctx.Err())
		}
	}
	until(1)
	must(t, r.Set("gain", "value", 10))
	until(10)
	ended()
	for _, step := range []struct {
		source string
		want   float32
	}{
		{"signal_source, wave: constant, format: f32, amplitude: 2", 20},
		{"signal_source, wave: constant, format: f32, amplitude: 3, rate: 1k", 30},
		{"file_source, path: a.f32, repeat: true", 50},
		{"file_source, path: b.f32, repeat: true", 70},
	} {
		must(t, r.Reload(graph(step.source, "a.f32")))
		until(step.want)
	}
	if err := r.Reload(graph("file_source, path: absent.f32", "a.f32")); err == nil || !strings.Contains(err.Error(), "absent.f32") {
		t.Errorf("a missing file gave %v", err)
	}
	before := r.Stats().Blocks
	again := func() error { return r.Reload(graph("file_source, path: b.f32, repeat: true", "b.f32")) }
	if err := again(); err == nil || !strings.Contains(err.Error(), "would erase") {
		t.Errorf("starting the sink again on its recording gave %v", err)
	}
	must(t, os.Rename(filepath.Join(dir, "saved.f32"), filepath.Join(dir, "first.f32")))
	must(t, again())
	ended()
	r.Stop()
	must(t, r.Wait())
	saved, err := os.ReadFile(filepath.Join(dir, "saved.f32"))
	must(t, err)
	if !slices.Equal(values, []float32{1, 10, 20, 30, 50, 70}) || !slices.Equal(flow.Cast[float32](saved), []float32{7}) || before["saved"].ItemsIn != 1 {
		t.Errorf("got %v, and saved %v after %+v", values, saved, before["saved"])
	}
}

func TestInlineCodeIncludesFilesBesideItsTopology(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "k.h", "kernel void k(global uint *out) { out[get_global_id(0)] = 1; }")
	_, err := scheduler.Explain(reread(t, dir, `{blocks: {k: {type: opencl_kernel, code: '#include "k.h"'}, out: {type: null_sink}}, connect: k -> out}`), scheduler.Options{})
	must(t, err)
}

func TestSlotsProbesAndReloadsAtOnce(t *testing.T) {
	device := flowtest.Device(t)
	leaks.Check(t)
	ctx, control := patient(t), app.NewMessageSource()
	graph := func(edit int) *flow.Graph {
		g := load(t, fmt.Sprintf(`
blocks:
  in: {type: signal_source, wave: constant, rate: 1M}
  control: {type: message_strobe}
  steered: {type: multiply_const, value: 1}
  edited: {type: multiply_const, value: %d}
  filter: {type: fir, taps: [0.5, 0.5]}
  out: {type: null_sink}
connect: [in -> steered -> edited -> filter -> out, control -> steered.value]`, edit))
		g.Replace("control", control)
		return g
	}
	r := start(ctx, t, graph(1), scheduler.Options{Device: device, Chunk: 256})
	const edits = 100
	var others sync.WaitGroup
	finished := make(chan struct{})
	others.Go(func() {
		for i := 0; ; i++ {
			select {
			case <-finished:
				_ = control.Send(ctx, 3) // the level below shows whether it came
				return
			default:
				_ = control.Send(ctx, i%2+1)
				time.Sleep(100 * time.Microsecond)
			}
		}
	})
	for edit := 2; edit <= edits; edit++ {
		must(t, r.Reload(graph(edit)))
		if edit%25 == 0 {
			_, err := r.Probe(ctx, "edited", 10)
			must(t, err)
		}
	}
	close(finished)
	others.Wait()
	for level := complex64(0); level != 3*edits; {
		s, err := r.Probe(ctx, "filter", 1)
		must(t, err)
		level = flow.Cast[complex64](s.Bytes)[0]
	}
	r.Stop()
	must(t, r.Wait())
}
