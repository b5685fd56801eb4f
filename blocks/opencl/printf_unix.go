//go:build unix

package opencl

import "github.com/ebitengine/purego"

// flushPrintf empties the C library's buffers. Some drivers print through them,
// and a Go program ends without the C exit that would.
func flushPrintf() {
	if fflush, err := purego.Dlsym(purego.RTLD_DEFAULT, "fflush"); err == nil {
		purego.SyscallN(fflush, 0)
	}
}
