package kernel

import (
	"errors"
	"unsafe"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// Memory is the device memory that belongs to a block, and so outlasts its
// launchers. The zero Memory is empty.
type Memory struct{ kept map[string]kept }

type kept struct {
	device *dma.Device
	key    any
	mem    cl.Mem
}

// Keep returns a reference, which the caller releases, to the buffer or image
// with this name. It is made anew if the device or the comparable key has changed.
func (m *Memory) Keep(d *dma.Device, name string, key any, create func() (cl.Mem, error)) (cl.Mem, error) {
	old := m.kept[name]
	if old.device == d && old.key == key {
		return old.mem, old.mem.Retain()
	}
	mem, err := create()
	if err != nil {
		return 0, err
	}
	if m.kept == nil {
		m.kept = map[string]kept{}
	}
	m.kept[name] = kept{d, key, mem}
	return mem, errors.Join(old.mem.Release(), mem.Retain())
}

// State is Keep for a buffer that starts as zeros.
func (m *Memory) State(d *dma.Device, name string, size int) (cl.Mem, error) {
	return m.Keep(d, name, size, func() (cl.Mem, error) {
		b, err := d.NewBufferOf(make([]byte, size))
		return b.Mem, err
	})
}

// Close frees what is kept. A nil Memory may be closed.
func (m *Memory) Close() (err error) {
	if m == nil {
		return nil
	}
	for _, k := range m.kept {
		err = errors.Join(err, k.mem.Release())
	}
	m.kept = nil
	return err
}

// storage is the device memory of a launcher.
type storage struct {
	held    []cl.Mem
	tables  map[tableKey]cl.Mem
	arrays  []*scratchArray
	results []result
	between [2]dma.Scratch // passes take turns to write them
}

// tableKey is a slice's identity, so that kernels which share one share its buffer.
type tableKey struct {
	data *byte
	size int
}

type scratchArray struct {
	name string
	step int // bytes
	dma.Scratch
}

type result struct {
	name         string
	device, host dma.View
	read         func([]byte) error
}

// table uploads data. An empty table is null.
func (l *launcher) table(data []byte) (cl.Mem, error) {
	key := tableKey{unsafe.SliceData(data), len(data)}
	if mem, ok := l.tables[key]; ok || len(data) == 0 {
		return mem, nil
	}
	b, err := l.device.NewBufferOf(data)
	if l.tables == nil {
		l.tables = map[tableKey]cl.Mem{}
	}
	l.tables[key], l.held = b.Mem, append(l.held, b.Mem)
	return b.Mem, err
}

func (l *launcher) state(b *Block, name string, size int) (cl.Mem, error) {
	mem, err := b.Memory.State(l.device, name, size)
	l.held = append(l.held, mem)
	return mem, err
}

func (l *launcher) scratchArray(name string, step int) *cl.Mem {
	for _, a := range l.arrays {
		if a.name == name {
			a.step = max(a.step, step)
			return &a.Mem
		}
	}
	a := &scratchArray{name: name, step: step}
	l.arrays = append(l.arrays, a)
	return &a.Mem
}

func (l *launcher) result(name string, r Result) (cl.Mem, error) {
	for _, known := range l.results {
		if known.name == name {
			return known.device.Mem, nil
		}
	}
	size := r.Len * r.Type.Size()
	b, err := l.device.NewBuffer(size)
	l.held = append(l.held, b.Mem)
	l.results, l.then = append(l.results, result{name, b.View, dma.NewHostBuffer(size).View, r.Read}), l.readResults
	return b.Mem, err
}

func (l *launcher) readResults() (err error) {
	for _, r := range l.results {
		err = errors.Join(err, r.read(r.host.Bytes))
	}
	return err
}

// Release ignores errors, which come only from a handle of another kind.
func (l *launcher) Release() {
	for _, p := range l.passes {
		p.program.Release()
		for _, in := range p.in {
			_ = in.aligned.Release()
		}
	}
	for _, mem := range l.held {
		_ = mem.Release()
	}
	for _, a := range l.arrays {
		_ = a.Release()
	}
	_, _ = l.between[0].Release(), l.between[1].Release()
	*l = launcher{}
}
