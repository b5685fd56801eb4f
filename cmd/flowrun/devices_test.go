//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func (f folder) withoutDevices(args ...string) *process {
	p := f.command(args...)
	p.Env = append(os.Environ(), "OCL_ICD_VENDORS="+f.TempDir(), "OCL_ICD_FILENAMES=")
	return p
}

func TestDevicesAgreeWithClinfo(t *testing.T) {
	f := newFolder(t)
	var devices []deviceJSON
	f.must(json.Unmarshal(f.command("devices", "--json").ends(0).stdout.Bytes(), &devices))
	if len(devices) == 0 {
		t.Fatal("no OpenCL device: install PoCL")
	}
	for _, d := range devices {
		raw, err := exec.Command("clinfo", "--raw", "--device", d.ID).Output()
		f.must(err)
		page := words(f.command("devices", "--verbose", "--device", d.ID).ends(0).stdout.String()) + " "
		for name, c := range map[string]struct {
			json any
			row  string
		}{
			"NAME": {d.Name, d.ID}, "VERSION": {d.Version, "version"}, "OPENCL_C_VERSION": {d.CVersion, "language"},
			"MAX_COMPUTE_UNITS":          {d.ComputeUnits, "compute units"},
			"MAX_WORK_GROUP_SIZE":        {d.MaxWorkGroupSize, "work-group size"},
			"MAX_MEM_ALLOC_SIZE":         {d.MaxAllocation, "largest buffer"},
			"LOCAL_MEM_SIZE":             {d.LocalMemory, "local memory"},
			"MAX_CONSTANT_BUFFER_SIZE":   {d.ConstantMemory, "constant memory"},
			"MAX_PARAMETER_SIZE":         {d.MaxParameterSize, "arguments by value"},
			"PROFILING_TIMER_RESOLUTION": {d.TimerResolution, "timer resolution"},
			"SINGLE_FP_CONFIG":           {d.SingleFP, "float"},
			"DOUBLE_FP_CONFIG":           {d.DoubleFP, "double"},
			"EXTENSIONS":                 {strings.Join(d.Extensions, " "), "extensions"},
		} {
			m := regexp.MustCompile(`CL_DEVICE_` + name + ` +(.*)`).FindSubmatch(raw)
			if m == nil {
				t.Fatalf("clinfo has no %s", name)
			}
			want := words(string(m[1]))
			if strings.HasSuffix(name, "FP_CONFIG") {
				want = strings.ToLower(strings.NewReplacer("CL_FP_", "", "| ", "").Replace(want))
			}
			if got := words(fmt.Sprint(c.json)); got != want {
				t.Errorf("%s: got %q, clinfo has %q", name, got, want)
			}
			wantParts(t, page, c.row+" "+want+" ")
		}
	}
}

func TestDevicesAdviseWhereThereIsNone(t *testing.T) {
	f := newFolder(t)
	if got := f.withoutDevices("devices", "--json", "--bench").ends(0, "pocl-opencl-icd", "OCL_ICD_VENDORS is set").stdout.String(); got != "[]\n" {
		t.Errorf("got %q", got)
	}
}

func TestDevicesBench(t *testing.T) {
	f := newFolder(t)
	var devices []deviceJSON
	f.must(json.Unmarshal(f.command("devices", "--bench", "--json", "--device", "cl-cpu").ends(0).stdout.Bytes(), &devices))
	b := devices[0].Bench
	if text := fmt.Sprintf("%+v", *b); regexp.MustCompile(`:(0[ }]|-|\[\])`).MatchString(text) {
		t.Errorf("a figure is missing or negative: %s", text)
	}
	var queues []string
	for _, o := range b.Overlap {
		if queues = append(queues, o.Queues); o.Gain != o.Rate/b.Overlap[0].Rate {
			t.Errorf("%+v is not a gain over %+v", o, b.Overlap[0])
		}
	}
	if !slices.Equal(queues, []string{"blocking", "one", "out-of-order", "two", "three"}) {
		t.Errorf("queues: %q", queues)
	}
	// PoCL's timer is the host's, so more than this is a wrong unit and not a slow machine.
	if math.Abs(b.Timer.Device/b.Timer.Host-1) > 0.5 {
		t.Errorf("timer: %+v", b.Timer)
	}
}
