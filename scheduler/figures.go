package scheduler

import (
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/plan"
	"github.com/flowrun/flowrun/scheduler/internal/tune"
)

// knownFigures is plan.Config.Figures for a plan that must not use the device.
func knownFigures(d dma.Description, _ bool) *plan.Figures { return tune.Recall(d) }

// measuredFigures is plan.Config.Figures for the start of a run.
func (r *Running) measuredFigures(d dma.Description, long bool) *plan.Figures {
	r.keeper.measuring.Lock()
	defer r.keeper.measuring.Unlock()
	if f := tune.Recall(d); f != nil || !long {
		return f
	}
	if r.openDevices(&plan.Plan{Devices: []*plan.Device{{Description: d}}}) != nil {
		return nil // the run meets the same fault, and reports it
	}
	f, err := tune.Measure(r.devices[d.ID])
	r.options.Logger.Debug("measured "+d.Name, "figures", f, "error", err)
	return f
}
