package dma

import (
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/hidden"
)

// Queue runs commands on a device in order. Only Finish waits for the device,
// and any goroutine may call any method. The runtime makes and closes queues.
type Queue interface {
	// Device returns the queue's device.
	Device() *Device
	// Launch queues a kernel whose arguments are set.
	Launch(kernel cl.Kernel, over cl.Range) error
	// Copy queues a copy of src to dst, within the device. They must not overlap.
	Copy(dst, src View) error
	// Zero queues the clearing of dst, on the device.
	Zero(dst View) error
	// Upload queues a transfer from the host's src to the device's dst. src must
	// stay as it is until the transfer is done.
	Upload(dst, src View) error
	// Download queues a transfer from the device's src to the host's dst.
	Download(dst, src View) error
	// Enqueue queues any one command. command passes wait on to OpenCL and
	// returns the command's event, if it asked for one, which the queue then owns.
	Enqueue(command func(queue cl.Queue, wait []cl.Event) (cl.Event, error)) error
	// Then has f called, from another goroutine, once the commands queued so far
	// are done. It must not wait for anything.
	Then(f func())
	// Finish waits until the commands queued so far are done.
	Finish() error

	hidden.Sealed
}
