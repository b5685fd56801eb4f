package scheduler

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/plan"
)

// Running is a graph that has been started. Its methods may be called from
// any goroutine.
type Running struct {
	options  Options
	stopped  context.Context // ends when the sources are to stop
	stop     context.CancelFunc
	stopping atomic.Bool
	aborted  atomic.Bool // what is on its way is abandoned
	done     chan struct{}
	devices  map[string]*dma.Device

	mu       sync.Mutex
	plan     *plan.Plan
	assembly *assembly
	blocks   map[string]*block
	edges    map[[2]string]*edgeCounters
	errs     []error
	started  time.Time
	elapsed  time.Duration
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
// delivers them.
func Start(ctx context.Context, g *flow.Graph, options Options) (*Running, error) {
	r := newRunning(ctx, options)
	err := r.prepare(g)
	if err == nil {
		err = r.assembly.allocate()
	}
	if err == nil {
		// An Open that waits, as for a pipe's reader, hears of ctx through its Env.
		detach := context.AfterFunc(ctx, r.stop)
		if err = ctx.Err(); err == nil {
			err = r.open(r.plan.Blocks)
		}
		if !detach() {
			err = errors.Join(ctx.Err(), err)
		}
	}
	if err != nil {
		return nil, errors.Join(err, r.release())
	}
	r.announce()
	r.started = time.Now()
	r.assembly.start()
	go r.supervise(ctx)
	return r, nil
}

// Check finds the faults that Start would, without opening any block.
func Check(g *flow.Graph, options Options) error {
	r := newRunning(context.Background(), options)
	err := r.prepare(g)
	if err != nil && r.assembly == nil {
		err = errors.Join(err, r.buildEach())
	}
	return errors.Join(err, r.release())
}

func newRunning(ctx context.Context, options Options) *Running {
	r := &Running{
		options: options.withDefaults(), done: make(chan struct{}),
		devices: map[string]*dma.Device{}, blocks: map[string]*block{}, edges: map[[2]string]*edgeCounters{},
	}
	// Not ctx's own cancellation: abort must be seen first, or a source that
	// returns early would pass for the end of the stream.
	r.stopped, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	return r
}

// prepare does all that touches nothing outside the process.
func (r *Running) prepare(g *flow.Graph) (err error) {
	r.plan, err = plan.Make(g, r.options.config())
	for _, b := range r.plan.Blocks {
		r.blocks[b.Name] = r.newBlock(b.Instance)
	}
	if err != nil {
		return err
	}
	if err := r.openDevices(r.plan); err != nil {
		return err
	}
	r.assembly = r.assemble(r.plan, r.blocks)
	return r.assembly.buildKernels()
}

func (r *Running) openDevices(p *plan.Plan) error {
	for _, d := range p.Devices {
		if r.devices[d.ID] == nil {
			device, err := dma.Open(d.Description)
			if err != nil {
				return err
			}
			r.devices[d.ID] = device
		}
	}
	return nil
}

// buildEach compiles the sound blocks of a graph that could not be planned.
func (r *Running) buildEach() error {
	if r.openDevices(r.plan) != nil {
		return nil // the graph's own faults come first
	}
	var errs []error
	for _, planned := range r.plan.Blocks {
		if b := r.blocks[planned.Name]; planned.Configured && planned.Device != nil {
			launcher, err := build(r.devices[planned.Device.ID], []*block{b}, b)
			if errs = append(errs, err); err == nil {
				launcher.Release()
			}
		}
	}
	return errors.Join(errs...)
}

// open opens the blocks that write files last, so that no output is truncated
// for a run that then fails to start.
func (r *Running) open(blocks []*plan.Block) error {
	for _, writes := range []bool{false, true} {
		for _, planned := range blocks {
			if b := r.blocks[planned.Name]; len(planned.Setup.Writes) > 0 == writes {
				if err := b.Open(&b.env); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *Running) announce() {
	for _, d := range r.plan.Devices {
		transfer := "staged"
		if d.Mapped {
			transfer = "mapped"
		}
		r.options.Logger.Info("device: "+d.Name, "id", d.ID, "transfer", transfer)
	}
	if len(r.plan.Devices) == 0 {
		r.options.Logger.Info("device: host")
	}
}

func (r *Running) supervise(ctx context.Context) {
	defer close(r.done)
	forget := context.AfterFunc(ctx, func() { r.abort(ctx.Err()) })
	r.fail(r.assembly.wait())
	forget()
	r.mu.Lock()
	r.elapsed = time.Since(r.started)
	r.mu.Unlock()
	r.fail(r.release())
}

func (r *Running) release() error {
	r.stop()
	var errs []error
	if r.assembly != nil {
		errs = append(errs, r.assembly.release())
	}
	for _, b := range r.blocks {
		errs = append(errs, b.Close())
	}
	for _, d := range r.devices {
		errs = append(errs, d.Close())
	}
	return errors.Join(errs...)
}

// Stop ends the sources. What they have given still reaches the sinks, and
// the run counts as done.
func (r *Running) Stop() {
	r.stopping.Store(true)
	r.stop()
	for _, p := range r.assembly.parts {
		p.wakeAll()
	}
}

// Done is closed when the run has ended and released all that it held.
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
	}
}
