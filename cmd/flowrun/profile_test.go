//go:build linux

package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestProfileAndTrace(t *testing.T) {
	f := newFolder(t, "t.yaml", through(copying, "type: throttle, rate: 10k"), "old.json", "kept")
	p := f.command("t.yaml", "--profile", "--trace", "trace.json", "--stats", "s.json")
	p.Stdin = strings.NewReader(ramp(2000, 1))
	if p.ends(0, "NO INPUT", "bottleneck: mid\n", "it paces the stream").stdout.String() != ramp(2000, 1) {
		t.Error("wrong output")
	}
	if profile := f.stats("s.json").Profile; len(profile.Tasks) != 3 || profile.Bottleneck != "mid" {
		t.Errorf("%+v", profile)
	}
	var trace struct{ TraceEvents []struct{ Name string } }
	if f.must(json.Unmarshal([]byte(f.read("trace.json")), &trace)); len(trace.TraceEvents) < 7 {
		t.Errorf("%+v", trace)
	}

	f.command("t.yaml", "--trace", "t.yaml").ends(2, "--trace t.yaml: the topology uses this file")
	f.command("t.yaml", "--trace", "absent/trace.json").ends(2, "--trace absent/trace.json")
	f.command("t.yaml", "--trace", "old.json", "--stats", "old.json").ends(2, "the same file")
	f.command("t.yaml", "--trace", "old.json", "--set", "input=absent.f32").ends(2, "absent.f32")
	if f.read("old.json") != "kept" {
		t.Error("a run that never started has replaced the trace")
	}
	f.command("t.yaml", "--trace", "/dev/full").ends(1, "write the trace")
}
