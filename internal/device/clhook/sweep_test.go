package clhook_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

var everyCall = flag.Bool("every-call", false, "make every OpenCL call fail in turn, and not only the first from each place in the code")

// The entry points that the sweep must reach: all that a run calls, but for the releases.
const entryPoints = `clBuildProgram clCreateBuffer clCreateCommandQueue clCreateContext clCreateImage clCreateKernel
	clCreateProgramWithBinary clCreateProgramWithSource clCreateSampler clEnqueueCopyBuffer clEnqueueCopyBufferToImage
	clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueMapBuffer clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects
	clEnqueueNDRangeKernel clEnqueueReadBuffer clEnqueueUnmapMemObject clEnqueueWriteBuffer clFinish clFlush clGetDeviceIDs
	clGetDeviceInfo clGetEventInfo clGetEventProfilingInfo clGetKernelArgInfo clGetKernelInfo clGetKernelWorkGroupInfo
	clGetPlatformIDs clGetPlatformInfo clGetProgramInfo clRetainEvent clRetainMemObject clSetKernelArg clWaitForEvents`

// way is a manner of failing, and what has been tried in it.
type way struct {
	name    string
	start   func(chosen func(call string) bool) *clhook.Fault
	places  map[string]bool
	reached map[string]bool
	cases   int
}

func ways() []*way {
	list := []*way{
		{name: "once", start: func(chosen func(string) bool) *clhook.Fault {
			return clhook.FailWhen(func(call string, _ []uintptr) bool { return chosen(call) }, cl.OutOfResources)
		}},
		{name: "from then on", start: func(chosen func(string) bool) *clhook.Fault {
			var mu sync.Mutex
			lost := false
			return clhook.FailWhen(func(call string, _ []uintptr) bool {
				mu.Lock()
				defer mu.Unlock()
				lost = lost || chosen(call)
				return lost
			}, cl.OutOfResources)
		}},
		{name: "through its event", start: func(chosen func(string) bool) *clhook.Fault { return clhook.FailCommands(chosen, cl.OutOfResources) }},
	}
	for _, w := range list {
		w.places, w.reached = map[string]bool{}, map[string]bool{}
	}
	return list
}

// place is the calls that led to an OpenCL call, in two parts that are swept
// apart: why the scheduler acts, and what it calls on.
type place struct{ scheduler, below string }

var spelt sync.Map // places, by their callers

// here leaves out package cl, whose own tests make each of its calls fail.
func here() (p place) {
	var callers [24]uintptr
	n := runtime.Callers(3, callers[:])
	if known, ok := spelt.Load(callers); ok {
		return known.(place)
	}
	frames := runtime.CallersFrames(slices.Clone(callers[:n]))
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		_, own, _ := strings.Cut(frame.Function, "/flowrun/")
		switch line := fmt.Sprintf("\n\t%s:%d", own, frame.Line); {
		case own == "" || strings.HasPrefix(own, "cl.") || strings.HasPrefix(own, "internal/device/clhook"):
		case strings.HasPrefix(own, "scheduler."):
			p.scheduler += line
		default:
			p.below += line
		}
	}
	spelt.Store(callers, p)
	return p
}

// next chooses one call: the nth, or else the first from a place not yet tried.
func (w *way) next(n int, where *string) func(call string) bool {
	var mu sync.Mutex
	var previous string
	return func(call string) bool {
		mu.Lock()
		defer mu.Unlock()
		describing := call == "clGetDeviceInfo" && call == previous // a hundred calls from one place
		if previous = call; *where != "" || describing {
			return false
		}
		if n--; *everyCall && n != 0 {
			return false
		}
		if p := here(); *everyCall || !w.places[call+p.scheduler] || !w.places[call+p.below] {
			*where, w.reached[call] = call+p.below+p.scheduler, true
			w.places[call+p.scheduler], w.places[call+p.below] = true, true
			w.cases++
		}
		return *where != ""
	}
}

// Whichever call fails, the run gives exactly the right output, or else the
// start of it and an error that names a block. It leaves nothing behind.
func TestEachOpenCLCallFailing(t *testing.T) {
	leaks.Check(t)
	shared, all, played := newStage(t), ways(), 0
	shared.devices = &scheduler.Devices{}
	defer func() { must(0, shared.devices.Close()) }()
	for _, c := range scenes() {
		t.Run(c.name, func(t *testing.T) {
			s := *shared
			s.T, played = t, played+1
			s.set(c)
			want, changing, err := s.play(c)
			if err != nil || len(want) == 0 || changing != nil && !errors.Is(changing, scheduler.ErrEnded) {
				t.Fatalf("with no fault: %d bytes, %v, %v", len(want), changing, err)
			}
			for _, w := range all {
				for n := 1; s.try(c, w, n, want); {
					n++
				}
			}
		})
	}
	for _, w := range all {
		t.Logf("%s: %d cases, at %d entry points", w.name, w.cases, len(w.reached))
		want := strings.Fields(entryPoints)
		if w == all[len(all)-1] {
			want = slices.DeleteFunc(want, func(call string) bool { return !strings.HasPrefix(call, "clEnqueue") })
		}
		missed := slices.DeleteFunc(want, func(call string) bool { return w.reached[call] })
		if played == len(scenes()) && len(missed) > 0 {
			t.Errorf("%s: %v never failed, only %v", w.name, missed, slices.Sorted(maps.Keys(w.reached)))
		}
	}
}

var namesABlock = regexp.MustCompile(`^[^\n]*blocks? "\w+"`)

// try reports whether there was a call left to fail.
func (s *stage) try(c scene, w *way, n int, want []byte) bool {
	var where string
	before, fault := clhook.Live(), w.start(w.next(n, &where))
	got, changing, err := s.play(c)
	fault.Stop()
	complain := func(format string, args ...any) {
		s.Errorf("%s\nwhen this fails %s: %s", fmt.Sprintf(format, args...), w.name, where)
	}
	if !bytes.HasPrefix(want, got) || err == nil && len(got) != len(want) {
		complain("the output is wrong, with %d of %d bytes and the error %v", len(got), len(want), err)
	}
	for _, e := range faults.Split(errors.Join(err, changing)) {
		if !namesABlock.MatchString(e.Error()) && !errors.Is(e, scheduler.ErrEnded) {
			complain("no block is named in: %v", e)
		}
	}
	if err != nil && !strings.Contains(err.Error(), "CL_OUT_OF_RESOURCES") {
		complain("the cause is not in: %v", err)
	}
	if after := clhook.Live(); !maps.Equal(before, after) {
		complain("OpenCL objects went from %v to %v", before, after)
	}
	return where != ""
}
