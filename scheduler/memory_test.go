package scheduler_test

import (
	"errors"
	"flag"
	"strings"
	"sync"
	"testing"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/scheduler"
)

var fillDevice = flag.Bool("fill-device", false, "take all of a GPU's memory, to test a real shortage")

// shrinks runs a graph that wants chunks of 4 MiB, and returns the items in the largest that it got.
func shrinks(t *testing.T, options scheduler.Options) (chunk int) {
	t.Helper()
	var log strings.Builder
	in, out, b := ramp(1<<20), &sink{}, newStir(1, 1, 1, 3)
	options.Chunk, options.Logger = len(in), textLogger(&log)
	r := start(t, line(&source{Items: in}, b, out), options)
	if err := r.Wait(); err != nil {
		t.Fatal(err)
	}
	same(t, "output", out.Items, b.reference(in))
	if strings.Count(log.String(), "memory is short") != 1 {
		t.Errorf("the log is %s", &log)
	}
	t.Log(&log)
	return r.Plan().Edges[1].Chunk
}

// refuses runs a graph whose block "c" has steps of 64 MiB.
func refuses(t *testing.T, options scheduler.Options, parts ...string) {
	t.Helper()
	_, err := scheduler.Start(t.Context(), line(&counter{}, newStir(1, 1, 1, 0), newStir(1, 1, 1<<24, 0), &sink{}), options)
	wantError(t, err, append(parts, `block "c": not enough device memory`, "it needs ", " MiB")...)
	t.Log(err)
}

func TestASmallDeviceShrinksChunks(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		defer clhook.Disguise(func(d *cl.DeviceInfo) { d.GlobalMemory = 4 << 20 })()
		if chunk := shrinks(t, options); chunk > 1<<17 || chunk < 1<<15 { // two pools of 2 to 4 chunks, in half of it
			t.Errorf("the chunks have %d items", chunk)
		}
		refuses(t, options, "which has 4 MiB")
	})
}

// A driver may refuse memory at once, or like NVIDIA's only when it is first used.
func TestMemoryThatOthersHoldShrinksChunks(t *testing.T) {
	const largestFree = 1 << 20
	for _, refusal := range []string{"clCreateBuffer", "clEnqueueMigrateMemObjects"} {
		t.Run(refusal, func(t *testing.T) {
			onDevice(t, func(t *testing.T, options scheduler.Options) {
				if refusal != "clCreateBuffer" {
					defer clhook.Disguise(func(d *cl.DeviceInfo) { d.Type, d.MaxWorkItemSizes = cl.DeviceGPU, []int{1} })()
				}
				var mu sync.Mutex
				var size uintptr
				defer clhook.FailWhen(func(call string, args []uintptr) bool {
					mu.Lock()
					defer mu.Unlock()
					if call == "clCreateBuffer" {
						size = args[2]
					}
					return call == refusal && size > largestFree
				}, cl.MemObjectAllocationFailure).Stop()
				if chunk := shrinks(t, options); 4*chunk > largestFree || chunk < 1<<13 {
					t.Errorf("the chunks have %d items", chunk)
				}
				refuses(t, options, "but not that much free", "CL_MEM_OBJECT_ALLOCATION_FAILURE")
			})
		})
	}
}

func TestARealShortage(t *testing.T) {
	if !*fillDevice {
		t.Skip("it needs a GPU to itself, and -fill-device")
	}
	leaks.Check(t)
	options := scheduler.Options{Device: flowtest.Device(t), Devices: &scheduler.Devices{}, Logger: quiet}
	run(t, line(&source{Items: ramp(10)}, newStir(1, 1, 1, 3), &sink{}), options) // a context takes memory too
	list, err := dma.List()
	var hog *dma.Device
	for _, d := range list {
		if d.ID == options.Device && d.IsGPU() {
			hog, err = dma.Open(d)
		}
	}
	if hog == nil {
		t.Fatal("no GPU: ", err)
	}
	var held []dma.Buffer
	defer func() {
		for i := range held {
			err = errors.Join(err, held[i].Release())
		}
		if err := errors.Join(err, hog.Close(), options.Devices.Close()); err != nil {
			t.Error(err)
		}
	}()
	const piece = 2 << 20
	for _, size := range []int{1 << 30, 32 << 20, piece} {
		for b, full := hog.NewBuffer(size); full == nil; b, full = hog.NewBuffer(size) {
			if held = append(held, b); len(held) > 1000 {
				t.Fatal("the driver never refuses")
			}
		}
		if size > piece { // so that the last to be held are small
			err, held = errors.Join(err, held[len(held)-1].Release()), held[:len(held)-1]
		}
	}
	for i := range 7 {
		err = errors.Join(err, held[len(held)-1-i].Release())
	}
	if chunk := shrinks(t, options); chunk >= 1<<20 {
		t.Errorf("the chunks have %d items", chunk)
	}
	refuses(t, options, "but not that much free")
}

func TestChunksDoNotShrinkToMakeRoomThatHistoryWouldTake(t *testing.T) {
	onDevice(t, func(t *testing.T, options scheduler.Options) {
		const history = 8 << 20 // its seam takes 64 MiB, and so would the headroom
		defer clhook.Disguise(func(d *cl.DeviceInfo) { d.Type, d.MaxWorkItemSizes = cl.DeviceGPU, []int{1} })()
		defer clhook.FailWhen(func(call string, args []uintptr) bool {
			return call == "clCreateBuffer" && args[2] > 8*history+4<<10
		}, cl.MemObjectAllocationFailure).Stop()
		options.Chunk = 1 << 14
		r := start(t, line(&source{}, newStir(1, 1, 1, history), &sink{}), options)
		if err := r.Wait(); err != nil {
			t.Fatal(err)
		}
		if chunk := r.Plan().Edges[1].Chunk; chunk != options.Chunk/2 {
			t.Errorf("the chunks have %d items, want them halved once", chunk)
		}
	})
}
