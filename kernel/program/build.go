package program

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// idlePrograms is how many programs a device keeps that no kernel uses. They
// serve a change that was rehearsed, and the next run. Without a bound, each
// edit of a running kernel would cost memory for good.
const idlePrograms = 32

// Build returns source as a program built for d. The device owns it, so the
// caller does not release it, and it lasts only until [idlePrograms] others
// have been built: a [Kernel] holds on to its own. The source must be complete:
// a file that it includes is no part of the cache's key. A fault in it is a
// [*cl.BuildError].
//
// Build may be called from several goroutines, and different programs build
// in parallel.
func Build(d *dma.Device, source, options string) (cl.Program, error) {
	e, err := hold(d, source, options)
	if err != nil {
		return 0, err
	}
	defer e.release()
	return e.program, nil
}

// OnCPU is called before a program is made for a CPU device, whose kernels can
// crash the process. A command may set it before its first run.
var OnCPU = func() {}

// hold returns a built program, which stays in the cache until it is released.
func hold(d *dma.Device, source, options string) (*entry, error) {
	if d.IsCPU() {
		OnCPU()
	}
	c := d.Shared(cacheKey{}, func() io.Closer {
		return &cache{disk: openDisk(), entries: map[digest]*entry{}}
	}).(*cache)
	e := c.hold(keyOf(d.Description, source, options))
	if err := e.build(d, source, options); err != nil {
		e.release()
		return nil, err
	}
	return e, nil
}

func (e *entry) build(d *dma.Device, source, options string) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.program != 0 {
		return nil
	}
	if binary := e.cache.disk.load(e.key); binary != nil {
		// A binary that the driver refuses is replaced below.
		p, err := d.Context.NewProgramFromBinary(d.Handle, binary)
		if e.program, err = finish(d, p, options, err); err == nil {
			return nil
		}
	}
	defer trimHeap()
	p, err := d.Context.NewProgram(source)
	if e.program, err = finish(d, p, options, err); err != nil {
		return err
	}
	e.cache.disk.store(e.key, func() ([]byte, error) { return p.Binary(d.Handle) })
	return nil
}

func finish(d *dma.Device, p cl.Program, options string, err error) (cl.Program, error) {
	if err == nil {
		err = p.Build(d.Handle, options)
	}
	if err != nil {
		_ = p.Release() // the build's failure is the one to report
		return 0, err
	}
	return p, nil
}

type cacheKey struct{}

// cache is the programs of one device.
type cache struct {
	disk    disk
	mu      sync.Mutex
	entries map[digest]*entry
	idle    []*entry // those without holders, the longest unused first
}

// entry is locked while it builds. A failure is not kept, as it may pass.
type entry struct {
	cache   *cache
	key     digest
	holders int // guarded by cache.mu

	mu      sync.Mutex
	program cl.Program
}

func (c *cache) hold(key digest) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		e = &entry{cache: c, key: key}
		c.entries[key] = e
	}
	e.holders++
	c.idle = slices.DeleteFunc(c.idle, func(other *entry) bool { return other == e })
	return e
}

func (e *entry) release() {
	c := e.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.holders--; e.holders > 0 {
		return
	}
	if e.program == 0 {
		delete(c.entries, e.key)
	} else if c.idle = append(c.idle, e); len(c.idle) > idlePrograms {
		_ = c.idle[0].program.Release() // fails only for a handle that is not a program
		delete(c.entries, c.idle[0].key)
		c.idle = slices.Delete(c.idle, 0, 1)
	}
}

func (c *cache) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		err = errors.Join(err, e.program.Release())
	}
	c.idle = nil
	return err
}
