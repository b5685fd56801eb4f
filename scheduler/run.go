package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/compose"
	"github.com/flowrun/flowrun/internal/block/hidden"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/plan"
)

// Running is a graph that has been started. Its methods may be called from
// any goroutine but a block's.
type Running struct {
	options     Options
	listDevices func() ([]dma.Description, error)
	keeper      *Devices        // the options', or the run's own
	stopped     context.Context // ends when the sources are to stop
	stop        context.CancelFunc
	stopping    atomic.Bool
	aborted     atomic.Bool // what is on its way is abandoned
	abandoned   context.Context
	abandon     context.CancelFunc
	unwatch     func() bool // stops listening to Start's context
	done        chan struct{}
	ending      sync.Once
	current     atomic.Pointer[assembly]
	profiler    *profiler // nil unless asked for
	benches     benches

	committing sync.Mutex // guards the two maps
	devices    map[string]*dma.Device
	exposed    map[string]bool
	inUse      sync.RWMutex // read-locked by changes that need the devices open

	mu      sync.Mutex
	errs    []error
	started time.Time
	elapsed time.Duration
	ended   bool
}

// Run runs a graph until its streams end, a block fails or ctx is cancelled.
func Run(ctx context.Context, g *flow.Graph, options Options) (Stats, error) {
	r, err := Start(ctx, g, options)
	if err != nil {
		return Stats{}, err
	}
	err = r.Wait()
	return r.Stats(), err
}

// Start plans a graph, builds its kernels, opens its blocks and sets it going.
// An error here came before any item moved. A block value serves one run.
//
// Cancelling ctx abandons the items that are on their way; [Running.Stop]
// delivers them. A kernel cannot be interrupted, so one that has not returned
// for some seconds is then left running, and named in the error.
func Start(ctx context.Context, g *flow.Graph, options Options) (*Running, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	flat, err := compose.Flatten(g)
	if err != nil {
		return nil, err
	}
	r := newRunning(ctx, options)
	r.unwatch = context.AfterFunc(ctx, func() { r.abort(ctx.Err()) })
	flat = copyGraph(flat)
	config := r.config()
	config.Figures = r.measuredFigures
	p, instances, err := plan.Make(flat, config)
	var a *assembly
	if err == nil {
		a, err = r.assemble(flat, p, instances, nil, nil)
	}
	if err == nil {
		err = a.ready()
	}
	if err != nil {
		return nil, errors.Join(err, r.release(a))
	}
	*hidden.Of(g) = flat
	r.announce(p)
	r.started = time.Now()
	r.profiler.begin(r.started)
	a.start()
	go r.watch()
	return r, nil
}

// Check finds the faults that Start would, without opening any block.
func Check(g *flow.Graph, options Options) error {
	g, err := compose.Flatten(g)
	if err != nil {
		return err
	}
	r := newRunning(context.Background(), options)
	p, instances, err := plan.Make(g, r.config())
	if err != nil {
		return errors.Join(err, r.buildEach(p, instances), r.release(nil))
	}
	a, err := r.assemble(g, p, instances, nil, nil)
	if err == nil {
		err = a.buildKernels()
	}
	return errors.Join(err, r.release(a))
}

func newRunning(ctx context.Context, options Options) *Running {
	r := &Running{
		options: options.withDefaults(), listDevices: sync.OnceValues(dma.List), done: make(chan struct{}),
		devices: map[string]*dma.Device{}, exposed: map[string]bool{}, unwatch: func() bool { return false },
	}
	r.keeper = cmp.Or(options.Devices, &Devices{})
	r.keeper.join()
	if options.Profile || options.Trace != nil {
		r.profiler = &profiler{out: options.Trace}
	}
	// Not ctx's own cancellation: abort must be seen first, or a source that
	// returns early would pass for the end of the stream.
	r.stopped, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.abandoned, r.abandon = context.WithCancel(context.WithoutCancel(ctx))
	return r
}

func (r *Running) config() plan.Config {
	config := r.options.config()
	config.Devices = r.listDevices
	return config
}

