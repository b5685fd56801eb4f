package drivers

import (
	"fmt"

	"github.com/flowrun/flowrun/dma"
)

// Unusable says why the runtime can do no work at all on a device, or returns "".
func Unusable(d dma.Description) string {
	switch {
	case !d.Available:
		return "its driver says that it is not available"
	case older(d.Version, "OpenCL %d.%d"):
		return fmt.Sprintf("it has %s, and flowrun needs 1.2", d.Version)
	case d.Profile == "EMBEDDED_PROFILE" && !d.Has("cles_khr_int64"):
		return "it has no 64-bit integers"
	}
	return ""
}

// CannotCompile says why a device can run only binaries, or returns "".
func CannotCompile(d dma.Description) string {
	switch {
	case !d.Compiler:
		return "it has no compiler"
	case older(d.CVersion, "OpenCL C %d.%d"):
		return fmt.Sprintf("it compiles %s, and flowrun needs 1.2", d.CVersion)
	}
	return ""
}

// older reports whether a version, in the form that the specification gives it, is below 1.2.
func older(version, form string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, form, &major, &minor)
	return err == nil && major == 1 && minor < 2
}
