package opencl

import (
	"bytes"
	"errors"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// resident is the device memory that belongs to the block, and so outlasts a
// launcher. Each launcher holds references of its own: an old one may run on
// after a new one was built, if the change that asked for it is given up.
type resident struct {
	device  *dma.Device
	buffers map[string]buffer // by argument
}

type buffer struct {
	mem   cl.Mem
	size  int    // of state
	value []byte // of a table
}

func (r *resident) release() (err error) {
	if r != nil {
		for _, b := range r.buffers {
			err = errors.Join(err, b.mem.Release())
		}
	}
	return err
}

// reference returns a new reference to an argument's buffer: the one that r
// has, if that is still right, or else a fresh one.
func (r *resident) reference(a argument, d *dma.Device) (cl.Mem, error) {
	if r != nil && r.device == d {
		if b, ok := r.buffers[a.Name]; ok && b.size == a.size && bytes.Equal(b.value, a.value) {
			return b.mem, b.mem.Retain()
		}
	}
	data := a.value
	if a.role == state {
		data = make([]byte, a.size)
	}
	fresh, err := d.NewBufferOf(data)
	return fresh.Mem, err
}

// load gives the launcher its state and tables, and sets the arguments that
// are the same in every launch. On failure the block keeps what it had.
func (k *Kernel) load(l *launcher, d *dma.Device) error {
	next := &resident{device: d, buffers: map[string]buffer{}}
	for i, a := range l.arguments {
		if err := k.loadOne(l, next, i, a); err != nil {
			return errors.Join(err, next.release())
		}
	}
	old := k.resident
	k.resident = next
	return old.release()
}

func (k *Kernel) loadOne(l *launcher, next *resident, index int, a argument) error {
	args := l.kernel.Args(index)
	switch a.role {
	case scalar:
		args.Bytes(a.value)
	case local:
		args.Local(a.size)
	case table, state:
		mem, err := k.resident.reference(a, next.device)
		if err != nil {
			return err
		}
		next.buffers[a.Name] = buffer{mem, a.size, a.value}
		if err := mem.Retain(); err != nil {
			return err
		}
		l.held = append(l.held, mem)
		args.Mem(mem)
	}
	return args.Err()
}
