package scheduler

import (
	"errors"
	"slices"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/internal/plan"
)

// queueKey names a queue. A staged region has one each for uploads, kernels
// and downloads, so that the three overlap. A mapped one has nothing to
// overlap and a serial one too little, and one queue needs fewer events.
type queueKey struct {
	region *plan.Region
	kind   plan.Kind
}

// equip gives a task its queue and its readers' history.
func (a *assembly) equip(t *task) (err error) {
	var inDevice *dma.Queue // where its readers find their items, unless on the host
	switch kind := t.plan.Kind; {
	case kind == plan.Gate && t.plan.Region != nil:
		inDevice, err = a.queue(t, t.plan.Region, plan.Kernel)
	case kind != plan.Work && kind != plan.Gate:
		if t.queue, err = a.queue(t, t.plan.Region, kind); kind == plan.Kernel {
			inDevice = t.queue
		}
	}
	for i, r := range t.in {
		if r.kept.queue, r.kept.shared = inDevice, t.shared; err == nil && t.phase != waiting {
			err = r.lengthen(t.shape.HistoryOn(i))
		}
	}
	return err
}

func (a *assembly) queue(user *task, region *plan.Region, kind plan.Kind) (*dma.Queue, error) {
	if region.Device.Mapped || region.Serial {
		kind = plan.Kernel
	}
	key := queueKey{region, kind}
	if a.queues[key] == nil {
		q, err := dma.NewQueue(a.run.devices[region.Device.ID], observer{user.part, a, region}, a.run.queueMode(region, kind))
		if err != nil {
			return nil, err
		}
		a.queues[key] = q
	}
	if !slices.Contains(user.queues, a.queues[key]) {
		user.queues = append(user.queues, a.queues[key])
	}
	if region.Serial && user.plan.Worker == region.Worker {
		user.polled = a.queues[key]
	}
	return a.queues[key], nil
}

func (r *Running) queueMode(region *plan.Region, kind plan.Kind) (mode dma.QueueMode) {
	// Keeping times costs a CPU device little, so it need not change lanes.
	if r.options.Trace != nil || r.options.Profile && region.Device.IsCPU() {
		mode = dma.Timed
	}
	if !region.Device.Mapped && kind == plan.Kernel {
		mode |= dma.FewEvents
	}
	return mode
}

func (a *assembly) addPool(t *task, w *writer, s *plan.Stream) (err error) {
	config := dma.PoolConfig{Memory: s.Memory, Shared: s.Shared, Fill: dma.ByQueue, Queue: t.queue, Depth: s.Depth, Writer: t.worker, Readers: w}
	switch w.capacity = s.Chunk; t.plan.Kind {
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
			return err
		}
	}
	config.Size, config.Private = w.capacity*w.size, s.Home != nil && (s.Inline || s.Home.Mapped || s.Region().Serial)
	if !s.Inline || config.Memory != dma.Host && config.Memory != dma.OnDevice {
		w.pool, err = t.newPool(config)
		return err
	}
	key := stockKey{t.worker, config.Memory, config.Shared, config.Queue, config.Size}
	config.ShareWith = a.stocks[key]
	w.pool, err = t.newPool(config)
	a.stocks[key] = w.pool
	return err
}

// stockKey names the pools that trade chunks. One worker may run host blocks
// and kernels, and those of several devices.
type stockKey struct {
	worker *worker
	memory dma.Memory
	shared bool
	queue  *dma.Queue
	size   int
}

// newPool returns a pool that lasts as long as the task's plan.
func (t *task) newPool(config dma.PoolConfig) (*dma.Pool, error) {
	p, err := dma.NewPool(config)
	if err == nil {
		t.pools = append(t.pools, p)
	}
	return p, err
}

// enlarge moves a writer to a pool of larger chunks, while the old ones drain.
func (w *writer) enlarge(items int) (err error) {
	if err := w.publish(); err != nil {
		return err
	}
	if w.chunk != nil {
		w.chunk.Release()
	}
	config := w.pool.PoolConfig
	w.chunk, w.capacity = nil, max(items, 2*w.capacity)
	config.Size, config.ShareWith = w.capacity*w.size, nil
	w.pool, err = w.task.newPool(config)
	return err
}

// release frees what the tasks used. None may be running.
func (a *assembly) release() error {
	var errs []error
	for key, q := range a.queues {
		errs = append(errs, a.deviceFailed(key.region, q.Close()))
	}
	for _, t := range a.tasks {
		if t.interrupt(); t.launcher != nil {
			t.launcher.Release()
		}
		err := t.closePools()
		for _, r := range t.in {
			err = errors.Join(err, r.kept.buffer.Release(), r.spare.Release())
		}
		for _, w := range t.out {
			err = errors.Join(err, w.spare.Release())
		}
		if err != nil { // the rest is the same again
			errs = append(errs, t.blame(faults.Split(err)[0]))
		}
	}
	return errors.Join(errs...)
}
