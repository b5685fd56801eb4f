package cluster

import (
	"path/filepath"
	"slices"
	"strings"
)

// radioDrivers names the SoapySDR modules in the usual folders. Asking the
// library for the radios themselves would probe USB and broadcast on the
// network, and disturb one that is in use.
func radioDrivers() []string {
	drivers := []string{}
	for _, lib := range []string{"/usr/lib/*", "/usr/lib*", "/usr/local/lib*", "/opt/homebrew/lib"} {
		modules, _ := filepath.Glob(lib + "/SoapySDR/modules0.8*/lib*Support.so") // the pattern is sound
		for _, path := range modules {
			drivers = append(drivers, strings.ToLower(strings.TrimSuffix(filepath.Base(path), "Support.so")[len("lib"):]))
		}
	}
	slices.Sort(drivers)
	return slices.Compact(drivers)
}
