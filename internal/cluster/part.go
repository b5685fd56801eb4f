package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/instance"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/internal/cluster/confine"
	"github.com/flowrun/flowrun/internal/traces"
	"github.com/flowrun/flowrun/scheduler"
)

// drainTime is how long a part that has lost its peers may take to end.
const drainTime = 3 * time.Second

// part is the blocks of one run in one process, on a node or the controller.
type part struct {
	bus, bulk *bus.Bus
	logger    *slog.Logger
	trace     io.Writer
	node      *Node    // nil on the controller, where
	journal   *journal // there is no need of this either

	life    context.Context // its end abandons what is on its way
	abandon func()
	linked  context.Context // its end closes the cuts
	sever   func()
	done    chan struct{} // the scheduler's run has ended

	preparing sync.Mutex // guards the next five, until the part runs
	blocks    []*flow.Node
	root      confine.Root
	mirror    mirror
	cuts      []cut
	tuning    tuning

	running  atomic.Pointer[scheduler.Running]
	stopping atomic.Bool  // the whole run is to stop
	wanted   atomic.Int64 // sinks, and senders that have a reader
	unwanted atomic.Bool

	mu   sync.Mutex
	errs []error
	taps map[string]*tap

	taker traces.Taker
}

func newPart(b *bus.Bus, logger *slog.Logger) *part {
	p := &part{bus: b, logger: logger, done: make(chan struct{}), taps: map[string]*tap{}}
	p.life, p.abandon = context.WithCancel(context.Background())
	p.linked, p.sever = context.WithCancel(p.life)
	return p
}

func (p *part) handle(ctx context.Context, q *request) *reply {
	a := new(reply)
	var err error
	switch running := p.running.Load(); {
	case q.Verb == statusVerb:
		a.Status = p.status(ctx, q)
	case q.Verb <= startVerb:
		err = p.prepare(q, a)
	case running == nil:
		err = errors.New("the run has not started")
	case q.Verb == setVerb:
		err = p.set(running, q)
	case q.Verb == getVerb:
		var value any
		if value, err = running.Get(q.Block, q.Param); err == nil {
			if path, ok := value.(flow.Path); ok {
				value = p.mirror.original(string(path))
			}
			a.Value, err = encodeValue(portable(params.Plain(value)))
		}
	case q.Verb == probeVerb || q.Verb == tracesVerb && len(q.In) == 1:
		a.Snapshots, err = p.probe(ctx, running, q)
	case q.Verb == tapVerb:
		a.Snapshots, err = p.tapNamed(running, q).empty()
	default:
		err = fmt.Errorf("unknown request %d", q.Verb)
	}
	a.Faults = p.faults(err)
	return a
}

func (p *part) faults(err error) []fault {
	if err == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	list := toFaults(err)
	for i := range list {
		f := &list[i]
		f.Pos.File, f.Message, f.Hint = p.mirror.original(f.Pos.File), p.mirror.original(f.Message), p.mirror.original(f.Hint)
	}
	return list
}

func (p *part) set(running *scheduler.Running, q *request) error {
	value, err := decodeValue(q.Value)
	if err != nil {
		return err
	}
	for _, node := range p.blocks {
		if node.Name == q.Block && p.node != nil {
			if value, err = p.confined(running, node, q.Param, value); err != nil {
				return err
			}
		}
	}
	return running.Set(q.Block, q.Param, value)
}

func (p *part) status(ctx context.Context, q *request) (s status) {
	if q.Stop {
		p.stop()
	}
	if q.Sever {
		p.sever()
	}
	if q.Wait {
		select {
		case <-p.done:
		case <-ctx.Done():
		case <-time.After(heartbeat):
		}
	}
	select {
	case <-p.done:
		s.Done = true
	default:
	}
	if running := p.running.Load(); running != nil {
		s.Stats, s.Plan = running.Stats(), running.Plan()
	}
	if p.journal != nil {
		s.Log, s.Logged = p.journal.since(q.Logged)
	}
	p.mu.Lock()
	err := errors.Join(p.errs...)
	p.mu.Unlock()
	s.Stopping, s.Faults = p.stopping.Load(), p.faults(err)
	return s
}

// graph returns the part with its bridges, and with copies of its blocks
// unless it is to run.
func (p *part) graph(q *request, run bool) *flow.Graph {
	g := &flow.Graph{Edges: q.Edges}
	for _, node := range p.blocks {
		if !run {
			node = instance.CopyNode(node)
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, c := range q.Cuts {
		for _, e := range q.Edges {
			if e.To.Block == c.sender() {
				g.Replace(c.sender(), newSender(p, c))
			} else if e.From.Block == c.receiver() {
				g.Replace(c.receiver(), newReceiver(p, c))
			}
		}
	}
	return g
}

func (p *part) start(g *flow.Graph, options scheduler.Options) (err error) {
	if p.bulk == nil {
		if p.bulk, err = p.bus.Bulk(); err != nil {
			return err
		}
	}
	feeds := map[string]bool{}
	for _, e := range g.Edges {
		feeds[e.From.Block] = true
	}
	p.wanted.Store(int64(len(g.Nodes) - len(feeds)))
	options.Trace = p.trace
	running, err := scheduler.Start(p.life, g, options)
	if err != nil {
		return err
	}
	if p.running.Store(running); p.stopping.Load() || p.unwanted.Load() {
		running.Stop()
	}
	go func() {
		if err := running.Wait(); err != nil && p.life.Err() == nil {
			p.fail(err)
		}
		close(p.done)
	}()
	return nil
}

func (p *part) stop() {
	p.stopping.Store(true)
	if running := p.running.Load(); running != nil {
		running.Stop()
	}
}

func (p *part) fail(err error) {
	p.mu.Lock()
	p.errs = append(p.errs, err)
	p.mu.Unlock()
	p.stop()
}

// lostReader ends a part that only feeds readers who have finished. A sender
// would notice that itself, but only with its next item, which may never come.
func (p *part) lostReader() {
	if p.wanted.Add(-1) == 0 {
		p.unwanted.Store(true)
		if running := p.running.Load(); running != nil {
			running.Stop()
		}
	}
}

// release ends the part, so that its sinks keep what they have, and frees all.
func (p *part) release() {
	p.stop()
	p.sever()
	if p.running.Load() != nil {
		select {
		case <-p.done:
		case <-time.After(drainTime):
		}
	}
	p.abandon()
	p.preparing.Lock()
	defer p.preparing.Unlock()
	if p.running.Load() != nil {
		<-p.done
	}
	if p.bulk != nil {
		p.bulk.Close()
	}
	_ = os.RemoveAll(string(p.mirror)) // it is only temporary
}

func (p *part) deleteEdges() {
	p.preparing.Lock()
	defer p.preparing.Unlock()
	deleteEdges(p.bus, p.cuts)
}

// deleteEdges is tried by everyone who knows of a cut, so that any of them may die.
func deleteEdges(b *bus.Bus, cuts []cut) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	for _, c := range cuts {
		_ = c.Delete(ctx, b.JetStream)
	}
}
