package dma

import (
	"errors"

	"github.com/flowrun/flowrun/cl"
)

// service runs a command that sets memory up or takes it down, on a queue of
// the device's own, and waits for it.
func (d *Device) service(command func(cl.Queue) (cl.Event, error)) (err error) {
	d.serviceMu.Lock()
	defer d.serviceMu.Unlock()
	if d.serviceQueue == 0 {
		if d.serviceQueue, err = d.Context.NewQueue(d.Handle, 0); err != nil {
			return err
		}
	}
	event, err := command(d.serviceQueue)
	if err != nil {
		return err
	}
	return errors.Join(event.Wait(), event.Release())
}

// claim has the device set a buffer's memory aside now. A GPU's driver would
// do that at its first use, and so fail in the middle of a stream.
func (d *Device) claim(mem cl.Mem, flags cl.MigrateFlags) error {
	return d.service(func(q cl.Queue) (cl.Event, error) { return q.Migrate([]cl.Mem{mem}, flags, nil) })
}
