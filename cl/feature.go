package cl

import (
	"errors"
	"fmt"
	"slices"
)

// feature is an optional part of OpenCL. It is checked before its functions are
// called, because a loader that has them jumps through a null pointer for a
// driver that does not.
type feature struct {
	name string
	// property is all zeros, or unknown, on a device that lacks the feature.
	property uintptr
}

var (
	featureImages    = feature{"images", cDeviceImageSupport}
	featureIL        = feature{"SPIR-V programs", cDeviceILVersion}
	featurePipes     = feature{"pipes", cDeviceMaxPipeArgs}
	featureSVM       = feature{"shared virtual memory", cDeviceSVMCapabilities}
	featureSubGroups = feature{"sub-groups", cDeviceMaxNumSubGroups}
)

// on returns nil if one of the devices has the feature.
func (ft feature) on(devices ...Device) error {
	var names []string
	for _, d := range devices {
		q := ask(clGetDeviceInfo, uintptr(d))
		names = append(names, q.text(cDeviceName))
		q.lenient = true
		value := vector[byte](&q, ft.property)
		if q.err != nil || slices.ContainsFunc(value, func(b byte) bool { return b != 0 }) {
			return q.err
		}
	}
	return fmt.Errorf("no %s on %q: %w", ft.name, names, errors.ErrUnsupported)
}

// in returns nil if one of the context's devices has the feature.
func (ft feature) in(c Context) error {
	info, err := c.Info()
	if err != nil {
		return err
	}
	return ft.on(info.Devices...)
}
