package program

import (
	"errors"
	"io"
	"sync"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
)

// Build returns source as a program built for d. The device owns it, so the
// caller does not release it. The source must be complete: a file that it
// includes is no part of the cache's key. A fault in it is a [*cl.BuildError].
//
// Build may be called from several goroutines, and different programs build
// in parallel.
func Build(d *dma.Device, source, options string) (cl.Program, error) {
	c := d.Shared(cacheKey{}, func() io.Closer {
		return &cache{disk: openDisk(), entries: map[digest]*entry{}}
	}).(*cache)
	key := keyOf(d.Description, source, options)
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.program != 0 {
		return e.program, nil
	}
	if binary := c.disk.load(key); binary != nil {
		// A binary that the driver refuses is replaced below.
		p, err := d.Context.NewProgramFromBinary(d.Handle, binary)
		if e.program, err = finish(d, p, options, err); err == nil {
			return e.program, nil
		}
	}
	p, err := d.Context.NewProgram(source)
	if e.program, err = finish(d, p, options, err); err != nil {
		return 0, err
	}
	c.disk.store(key, func() ([]byte, error) { return p.Binary(d.Handle) })
	return p, nil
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
}

// entry is locked while it builds. A failure is not kept, as it may pass.
type entry struct {
	mu      sync.Mutex
	program cl.Program
}

func (c *cache) entry(key digest) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = &entry{}
	}
	return c.entries[key]
}

func (c *cache) Close() (err error) {
	for _, e := range c.entries {
		err = errors.Join(err, e.program.Release())
	}
	return err
}
