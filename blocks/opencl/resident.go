package opencl

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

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
	mem     cl.Mem
	size    int    // of state
	value   []byte // of a table
	picture picture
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
		if b, ok := r.buffers[a.Name]; ok && b.size == a.size && b.picture == a.picture && bytes.Equal(b.value, a.value) {
			return b.mem, b.mem.Retain()
		}
	}
	if a.picture.dims > 0 {
		return a.picture.create(d, a.value)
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
	for i, s := range l.streams {
		if err := k.loadOne(l, next, i, *s.argument); err != nil {
			return errors.Join(err, next.release())
		}
	}
	old := k.resident
	k.resident = next
	return old.release()
}

func (k *Kernel) loadOne(l *launcher, next *resident, index int, a argument) error {
	var set func(kernel cl.Kernel, i int) error
	switch a.role {
	case scalar:
		set = func(kernel cl.Kernel, i int) error { return kernel.SetBytes(i, a.value) }
	case local:
		set = func(kernel cl.Kernel, i int) error { return kernel.SetLocal(i, a.size) }
	case sampler:
		s, err := a.sampling.create(next.device)
		if err != nil {
			return err
		}
		l.samplers = append(l.samplers, s)
		set = func(kernel cl.Kernel, i int) error { return kernel.SetSampler(i, s) }
	case table, state:
		mem, err := k.resident.reference(a, next.device)
		if err != nil {
			return err
		}
		next.buffers[a.Name] = buffer{mem, a.size, a.value, a.picture}
		if err := mem.Retain(); err != nil {
			return err
		}
		l.held = append(l.held, mem)
		set = func(kernel cl.Kernel, i int) error { return kernel.SetMem(i, mem) }
	default:
		return nil
	}
	for _, st := range l.stages {
		if i := slices.Index(st.uses, index); i >= 0 {
			if err := set(st.built.Kernel, i); err != nil {
				return fmt.Errorf("set the argument %q: %w", a.Name, err)
			}
		}
	}
	return nil
}
