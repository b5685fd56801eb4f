//go:build linux

package trials

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/topologies"
)

var (
	soakLength   = flag.Duration("soak", 0, "how long to soak after the warm-up; 0 is a few rounds")
	soakShare    = flag.Float64("soak-share", 0.45, "the share of one core that a timed soak may take")
	soakTransfer = flag.String("soak-transfer", "staged", "the soak's transfer mode")
)

const soakTopology = `
blocks:
  in:     {type: null_sink}   # the test replaces these three
  out:    {type: null_sink}
  knob:   {type: null_sink}
  pace:   {type: throttle, rate: 100k}
  ripple: {type: opencl_map, expr: "%[3]s", args: {k: 1}, device: "%[1]s"}
  gain:   {type: multiply_const, value: 1, device: "%[1]s"}
  kernel: {type: kernel_stir, device: "%[1]s"}
  host:   {type: stir}
  trim:   {type: multiply_const, value: %[2]d, device: cpu}
  plugin: {type: plugin_stir}
  edited: {type: opencl_kernel, source: edited.cl, device: "%[1]s"}
  relay:  {type: plugin_relay}
connect:
  - in -> pace -> ripple -> gain -> kernel -> host -> trim -> plugin -> edited -> out
  - knob -> relay -> gain.value
`

const editedKernel = `kernel void edited(global const float *in, global float *out) {
	out[get_global_id(0)] = in[get_global_id(0)] + %d;
}`

// guestMark begins the name of each block that is there for one round. Those
// leave the items as they are.
const guestMark = 'z'

type soak struct {
	*testing.T
	*rig
	*rand.Rand
	running *scheduler.Running
	dir     string
	in      noiseSource
	out     audit
	knob    *app.MessageSource
	want    map[string]int // what the audit must come to see
	rounds  int
}

// A graph of host, device and plugin blocks is changed without pause, in every
// way that there is. Each item must be right, and nothing may grow.
func TestSoak(t *testing.T) {
	s := startSoak(t)
	var book logbook
	if *soakLength == 0 {
		s.briefly(&book)
	} else {
		s.atLength(&book)
	}
	s.running.Stop()
	must(t, s.knob.Close())
	must(t, s.running.Wait())
	stats := s.running.Stats()
	_, items := s.out.seen()
	if sent := stats.Blocks["in"].ItemsOut; items != sent {
		t.Errorf("%d items were sent, and %d came", sent, items)
	}
	t.Logf("%d rounds, %d kernel edits and %d items in %.0f s, with %.0f s of processor time, on %s",
		s.rounds, s.want["edited"], items, stats.Seconds, processorTime(t).Seconds(), stats.Blocks["kernel"].Device)
	book.judge(t)
}

// briefly edits the kernel only as it warms up, since builds are slow.
func (s *soak) briefly(book *logbook) {
	const warmUp, rounds = 3, 12
	for i := range warmUp {
		s.round(i == 0)
	}
	for i := range rounds {
		s.round(false)
		book.note(4*i/rounds, takeReading(s.T))
	}
	// So few readings may each have caught a plan on its way out. A leak stays.
	for began := time.Now(); len(book.grown()) > 0 && time.Since(began) < 10*time.Second; {
		time.Sleep(100 * time.Millisecond)
		book.note(3, takeReading(s.T))
	}
}

// atLength warms up with more kernel texts than a device keeps programs for.
func (s *soak) atLength(book *logbook) {
	const warmUp, roundsPerEdit = 40, 12
	began, spent := time.Now(), processorTime(s.T)
	rest := func() {
		time.Sleep(time.Duration(float64(processorTime(s.T)-spent) / *soakShare) - time.Since(began))
	}
	for range warmUp {
		s.round(true)
		rest()
	}
	for warm := time.Now(); time.Since(warm) < *soakLength; rest() {
		quarter := min(3, int(4*time.Since(warm) / *soakLength))
		s.round(s.rounds%roundsPerEdit == 0)
		r := takeReading(s.T)
		if book.note(quarter, r); s.rounds%100 == 0 {
			s.Logf("%v: %v", time.Since(warm).Round(time.Second), r)
		}
	}
}

func startSoak(t *testing.T) *soak {
	s := &soak{T: t, rig: newRig(t), Rand: rand.New(rand.NewPCG(1, 0)), dir: t.TempDir(), knob: app.NewMessageSource()}
	s.want = map[string]int{"gain": 1, "trim": 1, "kernel": 0, "host": 0, "plugin": 0, "edited": 0}
	s.out.ledger = &ledger{settings: maps.Clone(s.want)}
	s.options.Profile, s.options.Transfer, s.options.Latency = true, *soakTransfer, 10*time.Millisecond
	var err error
	s.running, err = scheduler.Start(t.Context(), s.load(), s.options)
	must(t, err)
	t.Cleanup(func() { <-s.running.Done() })
	return s
}

