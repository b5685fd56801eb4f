package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// The watchdog counts its looks, and not the time, so that a process that was
// itself suspended has no complaint.
const (
	usualLook    = 500 * time.Millisecond
	warnAfter    = 20 // looks at a kernel that does not return; then at each doubling
	tellAfter    = 2  // at a run that has been told to stop
	abandonAfter = 6  // at such a kernel, in a run that is cancelled
	// exactLaunches of each new kernel can be told from its neighbours' on any
	// queue. Most kernels that hang do so at once.
	exactLaunches = 2
)

// watchdog looks at a run now and then, from outside, so the stream pays nothing.
type watchdog struct {
	run      *Running
	queues   map[*dma.Queue]*suspect
	stopping int // looks since the run was told to stop
}

// suspect is a queue of kernels for which the host is waiting.
type suspect struct {
	assembly *assembly
	region   *plan.Region
	ended    int // see *dma.Queue.Waiting
	looks    int // since it last moved
	warned   int // looks, at the last warning
	holdup   dma.Progress
	answer   chan dma.Progress // not nil while the driver is being asked
}

func (r *Running) watch() {
	w := &watchdog{run: r}
	ticker := time.NewTicker(r.options.look)
	defer ticker.Stop()
	for {
		select {
		case <-r.done:
			return
		case <-ticker.C:
			w.look()
		}
	}
}

func (w *watchdog) look() {
	r, stuck := w.run, w.stuck()
	if r.stopping.Load() {
		w.stopping++
	}
	if w.stopping == tellAfter+1 && len(stuck) == 0 {
		if busy := r.busy(); len(busy) > 0 {
			r.options.Logger.Info("waiting for " + named(busy))
		}
	}
	abandon := false
	for _, s := range stuck {
		switch {
		case r.aborted.Load() && s.looks >= abandonAfter:
			r.fail(s.fault("; it is left running, and holds its memory until it or the process ends"))
			abandon = true
		case s.looks >= max(warnAfter, 2*s.warned), s.looks >= tellAfter && w.stopping > tellAfter && s.warned >= 0 && s.warned < warnAfter:
			s.warn()
		}
	}
	if abandon {
		r.end()
	}
}

// stuck returns the queues that have not moved since the last look.
func (w *watchdog) stuck() (stuck []*suspect) {
	before := w.queues
	w.queues = map[*dma.Queue]*suspect{}
	running := map[string]bool{}
	for a := w.run.current.Load(); a != nil; a = a.previous.Load() {
		for key, q := range a.queues {
			waiting, ended := q.Waiting()
			// After the last chunk, only its download may be waiting for the kernels.
			if down := a.queues[queueKey{key.region, plan.Download}]; down != nil {
				fetching, fetched := down.Waiting()
				waiting, ended = waiting || fetching, ended+fetched
			}
			if key.kind != plan.Kernel || !waiting {
				continue
			}
			s := before[q]
			if s == nil || s.ended != ended {
				s = &suspect{assembly: a, region: key.region, ended: ended}
			} else if s.ask(q, w.run.options.look/2); s.looks > 0 {
				stuck, running[s.region.Device.ID] = append(stuck, s), running[s.region.Device.ID] || s.holdup.Running
			}
			w.queues[q] = s
		}
	}
	// A kernel that fills a device holds up the others on it.
	return slices.DeleteFunc(stuck, func(s *suspect) bool { return running[s.region.Device.ID] && !s.holdup.Running })
}

// ask asks from another goroutine: a driver may answer nothing while a kernel runs.
func (s *suspect) ask(q *dma.Queue, patience time.Duration) {
	if s.answer == nil {
		answer := make(chan dma.Progress, 1)
		s.answer = answer
		go func() { answer <- q.Progress() }()
	}
	select {
	case now := <-s.answer:
		if now.Done || s.looks > 0 && now.Turn != s.holdup.Turn {
			s.looks, s.warned = -1, 0
		}
		s.holdup, s.answer = now, nil
	case <-time.After(patience):
	}
	s.looks++
}

// fault names the blocks whose kernel it may be.
func (s *suspect) fault(outcome string) error {
	var tasks []*plan.Task
	for _, t := range s.assembly.plan.Tasks {
		if t.Kind == plan.Kernel && t.Region == s.region && (s.holdup.Owners == nil || slices.Contains(s.holdup.Owners, any(t))) {
			tasks = append(tasks, t)
		}
	}
	whose, hint := "its kernel", "look for a loop that never ends, or a barrier that not every work-item reaches"
	blocks := kernelsOf(tasks, func(*plan.Task) bool { return true })
	if len(tasks) > 1 {
		whose, hint = "one of their kernels", hint+"; a trace (--trace) tells which"
	} else if len(blocks) > 1 {
		whose = "their fused kernel"
	}
	took := (time.Duration(s.looks) * s.assembly.run.options.look).Round(time.Millisecond)
	return blameAll(blocks, flow.Error{Message: fmt.Sprintf("%s has not returned for %v on %s%s", whose, took, s.region.Device.Name, outcome), Hint: hint})
}

func (s *suspect) warn() {
	if s.warned = s.looks; s.looks < warnAfter {
		s.warned = -1
	}
	s.assembly.run.options.Logger.Warn(s.fault("").Error())
}

// busy returns the blocks on the host that have not ended, and whose worker is
// not waiting for another.
func (r *Running) busy() (blocks []*plan.Block) {
	a := r.current.Load()
	for _, t := range a.tasks {
		if t.main != nil && t.plan.Kind != plan.Kernel && (t.state.Load() != parked || t.errand.slow()) && !t.main.mail.isClosed() {
			blocks = append(blocks, t.plan.Blocks...)
		}
	}
	// The ends of an edge between nodes are no blocks of the user's.
	return slices.DeleteFunc(blocks, func(b *plan.Block) bool { return strings.HasPrefix(b.Name, "/") })
}
