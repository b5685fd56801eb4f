package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// blame gives err to the task's block, or to the two ends of its edge.
func (t *task) blame(err error) error {
	if err == nil {
		return nil
	}
	if e := t.plan.Edge; e != nil {
		from, _ := e.Ends()
		return e.To.Blame(fmt.Errorf("%s of %s: %w", t.plan.Kind, from, err))
	}
	return t.plan.Blocks[culprit(plan.Names(t.plan.Blocks), t.mainAt, err)].Blame(err)
}

// culprit returns the block of a chain that err names, or else the main one.
func culprit(names []string, main int, err error) int {
	if fault, ok := errors.AsType[*flow.Error](err); ok && slices.Contains(names, fault.Block) {
		return slices.Index(names, fault.Block)
	}
	return main
}

// blameAll returns a fault that several blocks share, at the first one's place.
func blameAll(blocks []*plan.Block, fault flow.Error) error {
	if len(blocks) == 1 {
		return blocks[0].Blame(&fault)
	}
	if len(blocks) > 0 {
		fault.Pos, fault.Message = blocks[0].Pos, named(blocks)+": "+fault.Message
	}
	return &fault
}

// named returns `block "a"` or `blocks "a", "b"`.
func named(blocks []*plan.Block) string {
	var names []string
	for _, b := range blocks {
		names = append(names, strconv.Quote(b.Name))
	}
	if len(names) == 1 {
		return "block " + names[0]
	}
	return "blocks " + strings.Join(names, ", ")
}

// kernelsOn returns the blocks whose kernels run on a region's queues, and how
// many kernels those are. If only is not nil, it lists the tasks that count.
func (x *execution) kernelsOn(region *plan.Region, only []any) (blocks []*plan.Block, kernels int) {
	for _, t := range x.plan.Tasks {
		if t.Kind == plan.Kernel && t.Region == region && (only == nil || slices.Contains(only, any(t))) {
			blocks, kernels = append(blocks, t.Blocks...), kernels+1
		}
	}
	return blocks, kernels
}

// deviceFailed gives the failure of a queue to the blocks that it serves.
func (x *execution) deviceFailed(region *plan.Region, err error) error {
	if err == nil {
		return nil
	}
	said := slices.Compact(strings.Split(err.Error(), "\n"))
	blocks, _ := x.kernelsOn(region, nil)
	return blameAll(blocks, flow.Error{Message: region.Device.Name + " failed: " + strings.Join(said, "; "), Err: err})
}

// observer hears of a region's queues.
type observer struct {
	*part
	execution *execution
	region    *plan.Region
}

// Failed implements dma.Observer. Nothing that a device gives after a failure
// can be trusted, so the run does not drain.
func (o observer) Failed(err error) { o.run.abort(o.execution.deviceFailed(o.region, err)) }
