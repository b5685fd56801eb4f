package scheduler

import (
	"fmt"

	"github.com/flowrun/flowrun/internal/plan"
)

// resource is a thread, a queue or a plugin: its tasks take turns.
type resource struct {
	busy, most float64 // seconds: of all its tasks, and of the busiest
	task       int     // the busiest
	queueing   bool    // that one's time went on queueing commands
}

const (
	// saturated is the share of the time from which a resource holds up the rest.
	saturated = 0.8
	// slack is the share below which it is not what a run is waiting for.
	slack = 0.25
)

// blame names the busiest task of the busiest resource. A task that paces the
// stream spends its calls waiting, so it is named only if the rest keep up.
func (p *Profile) blame(tasks []*task, seconds float64) {
	resources, worst, pacer := map[any]*resource{}, &resource{}, -1
	charge := func(key any, task int, busy float64, queueing bool) {
		if resources[key] == nil {
			resources[key] = &resource{}
		}
		r := resources[key]
		r.busy += busy
		if busy > r.most {
			r.most, r.task, r.queueing = busy, task, queueing
		}
		if r.busy > worst.busy {
			worst = r
		}
	}
	for i, t := range tasks {
		switch spent := p.Tasks[i]; {
		case len(t.in)+len(t.out) == 0: // it has only messages to wait for
		case t.plan.Shape().Pace > 0:
			if pacer < 0 || spent.Busy > p.Tasks[pacer].Busy {
				pacer = i
			}
		case t.plugin != nil: // its process works beside the thread
			charge(t.plugin, i, spent.Busy, false)
		case t.queue != nil:
			charge(t.queue, i, spent.Busy, false)
			charge(t.worker, i, spent.Queueing, true)
		default:
			charge(t.worker, i, spent.Busy, false)
		}
	}
	switch share := worst.busy / max(seconds, 1e-9); {
	case pacer >= 0 && share < saturated && p.Tasks[pacer].Busy > p.Tasks[pacer].WaitingForRoom:
		p.Bottleneck = p.Tasks[pacer].Name
		p.Remedy = fmt.Sprintf("it paces the stream, and the rest keep up: "+
			"no thread or queue is busy more than %.0f%% of the time", 100*share)
	case share < slack:
		p.Remedy = "no thread or queue is busy for long: " +
			"the run is too short to tell, or its chunks too small for the cost of passing them on"
		if worst.busy > 0 {
			p.Bottleneck = p.Tasks[worst.task].Name
		}
	default:
		p.Bottleneck, p.Remedy = p.Tasks[worst.task].Name, remedy(tasks[worst.task].plan, worst)
	}
}

func remedy(t *plan.Task, r *resource) string {
	switch {
	case r.queueing:
		return "the host spends its time queueing short commands; " +
			"allow larger chunks with --chunk or --latency, or fuse more kernels"
	case t.Kind == plan.Upload:
		return "the link to the device is full; send the samples in their stored type and convert them on the device"
	case t.Kind == plan.Download || t.Kind == plan.Map:
		return "the link from the device is full; decimate or reduce the stream while it is still there"
	case t.Kind == plan.Kernel:
		return "the device is busy with this kernel; " +
			"give it fewer items by decimating earlier, make it cheaper, or use a faster device"
	case r.most < r.busy/2:
		return "it is the heaviest of several blocks on one thread; make them cheaper, or move the chain to a device"
	case len(t.In) == 0:
		return "the rest waits for this source; it needs faster storage, a more compact format or a faster sender"
	case len(t.Out) == 0:
		return "the rest waits for this sink; give it less to take, or a faster destination"
	}
	return "its Go code takes the time; " +
		"give it fewer items by decimating earlier, make it cheaper, or run it on a device"
}
