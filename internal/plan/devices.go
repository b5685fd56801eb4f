package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/device/drivers"
	"github.com/flowrun/flowrun/internal/diag/suggest"
)

// The choices of device that name none in particular.
const (
	auto    = "auto"
	hostCPU = "cpu"
)

const installHint = "install your GPU's OpenCL driver, or PoCL for the CPU (Debian: pocl-opencl-icd); " +
	"flowrun devices says more"

func normal(choice string) string { return strings.ToLower(strings.TrimSpace(choice)) }

func (p *planner) checkConfig() error {
	p.Device, p.Transfer = cmp.Or(normal(p.Device), auto), cmp.Or(normal(p.Transfer), auto)
	modes := []string{auto, "mapped", "staged"}
	switch {
	case !slices.Contains(modes, p.Transfer):
		hint := suggest.Name(p.Transfer, "modes", modes)
		return &flow.Error{Message: fmt.Sprintf("unknown transfer mode %q", p.Transfer), Hint: hint}
	case p.Chunk < 0 || p.Latency < 0:
		return &flow.Error{Message: "the chunk size and the latency must be positive"}
	case p.Device != auto && p.Device != hostCPU:
		_, err := p.find(p.Device)
		return err
	}
	return nil
}

// find returns the usable device that a choice names. Of several, it takes one
// that can run the most of the blocks, and then the fastest.
func (p *planner) find(choice string, blocks ...*Block) (dma.Description, error) {
	found, listErr := p.Config.Devices()
	var matches []dma.Description
	var refused []string
	for _, d := range found {
		if !names(choice, d) {
			continue
		}
		why := drivers.Unusable(d)
		if slices.Contains([]string{auto, "gpu", hostCPU, "cl-cpu"}, choice) { // one that is named may be for a binary
			why = cmp.Or(why, drivers.CannotCompile(d))
		}
		if why == "" {
			matches = append(matches, d)
		} else {
			refused = append(refused, fmt.Sprintf("%s %s cannot be used: %s", d.ID, d.Name, why))
		}
	}
	switch {
	case len(matches) > 0:
	case len(refused) > 0:
		return dma.Description{}, &flow.Error{Param: "device", Message: strings.Join(refused, "; "), Hint: installHint}
	default:
		return dma.Description{}, absent(choice, found, listErr)
	}
	return slices.MaxFunc(matches, func(a, b dma.Description) int {
		return cmp.Or(cmp.Compare(len(p.unsupported(blocks, b)), len(p.unsupported(blocks, a))),
			cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ComputeUnits, b.ComputeUnits))
	}), nil
}

// unsupported returns the blocks that need a feature that d lacks.
func (p *planner) unsupported(blocks []*Block, d dma.Description) []*Block {
	runs := func(b *Block) bool { return b.Setup.Gate || p.instances[b.Name].RunsOn(d) }
	return slices.DeleteFunc(slices.Clone(blocks), runs)
}

func names(choice string, d dma.Description) bool {
	switch choice {
	case auto:
		return true
	case "gpu":
		return d.IsGPU()
	case hostCPU, "cl-cpu":
		return d.IsCPU()
	}
	return d.ID == choice || strings.Contains(normal(d.Name), choice) || strings.Contains(normal(d.Platform), choice)
}

func rank(d dma.Description) int {
	switch {
	case d.IsCPU():
		return 0
	case !d.IsGPU():
		return 1
	case d.UnifiedMemory:
		return 2
	}
	return 3
}

func absent(choice string, found []dma.Description, listErr error) error {
	message, hint := "an OpenCL device is needed, and there is none", installHint
	var list []string
	for _, d := range found {
		list = append(list, d.ID+" "+d.Name)
	}
	if len(list) > 0 {
		message, hint = fmt.Sprintf("no OpenCL device matches %q", choice), "the devices are: "+strings.Join(list, ", ")
	}
	if listErr != nil {
		message += fmt.Sprintf(" (%v)", listErr)
	}
	return &flow.Error{Param: "device", Message: message, Hint: hint, Err: listErr}
}

// use returns the plan's entry for a device.
func (p *planner) use(d dma.Description) *Device {
	for _, used := range p.Plan.Devices {
		if used.ID == d.ID {
			return used
		}
	}
	used := &Device{Description: d}
	used.Mapped = p.Transfer == "mapped" || p.Transfer == auto && used.sharesMemory()
	p.Plan.Devices = append(p.Plan.Devices, used)
	return used
}

func (d *Device) sharesMemory() bool { return d.UnifiedMemory || d.IsCPU() }
