//go:build linux

package main

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func TestWatch(t *testing.T) {
	const (
		topology = `blocks:
  in: {type: signal_source, wave: counter, format: u32}
  pace: {type: throttle, rate: 2k}
  mark: {type: parts/mark.yaml, a: 1}
  out: {type: file_sink, path: out.u32}
connect: in -> pace -> mark -> out
`
		composite = `vars: {a: 0}
ports: {inputs: {in: k}, outputs: {out: k}}
blocks: {k: {type: opencl_kernel, source: mark.cl, args: {a: "${a}"}}}
`
		kernel = `#include "b.h"
kernel void mark(global const uint *in, global uint *out, uint a) { out[get_global_id(0)] = in[get_global_id(0)] << 8 | (a + B); }
`
	)
	f := newFolder(t, "t.yaml", topology, "parts/mark.yaml", composite, "parts/mark.cl", kernel, "parts/b.h", "#define B 0")
	p := f.command("t.yaml", "--watch")
	p.Stderr = nil
	pipe, err := p.StderrPipe()
	f.must(err)
	f.must(p.Start())
	log := bufio.NewScanner(pipe)
	says := func(part string) {
		t.Helper()
		for log.Scan() {
			if t.Log(log.Text()); strings.Contains(log.Text(), part) {
				return
			}
		}
		t.Fatalf("it never said %q", part)
	}
	items := func() []uint32 { return flow.Cast[uint32]([]byte(f.read("out.u32"))) }
	gives := func(mark uint32) {
		t.Helper()
		for start := time.Now(); !slices.ContainsFunc(items(), func(y uint32) bool { return y&0xff == mark }); time.Sleep(5 * time.Millisecond) {
			if time.Since(start) > patience {
				t.Fatalf("no item has the mark %d", mark)
			}
		}
	}
	save := func(name, text string) { f.must(os.WriteFile(f.path(name), []byte(text), 0o666)) }
	f.await("out.u32", 4)

	save("t.yaml~", strings.Replace(topology, "a: 1", "a: 2", 1))
	f.must(os.Rename(f.path("t.yaml~"), f.path("t.yaml")))
	says("reloaded t.yaml")
	gives(2)
	save("parts/mark.yaml", strings.Replace(composite, "${a}", "${a + 1}", 1))
	gives(3)
	save("parts/b.h", "#define B 0\nnonsense here;")
	says("b.h:2")
	says("runs on")
	save("parts/b.h", `#include "new/c.h"`)
	says("c.h does not exist")
	f.must(os.Mkdir(f.path("parts/new"), 0o777))
	save("parts/new/c.h", "#define B 1")
	gives(4)
	save("t.yaml", "blocks: [")
	says("t.yaml:")
	f.await("out.u32", int64(4*len(items())+4))

	f.must(p.Process.Signal(os.Interrupt))
	says("done")
	p.ends(0)
	var marks []uint32
	for i, y := range items() {
		if marks = append(marks, y&0xff); y>>8 != uint32(i) {
			t.Fatalf("item %d is %d", i, y>>8)
		}
	}
	if marks = slices.Compact(marks); !slices.Equal(marks, []uint32{1, 2, 3, 4}) {
		t.Errorf("the marks were %v", marks)
	}
}

func TestMessagesAndFusionAreShown(t *testing.T) {
	f := newFolder(t, "t.yaml", `blocks:
  in: {type: signal_source, rate: 1k}
  few: {type: head, items: 100}
  mixer: {type: mixer, frequency: 0}
  power: {type: power}
  measure: {type: probe, items: 10}
  show: {type: message_print}
connect: [in -> few -> mixer -> power -> measure -> mixer.frequency, measure -> show]
`)
	wantParts(t, f.command("plan", "t.yaml", "--device", "cl-cpu").ends(0).stdout.String(), "THREAD", "fused mixer..power", "measure.out -> mixer.frequency")
	wantParts(t, f.command("plan", "t.yaml", "--format", "dot").ends(0).stdout.String(), `"measure" -> "mixer" [label="out to frequency", style=dashed]`, "thread")
	wantParts(t, f.command("blocks", "probe").ends(0).stdout.String(), "output  messages")
	f.command("t.yaml", "--device", "cpu", "--stats", "s.json").ends(0)
	if links := f.stats("s.json").Links; !slices.Contains(links, scheduler.LinkStats{From: "measure.out", To: "show.in", Messages: 10}) {
		t.Errorf("the links are %v", links)
	}
}
