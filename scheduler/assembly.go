package scheduler

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/plan"
)

// assembly is a plan made real: its tasks, and the queues and pools they use.
type assembly struct {
	run     *Running
	plan    *plan.Plan
	tasks   []*task
	parts   []*part
	queues  map[queueKey]*dma.Queue
	writers map[*plan.Stream]*writer
}

// queueKey names a queue. A staged region has one each for uploads, kernels
// and downloads, so that the three overlap. A mapped one has nothing to
// overlap, and with one queue needs no events.
type queueKey struct {
	region *plan.Region
	kind   plan.Kind
}

// assemble makes the tasks and joins them. It allocates nothing on a device.
func (r *Running) assemble(p *plan.Plan, blocks map[string]*block) *assembly {
	a := &assembly{run: r, plan: p, queues: map[queueKey]*dma.Queue{}, writers: map[*plan.Stream]*writer{}}
	workers := make([]*worker, p.Workers)
	for _, set := range p.Parts {
		part := &part{run: r}
		for _, planned := range set {
			if workers[planned.Worker] == nil {
				workers[planned.Worker] = &worker{run: r, part: part, wake: make(chan struct{}, 1)}
				part.workers = append(part.workers, workers[planned.Worker])
			}
			t := a.newTask(planned, workers[planned.Worker], blocks)
			t.worker.tasks, part.tasks = append(t.worker.tasks, t), append(part.tasks, t)
		}
		a.parts, a.tasks = append(a.parts, part), append(a.tasks, part.tasks...)
	}
	for _, t := range a.tasks {
		for _, feed := range t.plan.In {
			a.addReader(t, feed)
		}
	}
	return a
}

func (a *assembly) newTask(planned *plan.Task, w *worker, blocks map[string]*block) *task {
	t := &task{worker: w, plan: planned, shape: planned.Shape(), lead: planned.Shape().Lead}
	t.chooseAction()
	for _, member := range planned.Blocks {
		b := blocks[member.Name]
		if t.blocks = append(t.blocks, b); member == planned.Main {
			t.main = b
		}
		for _, e := range member.Inputs {
			b.edges = append(b.edges, a.run.countersOf(e))
		}
	}
	for _, s := range planned.Out {
		a.writers[s] = &writer{
			task: t, size: s.Type.Size(), capacity: s.Chunk, batch: s.Batch,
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
		task: t, from: from, edge: a.run.countersOf(edge), slack: feed.Slack,
		size: from.size, history: t.shape.History, consume: t.shape.Consume, kept: seam{size: from.size},
	}
	t.in, from.readers = append(t.in, r), append(from.readers, r)
	from.live.Add(1)
}

// buildKernels compiles side by side, and reports every failure.
func (a *assembly) buildKernels() error {
	errs := make([]error, len(a.tasks))
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range a.run.devices {
		if strings.Contains(d.Name, "Oclgrind") { // it crashes when two threads make programs at once
			builds.SetLimit(1)
		}
	}
	for i, t := range a.tasks {
		if t.plan.Kind == plan.Kernel {
			builds.Go(func() error {
				t.launcher, errs[i] = build(a.run.devices[t.plan.Device.ID], t.blocks, t.main)
				return nil
			})
		}
	}
	return errors.Join(append(errs, builds.Wait())...)
}

// allocate gives the tasks their queues and pools.
func (a *assembly) allocate() error {
	for _, t := range a.tasks {
		if err := a.equip(t); err != nil {
			if t.main == nil {
				return t.plan.Edge.To.Blame(err)
			}
			return t.main.Blame(err)
		}
	}
	return nil
}

func (a *assembly) equip(t *task) (err error) {
	if kind := t.plan.Kind; kind != plan.Work && kind != plan.Gate {
		if t.queue, err = a.queue(t, t.plan.Region, kind); err != nil {
			return err
		}
		t.readQueue = t.queue
	}
	for _, r := range t.in {
		if t.plan.Kind == plan.Kernel {
			r.kept.queue = t.queue
		}
		if err := r.begin(); err != nil {
			return err
		}
	}
	for i, s := range t.plan.Out {
		if t.plan.Kind != plan.Gate || t.lead > 0 {
			if t.out[i].pool, err = a.pool(t, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *assembly) queue(user *task, region *plan.Region, kind plan.Kind) (*dma.Queue, error) {
	if region.Device.Mapped {
		kind = plan.Kernel
	}
	key := queueKey{region, kind}
	if a.queues[key] == nil {
		q, err := a.run.devices[region.Device.ID].NewQueue(user.part)
		if err != nil {
			return nil, err
		}
		a.queues[key] = q
	}
	if !slices.Contains(user.queues, a.queues[key]) {
		user.queues = append(user.queues, a.queues[key])
	}
	return a.queues[key], nil
}

func (a *assembly) pool(t *task, s *plan.Stream) (_ *dma.Pool, err error) {
	w := a.writers[s]
	config := dma.PoolConfig{Memory: s.Memory, Fill: dma.ByQueue, Queue: t.queue, Depth: s.Depth, Writer: t.worker, Readers: w}
	switch t.plan.Kind {
	case plan.Work:
		config.Fill = dma.ByHost
	case plan.Map:
		config.Fill = dma.ByMapping
	case plan.Gate: // only for its lead
		const mostZeros = 1 << 20
		w.capacity, config.Depth, config.Memory = min(t.lead, max(1, mostZeros/w.size)), 1, dma.Host
		if s.Home != nil {
			config.Memory = dma.OnDevice
		}
	}
	if s.Owner != nil {
		config.Device = a.run.devices[s.Owner.ID]
	}
	if s.Home != nil && config.Queue == nil {
		if config.Queue, err = a.queue(t, s.Region(), plan.Kernel); err != nil {
			return nil, err
		}
	}
	config.Size = w.capacity * w.size
	return dma.NewPool(config)
}

func (a *assembly) start() {
	for _, t := range a.tasks {
		if lanes := t.plan.Lanes; lanes > 1 {
			t.crew = newCrew(lanes)
			t.main.env.Spread, t.main.env.Lanes = t.crew.spread, lanes
		}
	}
	for _, p := range a.parts {
		p.active.Add(int64(len(p.workers)))
		p.left.Add(len(p.workers))
		for _, w := range p.workers {
			go w.loop()
		}
	}
}

// wait returns when the tasks have ended and the devices have caught up.
func (a *assembly) wait() error {
	for _, p := range a.parts {
		p.left.Wait()
	}
	// Twice: a chunk that one queue lets go may put a command on another.
	var errs []error
	for range 2 {
		for _, q := range a.queues {
			errs = append(errs, q.Finish())
		}
	}
	return errors.Join(errs...)
}

// release frees what the tasks used. None may be running.
func (a *assembly) release() error {
	var errs []error
	for _, q := range a.queues {
		errs = append(errs, q.Close())
	}
	for _, t := range a.tasks {
		if t.launcher != nil {
			t.launcher.Release()
		}
		for _, r := range t.in {
			errs = append(errs, r.kept.buffer.Release())
		}
		for _, w := range t.out {
			if w.pool != nil {
				errs = append(errs, w.pool.Close())
			}
		}
	}
	return errors.Join(errs...)
}
