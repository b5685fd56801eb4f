package inspect

import "github.com/flowrun/flowrun/dma"

// Kernel is a kernel block from the inside.
type Kernel interface {
	// Folder is searched last for an #include in the block's code.
	// params.SetFolder sets it.
	Folder() string
	// Files returns the paths at which Init read or looked for source.
	Files() []string
	// Substitute has the next Init take text for the file at path, which need not exist.
	Substitute(path, text string)
	// Compiled returns what Init found in the block's binary.
	Compiled() []byte
	// Confine has guard asked before the source or an include is read, for any
	// device and after any change. An error from it is a fault of the kernel.
	Confine(guard func(path string) error)
	// Describe returns a text for people on every kernel of the source: the
	// ports and parameters that it would get, and its limits on a device. binary
	// is the compiled program. Without a device there are no limits and no
	// binary. Only the source and what it is built with need be set.
	Describe(d *dma.Device) (text string, binary []byte, err error)
}

// Opener gives the inside of a block.
type Opener interface{ Open(block any) Kernel }

// Handle is embedded in the block. It names the block's Opener without
// exporting any method.
type Handle[O Opener] struct{}

func (Handle[O]) opener() Opener { return *new(O) }

// Of returns the inside of an *opencl.Kernel.
func Of(block interface{ opener() Opener }) Kernel { return block.opener().Open(block) }
