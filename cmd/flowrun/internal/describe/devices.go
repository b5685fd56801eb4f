package describe

import (
	"fmt"
	"strconv"

	"github.com/flowrun/flowrun/dma"
)

// Devices returns a table of OpenCL devices.
func Devices(devices []dma.Description) string {
	rows := [][]string{{"ID", "TYPE", "DEVICE", "UNITS", "MEMORY", "C VERSION", "PLATFORM"}}
	for _, d := range devices {
		kind, memory := "other", fmt.Sprintf("%.1f GiB", float64(d.GlobalMemory)/(1<<30))
		if d.IsGPU() {
			kind = "gpu"
		} else if d.IsCPU() {
			kind = "cl-cpu"
		}
		if d.UnifiedMemory {
			memory += " shared"
		}
		rows = append(rows, []string{d.ID, kind, d.Name, strconv.Itoa(d.ComputeUnits), memory, d.CVersion, d.Platform})
	}
	return table("", rows)
}
