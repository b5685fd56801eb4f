package opencl

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel/program"
)

const (
	mostBinaryBytes = 256 << 20
	spirvMagic      = "\x03\x02\x23\x07"
	binaryGroup     = 256 // suits a GPU, and does for a CPU
)

func readBinary(path flow.Path) (string, error) {
	info, err := os.Stat(string(path))
	if err == nil && (!info.Mode().IsRegular() || info.Size() == 0 || info.Size() > mostBinaryBytes) {
		err = fmt.Errorf("%s is not a file of 1 to %d bytes", path, mostBinaryBytes)
	}
	var data []byte
	if err == nil {
		data, err = os.ReadFile(string(path))
	}
	if err != nil {
		return "", &flow.Error{Param: "binary", Message: "cannot read the binary: " + err.Error(), Err: err}
	}
	return string(data), nil
}

// loaded is a binary as a program, kept with its device so that a live change
// does not build it again.
type loaded struct {
	mu      sync.Mutex
	program cl.Program
}

type loadedKey [sha256.Size]byte

func (l *loaded) Close() error { return l.program.Release() }

func (k *Kernel) loadBinary(d *dma.Device, options string) (p cl.Program, err error) {
	key := loadedKey(sha256.Sum256([]byte(options + "\x00" + k.compiled)))
	l := d.Shared(key, func() io.Closer { return &loaded{} }).(*loaded)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.program != 0:
		return l.program, nil
	case !strings.HasPrefix(k.compiled, spirvMagic):
		p, err = d.Context.NewProgramFromBinary(d.Handle, []byte(k.compiled))
	case len(d.IL) == 0:
		return 0, &flow.Error{Param: "binary", Message: fmt.Sprintf("%s is SPIR-V, which %s does not take", k.Binary, d.Name), Hint: "run the kernel from its source, or " + otherDevice}
	default:
		p, err = d.Context.NewProgramFromIL([]byte(k.compiled))
	}
	if err == nil {
		err = p.Build(d.Handle, options)
	}
	if err != nil {
		return 0, &flow.Error{
			Param: "binary", Message: fmt.Sprintf("%s does not load on %s: %v", k.Binary, d.Name, err),
			Hint: "a binary suits only the device and driver that made it", Err: errors.Join(err, p.Release()),
		}
	}
	l.program = p
	return p, nil
}

// fromBinary makes a kernel of the binary, which was compiled either from the
// rewritten source or, by anyone, from a plain one.
func (k *Kernel) fromBinary(d *dma.Device, options string, declared *clc.Kernel) (*program.Kernel, error) {
	p, err := k.loadBinary(d, options)
	if err != nil {
		return nil, err
	}
	kernel := &program.Kernel{}
	if kernel.Kernel, err = p.Kernel(declared.Entry); errors.Is(err, cl.InvalidKernelName) {
		kernel.Kernel, err = p.Kernel(declared.Name)
	}
	if errors.Is(err, cl.InvalidKernelName) {
		return nil, &flow.Error{Param: "binary", Message: fmt.Sprintf("%s has no kernel %q", k.Binary, declared.Name)}
	}
	if err == nil {
		kernel.WorkGroupInfo, err = kernel.Kernel.WorkGroupInfo(d.Handle)
	}
	if err != nil {
		kernel.Release()
		return nil, err
	}
	kernel.Group = max(1, min(binaryGroup, kernel.MaxSize))
	return kernel, nil
}
