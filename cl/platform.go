package cl

import (
	"errors"
	"slices"
	"sync"
)

// Platform is one installed OpenCL driver.
type Platform uintptr

// PlatformInfo describes a platform.
type PlatformInfo struct {
	Name       string   `json:"name" cl:"0x0902"`
	Vendor     string   `json:"vendor" cl:"0x0903"`
	Version    string   `json:"version" cl:"0x0901"`
	Profile    string   `json:"profile" cl:"0x0900"`
	Extensions []string `json:"extensions" cl:"0x0904"`
}

// Has reports whether the platform offers an extension.
func (i PlatformInfo) Has(extension string) bool { return slices.Contains(i.Extensions, extension) }

// discovery serializes the calls at which loaders and drivers set themselves
// up: some answer a second thread with a list that is not yet complete.
var discovery sync.Mutex

// Platforms lists the installed drivers. With none, the list is empty. Where
// the loader itself is missing, the error wraps [ErrNoLoader].
func Platforms() ([]Platform, error) {
	discovery.Lock()
	defer discovery.Unlock()
	platforms, err := list[Platform](clGetPlatformIDs)
	if errors.Is(err, PlatformNotFoundKHR) {
		return nil, nil
	}
	return platforms, err
}

// Info describes the platform.
func (p Platform) Info() (PlatformInfo, error) {
	return describe[PlatformInfo](clGetPlatformInfo, uintptr(p))
}

// Devices lists the platform's devices of all types. With none, the list is empty.
func (p Platform) Devices() ([]Device, error) {
	const allTypes = 0xFFFFFFFF
	discovery.Lock()
	defer discovery.Unlock()
	devices, err := list[Device](clGetDeviceIDs, uintptr(p), allTypes)
	if errors.Is(err, DeviceNotFound) {
		return nil, nil
	}
	return devices, err
}

// UnloadCompiler tells the driver that it may free its compiler. A later build
// loads it again.
func (p Platform) UnloadCompiler() error { return call(clUnloadPlatformCompiler, uintptr(p)) }
