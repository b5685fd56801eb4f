//go:build !windows

package library

import "github.com/ebitengine/purego"

func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
}

func find(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }
