package cl

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"
)

// loader opens the library once and never closes it: drivers start threads
// that outlive any call.
var loader = sync.OnceValues(func() (uintptr, error) { return load(libraryName()) })

func load(name string) (uintptr, error) {
	// Calls pass each 64-bit OpenCL bit field as one machine word.
	if bits.UintSize != 64 {
		return 0, fmt.Errorf("%w: OpenCL needs a 64-bit build", ErrNoLoader)
	}
	library, err := openLibrary(name)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrNoLoader, err)
	}
	return library, nil
}

func (fn *function) resolve() (uintptr, error) {
	if address := fn.address.Load(); address != 0 {
		return address, nil
	}
	library, err := loader()
	if err != nil {
		return 0, err
	}
	address, err := findSymbol(library, fn.name)
	if err != nil {
		return 0, fmt.Errorf("%s needs an OpenCL %s loader, and %s lacks it: %w",
			fn.name, fn.since, libraryName(), errors.ErrUnsupported)
	}
	fn.address.Store(address)
	return address, nil
}
