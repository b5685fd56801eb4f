package scheduler

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/instance"
	"github.com/flowrun/flowrun/internal/suggest"
)

// Snapshot is a run of consecutive items, copied from a stream.
type Snapshot struct {
	Stream flow.Stream
	Index  uint64 // of the first item
	Bytes  []byte // see flow.Cast
	Labels []flow.Label
}

// probe is a snapshot being taken.
type probe struct {
	Snapshot
	port, items int
	taken       int
	done        chan struct{}
	tap         *tap // if not nil, the probe is never full
}

// exposure is how long a fused edge stays in memory after it was last probed.
const exposure = 5 * time.Second

// Probe returns the next items that an output gives, or fewer if the run
// ends first. The output is named as "block.port", or "block" if it has one.
// Only those items leave the device, and while nobody probes there is no cost.
// The kernels on both sides of a fused edge are parted until the probing stops.
func (r *Running) Probe(ctx context.Context, output string, items int) (Snapshot, error) {
	p := &probe{items: items, done: make(chan struct{})}
	_, detach, err := r.attach(output, p)
	if err != nil {
		return Snapshot{}, err
	}
	defer detach()
	select {
	case <-p.done:
	case <-ctx.Done():
		return Snapshot{}, ctx.Err()
	case <-r.done:
		if p.taken == 0 {
			return Snapshot{}, ErrEnded
		}
	}
	p.Bytes = p.Bytes[:p.taken*p.Stream.Type.Size()]
	return p.Snapshot, nil
}

// attach puts a probe on an output.
func (r *Running) attach(output string, p *probe) (b *block, detach func(), err error) {
	name, port, _ := strings.Cut(output, ".")
	if b, err = r.blockNamed(name); err != nil {
		return nil, nil, err
	}
	model := b.model.Load()
	names := instance.Names(model.Out)
	if p.port = slices.Index(names, port); port == "" && len(names) == 1 {
		p.port = 0
	}
	if p.port < 0 {
		return nil, nil, &flow.Error{Block: name, Message: fmt.Sprintf("it has no output %q", port), Hint: suggest.Name(port, "outputs", names)}
	}
	labelsOnly := p.tap != nil && p.items == 0
	if most := instance.MostStepBytes / model.Setup.Out[p.port].Type.Size(); p.items < 1 && !labelsOnly || p.items > most {
		return nil, nil, &flow.Error{Block: name, Message: fmt.Sprintf("a probe takes 1 to %d items", most)}
	}
	if err := r.expose(b); err != nil {
		return nil, nil, err
	}
	b.changeProbes(func(probes []*probe) []*probe { return append(probes, p) })
	return b, func() {
		b.changeProbes(func(probes []*probe) []*probe {
			return slices.DeleteFunc(probes, func(other *probe) bool { return other == p })
		})
		b.renew()
	}, nil
}

// renew prolongs the block's exposure, and reports whether it had one.
func (b *block) renew() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	renewed := b.lease != nil && b.lease.Stop()
	if renewed {
		b.lease.Reset(exposure)
	}
	return renewed
}

// changeProbes replaces the list, so that the task can read it without a lock.
func (b *block) changeProbes(change func([]*probe) []*probe) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var probes []*probe
	if old := b.probes.Load(); old != nil {
		probes = slices.Clone(*old)
	}
	if probes = change(probes); len(probes) == 0 {
		b.probes.Store(nil)
	} else {
		b.probes.Store(&probes)
	}
}

// expose gets a block's output out of the registers of a fused kernel, for a while.
func (r *Running) expose(b *block) error {
	if t := b.task.Load(); b.renew() || b == t.blocks[len(t.blocks)-1] {
		return nil
	}
	if err := r.replan(func(*edit) { r.exposed[b.Name] = true }); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lease = time.AfterFunc(exposure, func() {
		if b.probes.Load() != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.lease.Reset(exposure)
			return
		}
		_ = r.replan(func(*edit) { delete(r.exposed, b.Name) }) // on failure the run goes on as it is
	})
	return nil
}

// serveProbes copies what a call has just written to those who asked for it.
func (t *task) serveProbes() error {
	if t.main == nil {
		return nil
	}
	probes := t.blocks[len(t.blocks)-1].probes.Load()
	if probes == nil {
		return nil
	}
	for _, p := range *probes {
		w, stream := t.out[p.port], t.outputs()[p.port]
		if p.tap != nil {
			if err := t.serveTap(p, w, stream); err != nil {
				return err
			}
			continue
		}
		n := min(w.made, p.items-p.taken)
		if n == 0 {
			continue
		}
		if p.taken == 0 || p.Stream.Type != stream.Type {
			p.Snapshot, p.taken = Snapshot{Stream: stream, Index: uint64(w.pos), Bytes: make([]byte, p.items*w.size)}, 0
		}
		p.Labels = w.appendLabels(p.Labels, n)
		dst := dma.View{Bytes: p.Bytes[p.taken*w.size:][:n*w.size]}
		p.taken += n
		finish := func() {}
		if p.taken == p.items {
			finish = func() { close(p.done) }
		}
		if err := t.copyOut(dst, w, n, finish); err != nil {
			return err
		}
	}
	return nil
}

// appendLabels adds those on the first n items that the call wrote.
func (w *writer) appendLabels(labels []flow.Label, n int) []flow.Label {
	for _, l := range w.labels {
		if at := int64(l.Index); at >= w.pos && at < w.pos+int64(n) {
			labels = append(labels, l)
		}
	}
	return labels
}

func (t *task) copyOut(dst dma.View, w *writer, n int, finish func()) error {
	var src dma.View
	queue := t.queue
	if t.shape.Gate {
		src, queue = t.in[0].shown(0, n), t.in[0].kept.queue
	} else {
		src = w.view(n)
	}
	if queue == nil {
		copy(dst.Bytes, src.Bytes)
		finish()
		return nil
	}
	if t.shape.Gate {
		chunk := t.in[0].front.chunk
		chunk.Retain()
		defer chunk.ReleaseAfter(queue)
		if err := queue.Await(chunk); err != nil {
			return err
		}
	}
	if err := queue.Download(dst, src); err != nil {
		return err
	}
	queue.Then(func() {
		runtime.KeepAlive(dst.Bytes)
		finish()
	})
	return nil
}
