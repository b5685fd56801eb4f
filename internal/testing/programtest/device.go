package programtest

import (
	"errors"
	"testing"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/testing/testdevice"
)

// Device is an open device with a queue. Its methods fail the test on an error.
type Device struct {
	*dma.Device
	Queue *dma.Queue

	t testing.TB
}

// Open opens the first GPU, or else the first device. When the test ends it
// closes it, and fails if any OpenCL object is left.
func Open(t testing.TB) *Device {
	t.Helper()
	var err error
	d := &Device{t: t}
	d.Device, err = dma.Open(testdevice.Choose(t))
	d.Must(err)
	d.Queue, err = dma.NewQueue(d.Device, observer{t}, 0)
	d.Must(err)
	t.Cleanup(func() {
		if err := errors.Join(d.Queue.Close(), d.Close()); err != nil || len(clhook.Live()) > 0 {
			t.Errorf("closing the device: %v; left: %v", err, clhook.Live())
		}
	})
	return d
}

type observer struct{ t testing.TB }

func (observer) Pending(int)        {}
func (o observer) Failed(err error) { o.t.Error(err) }

// Must fails the test if err is not nil.
func (d *Device) Must(err error) {
	if d.t.Helper(); err != nil {
		d.t.Fatal(err)
	}
}

// Upload returns data on the device, at the end of a buffer in which offset
// bytes precede it.
func (d *Device) Upload(data []byte, offset int) dma.View {
	b, err := d.NewBufferOf(append(make([]byte, offset), data...))
	d.Must(err)
	d.t.Cleanup(func() { d.Must(b.Release()) })
	return b.Slice(offset, len(data))
}

// Download returns the bytes of v, once the queue's commands are done.
func (d *Device) Download(v dma.View) []byte {
	host := dma.NewHostBuffer(v.Size)
	d.Must(d.Queue.Download(host.View, v))
	d.Must(d.Queue.Finish())
	return host.Bytes
}
