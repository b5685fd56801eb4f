//go:build !windows

package cl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func libraryName() string {
	if runtime.GOOS == "darwin" {
		return "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	return "libOpenCL.so.1"
}

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
}

// findSymbol searches the whole process, as the dynamic linker would for a C
// program, so that a preloaded tool such as Oclgrind takes the calls.
func findSymbol(_ uintptr, name string) (uintptr, error) {
	return purego.Dlsym(purego.RTLD_DEFAULT, name)
}
