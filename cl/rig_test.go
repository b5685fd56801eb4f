package cl_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/device/clhook"
)

// source is built once for each device, since a build costs about a second.
const source = `
typedef struct { int scale, bias; int unused[48]; } Line;
kernel void line(global const int *restrict in, global int *out, Line l) {
	out[get_global_id(0)] = in[get_global_id(0)] * l.scale + l.bias;
}
kernel void where(global int *out) {
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	out[(z*8 + y)*8 + x] = 1 + get_local_id(0) + 10*get_local_id(1) + 100*get_local_id(2) + 1000*get_work_dim();
}
kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void reverse(constant int *in, global volatile int *out, local int *stage) {
	stage[get_local_id(0)] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = stage[3 - get_local_id(0)];
}
#ifdef __IMAGE_SUPPORT__
kernel void lookup(read_only image2d_t table, sampler_t s, global float *out) {
	out[get_global_id(0)] = read_imagef(table, s, (float2)(0.5f + 0.25f*get_global_id(0), 0.5f)).x;
}
#endif
`

// rig is one device, ready for use.
type rig struct {
	device  cl.Device
	info    cl.DeviceInfo
	context cl.Context
	queue   cl.Queue
	program cl.Program
}

var rigs = sync.OnceValue(func() []*rig {
	var all []*rig
	for _, p := range must(cl.Platforms()) {
		for _, d := range must(p.Devices()) {
			r := &rig{device: d, info: must(d.Info()), context: must(cl.NewContext(d))}
			r.queue = must(r.context.NewQueue(d, cl.QueueProfiling))
			r.program = must(r.context.NewProgram(source))
			ok(r.program.Build(d, "-cl-kernel-arg-info"))
			all = append(all, r)
		}
	}
	if len(all) == 0 {
		panic("no OpenCL device: install PoCL")
	}
	return all
})

// eachDevice runs a test on every device, and fails it if it leaks an object.
func eachDevice(t *testing.T, test func(*testing.T, *rig)) {
	for _, r := range rigs() {
		before := clhook.Live()
		t.Run(r.info.Name, func(t *testing.T) {
			// One device's failed must should not hide the others' results.
			defer func() {
				if p := recover(); p != nil {
					t.Fatal(p)
				}
			}()
			test(t, r)
		})
		if after := clhook.Live(); !maps.Equal(before, after) {
			t.Errorf("live objects went from %v to %v", before, after)
		}
	}
}

func ok(err error) {
	if err != nil {
		stack := make([]byte, 4096)
		panic(fmt.Sprintf("%v\n%s", err, stack[:runtime.Stack(stack, false)]))
	}
}

func must[T any](v T, err error) T {
	ok(err)
	return v
}

// own releases a handle when the test ends.
func own[T interface{ Release() error }](t testing.TB, handle T) T {
	t.Cleanup(func() { ok(handle.Release()) })
	return handle
}

// done waits for a command and releases its event.
func done(e cl.Event, err error) {
	ok(err)
	ok(e.Wait())
	ok(e.Release())
}

// pin holds s until the test ends.
func pin[T any](t testing.TB, s []T) []T {
	var p runtime.Pinner
	p.Pin(&s[0])
	t.Cleanup(p.Unpin)
	return s
}

func cast[To, From any](s []From) []To {
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(to))
}

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	must(rand.NewChaCha8([32]byte{seed}).Read(b))
	return b
}

func (r *rig) buffer(t testing.TB, content []byte) cl.Mem {
	return own(t, must(r.context.NewBuffer(cl.MemReadWrite|cl.MemCopyHostPtr, len(content), unsafe.Pointer(&content[0]))))
}

func (r *rig) read(t testing.TB, m cl.Mem) []byte {
	b := pin(t, make([]byte, must(m.Info()).Size))
	done(r.queue.Read(m, 0, b, nil))
	return b
}

// line returns the kernel "line" of p, set to compute in*scale + bias.
func line(t testing.TB, p cl.Program, in, out cl.Mem, scale, bias int32) cl.Kernel {
	k := own(t, must(p.Kernel("line")))
	ok(k.SetMem(0, in))
	ok(k.SetMem(1, out))
	ok(k.SetBytes(2, cast[byte]([]int32{scale, bias, 49: 0})))
	return k
}

// items is a range of one dimension. PoCL compiles a kernel anew for each size
// of work-group, so the tests keep to one.
func items(n int) cl.Range { return cl.Range{Global: [3]int{n}, Local: [3]int{4}} }

func ints(v ...int32) []byte { return cast[byte](v) }

func same(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got[:min(len(got), 96)], want[:min(len(want), 96)])
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func failure[T any](_ T, err error) error { return err }

func is(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got error %v, want %v", what, err, want)
	}
}
