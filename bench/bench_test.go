package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

// measured runs the command at tiny durations, and returns its rows.
func measured(t *testing.T, args ...string) (rows []row, _ error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rows.json")
	errRun := execute(append([]string{"-time", "4ms", "-rounds", "1", "-count", "1", "-compilers", "1", "-json", file}, args...), t.Output())
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(errRun, err)
	}
	if err := json.Unmarshal(text, &rows); err != nil {
		t.Fatal(err)
	}
	return rows, errRun
}

func TestQuickBenchmarksRun(t *testing.T) {
	for _, c := range []struct{ device, run, want string }{
		{"-device=cpu", "^(allocations|flat-memory|idle|seams|planning)$", "allocations flat-memory idle seams planning/time planning/memory"},
		{"-device=cpu", "^plugin$", "plugin plugin/own-thread plugin/default-chunk plugin/latency plugin/latency-asleep"},
		{"-device=cpu", "^channel-", "channel-pause channel-pause/call channel-pause/builds channel-churn/heap channel-churn/goroutines"},
		{"-device=cpu", "^scanner$", "scanner"},
		{"-device=cpu", "^(viterbi|reed-solomon/16-errors)$", "viterbi reed-solomon/16-errors"},
		{"-dry-run", "^exchange", "exchange exchange/small"},
		{"-dry-run", "^small-chunks$", "small-chunks small-chunks/p99-saturated small-chunks/p99-paced"},
		{"-dry-run", "^(mul8|sizes/squelch/.*|file/scanner|auto/bursts/short)$",
			"mul8 sizes/squelch/CASE file/scanner file/scanner/host auto/bursts/short worst/squelch mean/squelch"},
	} {
		rows, err := measured(t, c.device, "-run", c.run)
		var names []string
		for _, r := range rows {
			if _, size, ok := r.drawnFor(); ok {
				r.Name = strings.TrimSuffix(r.Name, size) + "CASE"
			}
			names = append(names, r.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != c.want {
			t.Errorf("%s gave the rows %q and %v, want %q", c.device, got, err, c.want)
		}
	}
}

func TestEveryWorkloadPlans(t *testing.T) {
	b := &bench{job: job{Place: place{Kind: onHost, ID: "cpu"}}}
	for _, name := range strings.Fields("copy10 copy200 mul8 fir128 fir128d8 fft1024 fft1024-alone fm fm-cu8 channelizer") {
		if _, err := b.hostFed(workloadNamed(name)).chunks(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnOverrunFailsOnlyItsOwnRow(t *testing.T) {
	rows, err := measured(t, "-device=cpu", "-run", "^(idle|seams)$", "-time=1h", "-limit=100ms")
	if err == nil || len(rows) != 2 {
		t.Fatalf("got %v and %v, want an error and a row for each", err, rows)
	}
	for _, r := range rows {
		if r.Verdict != failed || !strings.Contains(r.Note, "-limit") {
			t.Errorf("got %v", r)
		}
	}
}

func TestAMissingPeerIsSaidToBe(t *testing.T) {
	if _, err := new(bench).startPeer("no_such_module", ""); err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("got %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		row  row
		want verdict
	}{
		{row{Ours: 6, Beside: "peer", Theirs: 2, Target: atLeast(3)}, met},
		{row{Ours: 6, Beside: "peer", Theirs: 2, Target: atLeast(4)}, missed},
		{row{Ours: 6, Beside: "peer", Theirs: 2, Target: atMost(2)}, missed},
		{row{Ours: 0, Target: atMost(0)}, met},
		{row{Ours: 6, Beside: "peer", Theirs: 2}, noTarget},
		{row{Ours: 6, Beside: "peer", Theirs: 0, Target: atLeast(3)}, failed},
	} {
		if got := c.row.judged(); got.Verdict != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestSidesAlternateAndGiveMedians(t *testing.T) {
	figures := []float64{9, 20, 1, 30, 2, 10}
	next := func(time.Duration) (f float64, _ error) { f, figures = figures[0], figures[1:]; return f, nil }
	b := &bench{settings: settings{Rounds: 3}}
	if got, _ := b.alternate(next, next); !slices.Equal(got, []float64{2, 20}) {
		t.Errorf("got %v", got)
	}
}

func TestOutputsThatDifferAreRefused(t *testing.T) {
	ours := []float32{1, 2, 3, 4}
	for _, theirs := range [][]float32{nil, {1}, {1, 2, 3, 4.01}, {1, 2, 3, float32(math.NaN())}, {1, 2, 3, 4, 5}} {
		if _, err := compare(ours, theirs, peerTolerance); err == nil {
			t.Errorf("%v passed for %v", theirs, ours)
		}
	}
	if _, err := compare(ours, ours[:3], peerTolerance); err != nil {
		t.Error(err)
	}
}

func TestWorkThatWasNotDoneIsRefused(t *testing.T) {
	chain := trial{stages: make([]stage, 1), onDevice: true, crosses: true}
	plan := &scheduler.Plan{Edges: []scheduler.EdgePlan{{Type: "cu8"}, {Type: "cf32"}}}
	verify := func(in, launches, down uint64) error {
		return chain.verify(scheduler.Stats{
			Blocks: map[string]scheduler.BlockStats{"in": {ItemsOut: 10}, "stage1": {ItemsIn: in, ItemsOut: 10, Launches: launches}},
			Edges:  []scheduler.EdgeStats{{BytesUploaded: 20}, {BytesDownloaded: down}},
		}, plan)
	}
	if err := verify(10, 1, 80); err != nil {
		t.Error(err)
	}
	if verify(9, 1, 80) == nil || verify(10, 0, 80) == nil || verify(10, 1, 0) == nil {
		t.Error("lost items, no launch or no download passed")
	}
}

func TestTableAndChart(t *testing.T) {
	dir := t.TempDir()
	old, fresh, chart := filepath.Join(dir, "old.json"), filepath.Join(dir, "fresh.json"), filepath.Join(dir, "chart.svg")
	for file, ours := range map[string]float64{old: 2, fresh: 1234} {
		r := row{Name: "fir", Device: "A|<B>", Unit: "MS/s", Ours: ours, Beside: "peer", Theirs: 200, Target: atLeast(2)}
		if err := writeRows(file, []row{r.judged()}); err != nil {
			t.Fatal(err)
		}
	}
	var table strings.Builder
	if err := execute([]string{"-markdown", "-chart", chart, old, fresh}, &table); err != nil {
		t.Fatal(err)
	}
	if want := "---|\n| `fir` | 1230 MS/s | 200 MS/s peer | 6.17× |  | ≥ 2× | met | A\\|<B> |\n"; !strings.HasSuffix(table.String(), want) {
		t.Errorf("got\n%s", &table)
	}
	if svg, _ := os.ReadFile(chart); !strings.Contains(string(svg), "6.17×") || !strings.Contains(string(svg), "&lt;B&gt;") {
		t.Errorf("got\n%s", svg)
	}
}

// Each of the peer's ways must agree with its first, and the fastest with our Go code.
func TestThePeersWaysAgreeWithUs(t *testing.T) {
	b := &bench{settings: settings{DryRun: true}, dir: t.TempDir()}
	if err := os.CopyFS(b.dir, scripts); err != nil {
		t.Fatal(err)
	}
	defer func() { b.arrays.close() }()
	var cases []drawn
	for _, name := range strings.Fields("mul8 fft1024 fm-cu8 channelizer iir4") {
		cases = append(cases, drawn{name, func() workload { return workloadNamed(name) }})
	}
	for _, w := range []workload{rangeDoppler(4, 32), codeSearch(2, 12, false), codeSearch(2, 12, true), fx(3, 8, 4), beams(), covariance(3, 16)} {
		cases = append(cases, drawn{"", func() workload { return w }})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for turn := range 12 {
		d := dice{random, random.Float64(), turn, true}
		cases = append(cases, drawFFT(d), drawSpectrum(d), drawChannelizer(d), drawAnyFIR(d))
		if turn < 3 {
			cases = append(cases, d.filter("correlator", 20, 1, 1))
		}
	}
	for _, c := range cases {
		w := c.build()
		theirs, err := b.prepareCuPy(w)
		if err != nil || len(theirs.Faults) > 0 {
			t.Fatal(w.Kind, c.name, err, theirs.Faults)
		}
		ours, err := onHostOutput(w, b.signalFor(w).bytes, max(1<<16, theirs.Elements)/w.Item.Len())
		if err == nil {
			want := flow.Cast[float32](theirs.Output.Bytes)
			_, err = compare(flow.Cast[float32](ours[theirs.Output.Start:])[:len(want)], want, peerTolerance)
		}
		if err != nil {
			t.Errorf("%s %s, by %s: %v", w.Kind, c.name, theirs.Way, err)
		}
	}
}

func TestSummariesGiveTheWorstCaseAndTheMean(t *testing.T) {
	var rows []row
	for size, ours := range map[string]float64{"8": 16, "9": 1, "10": 4} {
		r := row{Name: "sizes/fft/" + size, Device: "GPU", Ours: ours, Beside: "peer", Theirs: 2, Target: atLeast(0.9)}
		rows = append(rows, r.judged())
	}
	got := summaries(rows)
	if len(got) != 2 || got[0].Name != "worst/fft" || got[0].Case != "9" || got[0].Ratio != 0.5 || got[0].Verdict != missed ||
		got[1].Name != "mean/fft" || math.Abs(got[1].Ratio-2) > 1e-9 {
		t.Errorf("got %+v", got)
	}
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if err := drawChart(chart, append(rows, got...)); err != nil {
		t.Fatal(err)
	}
	if svg, _ := os.ReadFile(chart); !strings.Contains(string(svg), "0.5×, mean 2×") || strings.Contains(string(svg), "sizes/") {
		t.Errorf("got\n%s", svg)
	}
	if got := summaries(append(rows, row{Name: "sizes/fft/11", Device: "GPU", Verdict: failed})); got[0].Case != "11" || got[0].Verdict != failed {
		t.Errorf("a failed case is not the worst: %+v", got[0])
	}
}

func TestTheSeedDecidesTheSizes(t *testing.T) {
	names := func(seed uint64) (list []string) {
		for _, b := range sizeBenchmarks(settings{Seed: seed, Count: 12}) {
			list = append(list, b.name)
		}
		return list
	}
	if first := names(1); len(first) < 100 || !slices.Equal(first, names(1)) || slices.Equal(first, names(2)) {
		t.Errorf("seed 1 gives %q, and seed 2 %q", first, names(2))
	}
}
