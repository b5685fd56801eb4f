//go:build linux

package main

import (
	"encoding/json"
	"testing"

	"github.com/flowrun/flowrun/scheduler"
)

func TestCheckAndPlanTouchNothing(t *testing.T) {
	f := soundFolder(t, "old:", `'o"ld':`, "-> old", `-> o"ld`)
	f.command("check", "t.yaml").ends(0, "t.yaml: ok")
	planAs := func(format string) string {
		return f.command("plan", "t.yaml", "--device", "cpu", "--transfer", "staged", "--format", format).ends(0).stdout.String()
	}
	wantParts(t, planAs("text"), "opencl_kernel", "in.out -> scale.in", "upload")
	wantParts(t, planAs("DOT"), "digraph", `"in" -> "o\"ld"`)
	var plan scheduler.Plan
	f.must(json.Unmarshal([]byte(planAs("json")), &plan))
	if len(plan.Blocks) != 5 || len(plan.Edges) != 5 {
		t.Errorf("plan: %+v", plan)
	}
	f.wantNoOutput()
}

func TestLists(t *testing.T) {
	f := newFolder(t)
	wantParts(t, f.command("--version").ends(0).stdout.String(), "flowrun version ")
	wantParts(t, f.command("--help").ends(0).stdout.String(), "flowrun examples demo")
	wantParts(t, f.command("blocks").ends(0).stdout.String(), "file_source", "opencl_kernel")
	wantParts(t, f.command("blocks", "Throttle").ends(0).stdout.String(), "rate (number", "input", "output")
	var devices []struct{ ID, Platform, Name string }
	f.must(json.Unmarshal(f.command("devices", "--json").ends(0).stdout.Bytes(), &devices))
	if len(devices) == 0 || devices[0].Platform == "" {
		t.Fatalf("devices: %+v", devices)
	}
	wantParts(t, f.command("devices").ends(0).stdout.String(), devices[0].ID, devices[0].Name)
}
