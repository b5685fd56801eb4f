package cl_test

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
)

// This squares five numbers on the first device.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	release := func(handle interface{ Release() error }) { check(handle.Release()) }

	platforms, err := cl.Platforms()
	check(err)
	var devices []cl.Device
	for _, p := range platforms {
		found, err := p.Devices()
		check(err)
		devices = append(devices, found...)
	}
	context, err := cl.NewContext(devices[0])
	check(err)
	defer release(context)
	queue, err := context.NewQueue(devices[0], 0)
	check(err)
	defer release(queue)

	program, err := context.NewProgram(`
		kernel void square(global float *x) {
			size_t i = get_global_id(0);
			x[i] *= x[i];
		}`)
	check(err)
	defer release(program)
	check(program.Build(devices[0], ""))
	kernel, err := program.Kernel("square")
	check(err)
	defer release(kernel)

	x := []float32{1, 2, 3, 4, 5}
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 4*len(x))
	buffer, err := context.NewBuffer(cl.MemReadWrite|cl.MemCopyHostPtr, len(raw), unsafe.Pointer(&x[0]))
	check(err)
	defer release(buffer)

	check(kernel.SetMem(0, buffer))
	launched, err := queue.Launch(kernel, cl.Range{Global: [3]int{len(x)}}, nil)
	check(err)
	defer release(launched)

	// The driver writes to x after Read has returned.
	var pinner runtime.Pinner
	pinner.Pin(&x[0])
	defer pinner.Unpin()
	read, err := queue.Read(buffer, 0, raw, []cl.Event{launched})
	check(err)
	defer release(read)
	check(read.Wait())

	fmt.Println(x)
	// Output: [1 4 9 16 25]
}