func (r *Running) openDevices(p *plan.Plan) error {
	for _, d := range p.Devices {
		if r.devices[d.ID] == nil {
			device, err := r.keeper.open(d.Description)
			if err != nil {
				served := slices.DeleteFunc(slices.Clone(p.Blocks), func(b *plan.Block) bool { return b.Device != d })
				return blameAll(served, flow.Error{Message: err.Error(), Err: err})
			}
			r.devices[d.ID] = device
		}
	}
	return nil
}

// holdingDevices calls f unless the run has ended, and keeps it from
// releasing its devices meanwhile.
func (r *Running) holdingDevices(f func() error) error {
	r.inUse.RLock()
	defer r.inUse.RUnlock()
	r.mu.Lock()
	ended := r.ended
	r.mu.Unlock()
	if ended {
		return ErrEnded
	}
	return f()
}

// buildEach compiles the sound blocks of a graph that could not be planned.
func (r *Running) buildEach(p *plan.Plan, instances plan.Instances) error {
	if r.openDevices(p) != nil {
		return nil // the graph's own faults come first
	}
	var errs []error
	for _, b := range p.Blocks {
		if b.Configured && b.Device != nil {
			errs = append(errs, tryBuild(r.devices[b.Device.ID], []*instance.Instance{instances[b.Name]}, 0))
		}
	}
	return errors.Join(errs...)
}

func (r *Running) announce(p *plan.Plan) {
	for _, d := range p.Devices {
		transfer := "staged"
		if d.Mapped {
			transfer = "mapped"
		}
		r.options.Logger.Info("device: "+d.Name, "id", d.ID, "transfer", transfer)
	}
	if len(p.Devices) == 0 {
		r.options.Logger.Info("device: host")
	}
}

// supervise clears up after an assembly, and after the run if it is the last.
func (r *Running) supervise(a *assembly) {
	r.fail(a.wait())
	<-a.settled
	r.mu.Lock()
	next := a.next.Load()
	if !r.ended {
		r.ended, r.elapsed = next == nil, time.Since(r.started)
	}
	r.mu.Unlock()
	if next != nil {
		r.fail(errors.Join(a.release(), a.closeBlocks(next)))
		next.previous.Store(nil)
		close(next.settled)
		return
	}
	r.inUse.Lock()
	defer r.inUse.Unlock()
	r.fail(r.release(a))
	r.end()
}

// end lets the caller go, once all is released or a kernel has been given up.
func (r *Running) end() {
	r.ending.Do(func() {
		r.fail(r.profiler.end())
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.ended {
			r.ended, r.elapsed = true, time.Since(r.started)
		}
		close(r.done)
	})
}

func (r *Running) release(a *assembly) error {
	r.unwatch()
	r.stop()
	var errs []error
	if a != nil {
		errs = append(errs, a.release(), a.closeBlocks(nil))
	}
	errs = append(errs, r.benches.release())
	return errors.Join(append(errs, r.keeper.leave(r.options.Devices == nil))...)
}

// Stop ends the sources. What they have given still reaches the sinks, and
// the run counts as done.
func (r *Running) Stop() {
	r.stopping.Store(true)
	r.stop()
	for a := r.current.Load(); a != nil; a = a.previous.Load() {
		for _, p := range a.parts {
			p.wakeAll()
		}
	}
}

// Done is closed when the run has ended and released all that it held, but for
// what a kernel that was left running holds.
func (r *Running) Done() <-chan struct{} { return r.done }

// Wait waits for the run to end, and returns what went wrong, if anything did.
func (r *Running) Wait() error {
	<-r.done
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.errs) == 1 {
		return r.errs[0]
	}
	return errors.Join(r.errs...)
}

// fail records an error and stops the run. The other blocks drain, so that
// the sinks keep everything that came before the fault.
func (r *Running) fail(err error) {
	if err == nil {
		return
	}
	const mostErrors = 8 // the rest are consequences
	r.mu.Lock()
	if len(r.errs) < mostErrors && !slices.ContainsFunc(r.errs, func(e error) bool { return e.Error() == err.Error() }) {
		r.errs = append(r.errs, err)
	}
	r.mu.Unlock()
	r.Stop()
}

func (r *Running) abort(cause error) {
	if !r.aborted.Swap(true) {
		r.fail(cause)
		r.abandon()
	}
}
