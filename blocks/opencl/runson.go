package opencl

import "github.com/flowrun/flowrun/dma"

// RunsOn tells the planner whether d has the optional features that the kernels use.
func (k *Kernel) RunsOn(d dma.Description) bool {
	_, err := k.signatureOn(&dma.Device{Description: d})
	return err == nil
}
