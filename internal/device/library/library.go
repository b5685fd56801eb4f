package library

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// Library is a loaded library. It stays loaded, since drivers start threads
// that outlive any call.
type Library struct {
	name   string
	handle uintptr
}

// Open loads the first of names that can be loaded, or returns the first's error.
func Open(names ...string) (l Library, first error) {
	for _, name := range names {
		handle, err := open(name)
		if err == nil {
			return Library{name, handle}, nil
		}
		if first == nil {
			first = err
		}
	}
	return l, first
}

// Bind sets each target to the function that its key names. A target is a
// pointer to a func, or to a uintptr for calls through purego.SyscallN.
func (l Library) Bind(targets map[string]any) error {
	for name, target := range targets {
		address, err := find(l.handle, name)
		if err != nil {
			return fmt.Errorf("%s lacks %s: %w", l.name, name, err)
		}
		if raw, ok := target.(*uintptr); ok {
			*raw = address
		} else {
			purego.RegisterFunc(target, address)
		}
	}
	return nil
}
