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

// findSymbol searches as the dynamic linker would for a C program. On ELF
// systems that is the whole process, so a preloaded Oclgrind takes the calls.
func findSymbol(library uintptr, name string) (uintptr, error) {
	if runtime.GOOS == "darwin" {
		return purego.Dlsym(library, name)
	}
	return purego.Dlsym(purego.RTLD_DEFAULT, name)
}
