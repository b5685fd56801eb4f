package soapy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/endpoint"
	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/blocks/soapy"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
)

// TestMain builds the driver, and makes it the only module that the library finds.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "soapy")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("g++", "-shared", "-fPIC", "-o", filepath.Join(dir, "replay.so"), "testdata/replay.cpp", "-lSoapySDR").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("these tests need g++ and libsoapysdr-dev: %v\n%s", err, out))
	}
	soapy.Setenv("SOAPY_SDR_PLUGIN_PATH", dir)
	soapy.Setenv("SOAPY_SDR_ROOT", dir)
	m.Run()
}

type radio struct{ file, log, args string }

func newRadio(t *testing.T, items int, more string) radio {
	r := radio{file: filepath.Join(t.TempDir(), "items"), log: filepath.Join(t.TempDir(), "log")}
	r.args = fmt.Sprintf("driver=replay,file=%s,log=%s%s", r.file, r.log, more)
	r.extend(t, 0, items)
	return r
}

func (r radio) extend(t *testing.T, from, to int) {
	file, err := os.OpenFile(r.file, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.Write(flow.Cast[byte](livetest.Ramp(to)[from:]))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (r radio) calls() string {
	text, _ := os.ReadFile(r.log)
	return strings.ReplaceAll(string(text), "\n", "; ")
}

func TestSourceGivesNativeItemsAndSetsTheRadio(t *testing.T) {
	leaks.Check(t)
	radio := newRadio(t, 100_000, "")
	r := livetest.Start(t, &soapy.Source{
		Args: radio.args, Rate: 2.4e6, Frequency: 100_000_400, Gain: "30 dB", Antenna: "B", Bandwidth: 2e6, Settings: map[string]string{"biastee": "true"},
	}, nil)
	r.Await(4 * 100_000)
	r.Stop()
	r.Finish()
	if r.CheckGaps(100_000) != 0 || r.Stream() != (flow.Stream{Type: flow.CI16, Rate: 2.4e6, Frequency: 100e6}) {
		t.Errorf("the stream is %v", r.Stream())
	}
	want := "open 1; rate 2400000; open 0; open 1; biastee=true 1; antenna B 1; rate 2400000; bandwidth 2000000; frequency 100000000; automatic 0; gain 30; active 1; active 0; open 0; "
	if radio.calls() != want {
		t.Errorf("the calls were %s\nwant %s", radio.calls(), want)
	}
}

func TestOverflowIsMeasuredByTheClock(t *testing.T) {
	start := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	radio := newRadio(t, 10_000, fmt.Sprint(",overflow=2500,lose=1234,clock=", start.UnixNano()))
	r := livetest.Start(t, &soapy.Source{Args: radio.args, Rate: 1e6}, nil)
	r.Await(4 * (10_000 - 1234))
	r.Stop()
	r.Finish()
	want := []flow.Label{{Index: 0, Key: flow.LabelTime, Value: start}, {Index: 2500, Key: flow.LabelTime, Value: start.Add(3734 * time.Microsecond)}}
	if _, times := r.Kept(flow.LabelTime); r.CheckGaps(10_000) != 1 || !slices.Equal(times, want) || r.Counter("in", "overflows") != 1 {
		t.Errorf("times are %v, and counters %v", times, r.Stats().Blocks["in"].Counters)
	}
}

func TestOverflowWithoutAClockHasUnknownLength(t *testing.T) {
	r := livetest.Start(t, &soapy.Source{Args: newRadio(t, 1000, ",overflow=10,lose=90").args, Rate: 1e6}, nil)
	r.Await(4 * 910)
	r.Stop()
	r.Finish()
	_, labels := r.Kept(flow.LabelGap, flow.LabelTime)
	if !slices.Equal(labels, []flow.Label{{Index: 10, Key: flow.LabelGap, Value: uint64(0)}}) || !strings.Contains(r.Log(), "1 gap of unknown length") {
		t.Errorf("labels are %v, and the log %s", labels, r.Log())
	}
}

func TestRadioIsDrainedWhileTheGraphStalls(t *testing.T) {
	radio := newRadio(t, 200_000, "")
	r := livetest.Held(t, &soapy.Source{Args: radio.args, Rate: 1e6, Buffer: 5000}, nil, 100)
	r.Until("dropping", func() bool { return r.Counter("in", "items_lost") > 150_000 })
	r.Release()
	arrived := func(n int) func() bool {
		return func() bool { kept, _ := r.Kept(); return len(kept)/4+int(r.Counter("in", "items_lost")) == n }
	}
	r.Until("catching up", arrived(200_000))
	radio.extend(t, 200_000, 200_100)
	r.Until("going on", arrived(200_100))
	r.Stop()
	r.Finish()
	if r.CheckGaps(200_100) == 0 {
		t.Error("there is no gap")
	}
}

func TestLiveChangesThroughSource(t *testing.T) {
	radio := newRadio(t, 1000, "")
	r := livetest.Start(t, &endpoint.Source{Path: flow.Path("soapy:" + radio.args), DefaultRate: 1e6, DefaultFrequency: 90e6, DefaultFormat: endpoint.Format(flow.CU8)}, nil)
	r.Await(4 * 1000)
	for _, change := range [][3]string{{"frequency", "433.92M", "frequency 433920000"}, {"rate", "2M", "rate 2000000"}, {"gain", "12.5", "gain 12.5"}} {
		if err := r.Set("in", change[0], change[1]); err != nil {
			t.Fatal(err)
		}
		r.Until(change[2], func() bool { return strings.Contains(radio.calls(), change[2]) })
	}
	if err := r.Set("in", "gain", "loud"); err == nil {
		t.Error("loud is taken as a gain")
	}
	radio.extend(t, 1000, 2000)
	r.Await(4 * 2000)
	r.Stop()
	r.Finish()
	want := []flow.Label{{Index: 1000, Key: flow.LabelFrequency, Value: 433.92e6}, {Index: 1000, Key: flow.LabelRate, Value: 2e6}}
	if _, labels := r.Kept(flow.LabelRate, flow.LabelFrequency); !slices.Equal(labels, want) {
		t.Errorf("the labels are %v", labels)
	}
	calls := "open 1; rate 1000000; open 0; open 1; rate 1000000; frequency 90000000; automatic 1; active 1; frequency 433920000; rate 2000000; frequency 433920000; automatic 0; gain 12.5; active 0; open 0; "
	if radio.calls() != calls {
		t.Errorf("the calls were %s\nwant %s", radio.calls(), calls)
	}
}

func TestBrokenRadioFailsTheRun(t *testing.T) {
	r := livetest.Start(t, &soapy.Source{Args: newRadio(t, 1000, ",fail=500").args, Rate: 1e6}, nil)
	if err := r.Wait(); err == nil || !strings.Contains(err.Error(), "STREAM_ERROR") {
		t.Errorf("the run gave %v", err)
	}
}

func TestRefusals(t *testing.T) {
	radio := newRadio(t, 0, "")
	for want, source := range map[string]*soapy.Source{
		"rate out of range":    {Args: radio.args, Rate: 1e9},
		"only CS16, not CF32":  {Args: radio.args, Rate: 1e6, Format: flow.CF32},
		"no receive channel 1": {Args: radio.args, Rate: 1e6, Channel: 1},
		"no antenna \"C\"":     {Args: radio.args, Rate: 1e6, Antenna: "C"},
		"no format for":        {Args: radio.args, Rate: 1e6, Format: flow.F32.Vector(3)},
		"is plugged in":        {Args: "driver=absent", Rate: 1e6},
	} {
		if _, err := livetest.Try(t, source, nil, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if calls := radio.calls(); strings.Count(calls, "open 1") != strings.Count(calls, "open 0") {
		t.Errorf("a radio was left open: %s", calls)
	}
	if err := soapy.Bind("libAbsent.so"); err == nil || !strings.Contains(err.Error(), "apt install") {
		t.Errorf("a missing library gives %v", err)
	}
}

func TestSinkSendsEveryItemAndEndsBursts(t *testing.T) {
	radio, ramp := newRadio(t, 0, ""), livetest.Ramp(10_000)
	source := &flowtest.Source[[2]int16]{Items: flow.Cast[[2]int16](ramp), Rate: 1e5, Labels: []flow.Label{{Index: 4999, Key: flow.LabelBurstEnd}}}
	r := livetest.Start(t, source, &soapy.Sink{Args: radio.args, Frequency: 433e6, Gain: 7})
	r.Finish()
	if sent, _ := os.ReadFile(radio.file); !slices.Equal(flow.Cast[uint32](sent), append(ramp, make([]uint32, 240)...)) {
		t.Errorf("%d bytes were sent, or the wrong ones", len(sent))
	}
	want := "open 1; rate 100000; frequency 433000000; gain 7; active 1; burst 5000; burst 10240; active 0; open 0; "
	if radio.calls() != want || r.Counter("out", "underflows") == 0 {
		t.Errorf("the calls were %s, and the counters %v", radio.calls(), r.Stats().Blocks["out"].Counters)
	}
}
