package scheduler

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/plan"
)

// assembly is a plan made real: its tasks, and the queues and pools they use.
// A run has one, or two while a commit passes through.
type assembly struct {
	run        *Running
	graph      *flow.Graph
	plan       *plan.Plan
	generation int

	blocks   map[string]*block
	byValue  map[flow.Block]*block
	models   map[*block]*instance.Instance // planned in the place of the blocks that were running
	taskOf   map[*block]*task
	tasks    []*task
	parts    []*part
	counters map[[2]string]*edgeCounters
	queues   map[queueKey]*dma.Queue
	stocks   map[stockKey]*dma.Pool
	writers  map[*plan.Stream]*writer
	recorded map[string]string // the files that earlier plans wrote, each with its block

	heldLeads []*task // the gates whose lead may reach a file

	previous, next atomic.Pointer[assembly]
	settled        chan struct{} // closed when the previous one is gone
	hurry          chan struct{} // closed when a commit waits for this one to go
}

// assemble makes the tasks and joins them. It touches no running block, and
// allocates nothing on a device. kept has the blocks that previous runs.
func (r *Running) assemble(g *flow.Graph, p *plan.Plan, instances plan.Instances, previous *assembly, kept map[string]*block) (*assembly, error) {
	if err := r.openDevices(p); err != nil {
		return nil, err
	}
	a := &assembly{
		run: r, graph: g, plan: p, settled: make(chan struct{}), hurry: make(chan struct{}),
		blocks: map[string]*block{}, byValue: map[flow.Block]*block{}, models: map[*block]*instance.Instance{}, taskOf: map[*block]*task{},
		counters: map[[2]string]*edgeCounters{}, queues: map[queueKey]*dma.Queue{}, writers: map[*plan.Stream]*writer{},
		stocks: map[stockKey]*dma.Pool{},
	}
	if a.previous.Store(previous); previous == nil {
		close(a.settled)
	} else {
		a.generation = previous.generation + 1
	}
	for _, planned := range p.Blocks {
		b := kept[planned.Name]
		if b == nil {
			b = r.newBlock(instances[planned.Name])
		} else {
			a.models[b] = instances[planned.Name]
		}
		a.blocks[planned.Name], a.byValue[b.Block] = b, b
	}
	workers := make([]*worker, p.Workers)
	for _, set := range p.Parts {
		part := &part{run: r}
		for _, planned := range set {
			if workers[planned.Worker] == nil {
				workers[planned.Worker] = &worker{run: r, part: part, wake: make(chan struct{}, 1)}
				part.workers = append(part.workers, workers[planned.Worker])
			}
			t := a.newTask(planned, workers[planned.Worker])
			t.tasks, part.tasks = append(t.tasks, t), append(part.tasks, t)
		}
		a.parts, a.tasks = append(a.parts, part), append(a.tasks, part.tasks...)
	}
	for _, t := range a.tasks {
		for _, feed := range t.plan.In {
			a.addReader(t, feed)
		}
		if t.lead > 0 && t.feedsFile() {
			a.heldLeads = append(a.heldLeads, t)
		}
	}
	return a, nil
}

func (a *assembly) newTask(planned *plan.Task, w *worker) *task {
	t := &task{worker: w, assembly: a, plan: planned, shape: *planned.Shape(), lead: planned.Shape().Lead, interrupt: func() {}}
	if t.chooseAction(); planned.Kind == plan.Kernel {
		t.device = a.run.devices[planned.Device.ID]
	}
	for i, member := range planned.Blocks {
		b := a.blocks[member.Name]
		if t.blocks, a.taskOf[b] = append(t.blocks, b), t; member == planned.Main {
			t.main = b
			t.context, t.interrupt = context.WithCancel(b.life)
		}
		if i > 0 {
			t.joints = append(t.joints, a.countersOf(member.Inputs[0]))
		}
		for _, link := range member.Sends {
			t.routes = append(t.routes, &route{Link: link, from: t, to: a.blocks[link.To.Name], counters: a.countersOf(link)})
		}
		var awaited *baton
		if a.models[b] != nil {
			old := a.previous.Load().taskOf[b]
			awaited, t.phase = old.batons[slices.Index(old.blocks, b)], waiting
		}
		t.awaited, t.batons = append(t.awaited, awaited), append(t.batons, &baton{})
	}
	if t.shared {
		t.errand = t.newErrand()
	}
	for _, s := range planned.Out {
		a.writers[s] = &writer{
			task: t, size: s.Type.Size(), produce: t.shape.ProduceOn(s.Port), capacity: s.Chunk, batch: s.Batch,
			paced: planned.Kind == plan.Kernel && len(planned.In) == 0,
		}
		t.out = append(t.out, a.writers[s])
	}
	return t
}