// load saves the kernel, and reads the topology afresh.
func (s *soak) load() *flow.Graph {
	must(s, os.WriteFile(filepath.Join(s.dir, "edited.cl"), fmt.Appendf(nil, editedKernel, s.want["edited"]*modulus), 0o600))
	text := fmt.Appendf(nil, soakTopology, s.device, s.want["trim"], ripple)
	g, err := topologies.Parse(filepath.Join(s.dir, "soak.yaml"), text, topologies.Options{Registry: s.registry})
	must(s, err)
	g.Replace("in", &s.in)
	g.Replace("out", &s.out)
	g.Replace("knob", s.knob)
	return g
}

// round makes changes that overlap, and ends with the graph in its usual shape.
func (s *soak) round(edit bool) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	s.rounds++
	for _, block := range [][2]string{{"kernel", "past"}, {"host", "history"}, {"plugin", "history"}} {
		s.want[block[0]] = s.IntN(2 << s.IntN(11))
		s.check(s.running.Set(block[0], block[1], s.want[block[0]]))
	}
	s.want["gain"] = 1 + s.IntN(100)
	s.check(s.knob.Send(ctx, float64(s.want["gain"])))
	s.entertain(ctx)
	if s.rounds%50 == 1 { // seldom enough for the two kernels to be fused again
		s.probeRipple(ctx)
	}
	if s.want["trim"] = 1 + s.IntN(100); edit {
		s.want["edited"]++
	}
	s.check(s.running.Reload(s.load()))
	s.running.Stats()
	_, before := s.out.seen()
	for {
		seen, items := s.out.seen()
		if maps.Equal(seen, s.want) && items > before+longestHistory {
			return
		}
		select {
		case <-s.running.Done():
			s.Fatalf("round %d: %v", s.rounds, s.running.Wait())
		case <-ctx.Done():
			s.Fatalf("round %d: after %d items the settings are %v, want %v", s.rounds, items, seen, s.want)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// entertain commits a chain of new blocks into the stream, probes it and
// changes it. The next Reload takes it out again.
func (s *soak) entertain(ctx context.Context) {
	type guest struct {
		kind, device string
		params       values
	}
	mapper, scaler := guest{"opencl_map", s.device, values{"expr": ripple, "args": values{"k": 0}}}, guest{"multiply_const", s.device, values{"value": 1}}
	parties := [][]guest{
		{mapper, scaler},
		{{"plugin_scale", "cpu", values{"value": 1}}, {"plugin_scale", s.device, values{"value": 1}}},
		{{"multiply_const", "cpu", values{"value": 1}}, {"scale", "cpu", values{"value": 1, "parallel": true}}},
		{mapper, {"fir", s.device, values{"taps": []float64{1, 0, 0}}}, scaler},
	}
	if *soakLength == 0 {
		parties = parties[:3] // the filter needs programs of its own
	}
	party := parties[s.rounds%len(parties)]
	places := []string{"kernel", "host", "trim", "plugin", "edited", "out"}
	at := s.IntN(len(places) - 1)
	g, chain := s.running.Graph(), []string{places[at]}
	for i, b := range party {
		chain = append(chain, fmt.Sprintf("%c%d_%d", guestMark, s.rounds, i))
		s.add(s, g, chain[i+1], b.kind, b.device, b.params)
	}
	g.Disconnect(places[at], places[at+1])
	g.Chain(append(chain, places[at+1])...)
	s.check(s.running.Commit(g))
	if s.IntN(2) == 0 {
		snapshot, err := s.running.Probe(ctx, chain[1], 100)
		if s.check(err); len(snapshot.Bytes) != 400 {
			s.Fatalf("a probe of 100 items gave %d bytes", len(snapshot.Bytes))
		}
	}
	if strings.HasSuffix(party[0].kind, "map") {
		s.check(s.running.Set(chain[1], "args.k", 0))
	} else {
		s.check(s.running.Set(chain[1], "value", 1))
	}
}

func (s *soak) probeRipple(ctx context.Context) {
	snapshot, err := s.running.Probe(ctx, "ripple", 3000)
	s.check(err)
	for i, x := range flow.Cast[float32](snapshot.Bytes) {
		if n := snapshot.Index + uint64(i); x != float32(noise(n)+int(n%7)) {
			s.Fatalf("the probe gave %v for item %d", x, n)
		}
	}
}

// check ends the test on an error, with the run's own, which may be the cause.
func (s *soak) check(err error) {
	if s.Helper(); err != nil {
		s.running.Stop()
		s.Fatalf("round %d: %v; the run: %v", s.rounds, err, s.running.Wait())
	}
}