func (a *assembly) addReader(t *task, feed *plan.Feed) {
	edge, from := feed.Edge, a.writers[feed.From]
	if edge == nil {
		edge = t.plan.Edge
	}
	r := &reader{
		task: t, from: from, edge: a.countersOf(edge), slack: feed.Slack,
		size: from.size, consume: t.shape.ConsumeOn(feed.Port), kept: seam{size: from.size},
	}
	t.in, from.readers = append(t.in, r), append(from.readers, r)
	from.live.Add(1)
}

// ready does all that can fail before the tasks start, and opens blocks last.
func (a *assembly) ready() error {
	if err := a.buildKernels(); err != nil {
		return err
	}
	for _, t := range a.tasks {
		if err := a.equip(t); err != nil {
			return t.blame(err)
		}
	}
	if err := a.allocate(); err != nil {
		return err
	}
	if err := a.checkFiles(); err != nil {
		return err
	}
	// Writers come last, since one may empty its file as it opens.
	for _, writes := range []bool{false, true} {
		for _, planned := range a.plan.Blocks {
			if b := a.blocks[planned.Name]; a.models[b] == nil && len(plan.Files(planned.Setup.Writes)) > 0 == writes {
				if err := b.Open(&b.env); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// buildKernels compiles side by side, and reports every failure.
func (a *assembly) buildKernels() error {
	errs := make([]error, len(a.tasks))
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range a.tasks {
		if t.plan.Kind != plan.Kernel {
			continue
		}
		builds.Go(func() error {
			if t.phase == waiting {
				errs[i] = t.rehearse(a.models)
			} else {
				errs[i] = t.build()
			}
			return nil
		})
	}
	return errors.Join(append(errs, builds.Wait())...)
}

func (a *assembly) start() {
	for _, t := range a.tasks {
		for _, b := range t.blocks {
			b.task.Store(t)
		}
		a.run.profiler.attach(t)
		for _, r := range t.routes {
			r.to.mail.join(r)
		}
		if t.phase == waiting {
			t.part.active.Add(1) // waiting for another plan is no stall
		} else {
			t.adopt()
		}
	}
	for _, p := range a.parts {
		p.active.Add(int64(len(p.workers)))
		p.left.Add(len(p.workers))
	}
	a.run.current.Store(a)
	for _, p := range a.parts {
		for _, w := range p.workers {
			go w.loop()
		}
	}
	go a.run.supervise(a)
}

// adopt makes the task the one that runs its main block.
func (t *task) adopt() {
	b := t.main
	if b == nil {
		return
	}
	b.env.Hurry = t.assembly.hurry
	b.env.Context, b.env.Spread, b.env.Lanes = t.context, alone, t.plan.Cores
	if t.plan.Cores > 1 {
		t.crew = newCrew(t.plan.Cores)
		b.env.Spread = t.crew.spread
	}
	b.mail.mu.Lock()
	defer b.mail.mu.Unlock()
	b.mail.owner, t.productive = t, t.assembly.models[b] != nil
}

// wait returns when the tasks have ended and the devices have caught up.
func (a *assembly) wait() error {
	for _, p := range a.parts {
		p.left.Wait()
	}
	// Twice: a chunk that one queue lets go may put a command on another.
	var errs []error
	for range 2 {
		for key, q := range a.queues {
			errs = append(errs, a.deviceFailed(key.region, q.Finish()))
		}
	}
	return errors.Join(errs...)
}

// closeBlocks ends those that are not in another assembly, which may be nil.
func (a *assembly) closeBlocks(other *assembly) error {
	var errs []error
	for _, planned := range a.plan.Blocks {
		if b := a.blocks[planned.Name]; other == nil || other.taskOf[b] == nil {
			errs = append(errs, b.shut())
		}
	}
	return errors.Join(errs...)
}
