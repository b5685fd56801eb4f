package app_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/flowrun/flowrun/blocks/app"
	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/blocks/stream"
	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/testing/delays"
	"github.com/flowrun/flowrun/internal/testing/leaks"
	"github.com/flowrun/flowrun/internal/testing/testdevice"
	"github.com/flowrun/flowrun/kernel"
	"github.com/flowrun/flowrun/scheduler"
)

// program has an OpenCL context of its own, with a queue that writes and one that reads.
type program struct {
	*testing.T
	ctx           context.Context
	context       cl.Context
	writes, reads cl.Queue
	options       scheduler.Options
	pending       sync.WaitGroup
	pushed, freed atomic.Int64
}

func got[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// eachMode runs a test in both transfer modes, with the graph's commands held back at random.
func eachMode(t *testing.T, test func(*program)) {
	device := testdevice.Choose(t)
	for i, transfer := range []string{"staged", "mapped"} {
		t.Run(transfer, func(t *testing.T) {
			leaks.Check(t)
			p := &program{T: t, ctx: patient(t), context: got(cl.NewContext(device.Handle))}
			p.writes, p.reads = got(p.context.NewQueue(device.Handle, 0)), got(p.context.NewQueue(device.Handle, 0))
			p.options = scheduler.Options{Transfer: transfer, Chunk: 1000, Devices: got(scheduler.DevicesOf(p.context))}
			restore := delays.Commands(t, uint64(i))
			test(p)
			restore()
			p.pending.Wait()
			if p.freed.Load() != p.pushed.Load() {
				t.Errorf("%d of %d buffers were freed", p.freed.Load(), p.pushed.Load())
			}
			must(t, errors.Join(p.options.Devices.Close(), p.writes.Release(), p.reads.Release(), p.context.Release()))
		})
	}
}

// late returns a wait list that is complete in a millisecond.
func (p *program) late() []cl.Event {
	event := got(p.context.NewUserEvent())
	must(p, event.Retain())
	p.pending.Go(func() {
		time.Sleep(time.Millisecond)
		must(p, errors.Join(event.SetStatus(cl.Complete), event.Release()))
	})
	return []cl.Event{event}
}

func (p *program) bufferOf(items []uint32) cl.Mem {
	return got(p.context.NewBuffer(cl.MemCopyHostPtr, 4*len(items), unsafe.Pointer(&items[0])))
}

// push writes items late, at an offset in a buffer of rubbish, which is rubbish again as soon as it is free.
func (p *program) push(in *app.DeviceSource[uint32], items []uint32, offset int, labels ...flow.Label) error {
	rubbish := slices.Repeat([]uint32{0xbad}, offset+len(items)+1)
	staged, mem, late := p.bufferOf(items), p.bufferOf(rubbish), p.late()
	ready := got(p.writes.Copy(mem, 4*offset, staged, 0, 4*len(items), late))
	p.pending.Add(1)
	free := func() {
		p.freed.Add(1)
		go func() {
			defer p.pending.Done()
			cleared := got(p.writes.Fill(mem, 0, 4*len(rubbish), []byte{0xee}, nil))
			must(p, errors.Join(cleared.Wait(), cleared.Release(), mem.Release()))
		}()
	}
	p.pushed.Add(1)
	b := app.DeviceBuffer{Mem: mem, Offset: offset, Len: len(items), Ready: ready, Labels: labels, Free: free}
	err := in.Push(p.ctx, b)
	if err != nil {
		free()
	}
	must(p, errors.Join(ready.Release(), late[0].Release(), staged.Release()))
	return err
}

// read releases a loan behind a late command that reads it, and returns what waits for the items.
func (p *program) read(l *app.DeviceLoan) func() []uint32 {
	items, late := make([]uint32, l.Len), p.late()
	pinner := new(runtime.Pinner)
	pinner.Pin(&items[0])
	done := got(p.reads.Read(l.Mem, 4*l.Offset, flow.Cast[byte](items), append(late, l.Ready)))
	must(p, errors.Join(l.Release(done), late[0].Release()))
	return func() []uint32 {
		must(p, errors.Join(done.Wait(), done.Release()))
		pinner.Unpin()
		return items
	}
}

// rest borrows to the end, with no wait for the device before that.
func (p *program) rest(out *app.DeviceSink[uint32], first int) (items []uint32, labels []flow.Label) {
	var reads []func() []uint32
	for next := uint64(first); ; {
		l, err := out.Borrow(p.ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		must(p, err)
		if l.Index != next {
			p.Fatalf("a loan starts at %d, not %d", l.Index, next)
		}
		next, labels, reads = next+uint64(l.Len), append(labels, l.Labels...), append(reads, p.read(l))
	}
	for _, read := range reads {
		items = append(items, read()...)
	}
	return items, labels
}

func (p *program) start(blocks ...flow.Block) *scheduler.Running {
	return start(p.ctx, p.T, chain(blocks...), p.options)
}

// chain names its blocks b0, b1 and so on.
func chain(blocks ...flow.Block) *flow.Graph {
	g := &flow.Graph{}
	var names []string
	for i, b := range blocks {
		names = append(names, fmt.Sprint("b", i))
		g.Add(names[i], b)
	}
	g.Chain(names...)
	return g
}

// lagged adds the item 300 before each, which needs history, and then an argument.
func lagged() *opencl.Kernel {
	const code = `kernel void lagged(global const uint *in, global uint *out, uint add) {
		size_t i = get_global_id(0);
		out[i] = in[i + 300] + in[i] + add;
	}`
	return &opencl.Kernel{Code: code, History: 300, Args: map[string]any{"add": 0}}
}

func laggedOf(x []uint32) []uint32 {
	y := slices.Clone(x)
	for i := 300; i < len(x); i++ {
		y[i] += x[i-300]
	}
	return y
}

func triple() flow.Block { return &opencl.Map{Expr: "3 * x"} }

func tripleOf(x []uint32) (y []uint32) {
	for _, item := range x {
		y = append(y, 3*item)
	}
	return y
}

func moved(r *scheduler.Running) (up, down, copied uint64) {
	for _, e := range r.Stats().Edges {
		up, down, copied = up+e.BytesUploaded, down+e.BytesDownloaded, copied+e.BytesCopied
	}
	return up, down, copied
}

func equal(t testing.TB, got, want []uint32) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("item %d is %#x, not %#x", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d items came, not %d", len(got), len(want))
	}
}

func TestBuffersOfAnySizePassWithNoTransfer(t *testing.T) {
	eachMode(t, func(p *program) {
		for _, noFuse := range []bool{false, true} {
			p.options.NoFuse, p.options.Profile = noFuse, noFuse
			in, out := app.NewDeviceSource[uint32](0), app.NewDeviceSink[uint32]()
			r := p.start(in, lagged(), triple(), &stream.Skip{}, out)
			random, x := rand.New(rand.NewPCG(1, 2)), counting(30_000)
			var marks []flow.Label
			p.pending.Go(func() {
				defer in.Close()
				for at := 0; at < len(x); {
					n := min(len(x)-at, 1+random.IntN([]int{3, 400, 5000}[random.IntN(3)]))
					marks = append(marks, flow.Label{Index: uint64(at + n - 1), Key: "last", Value: n})
					last := flow.Label{Index: uint64(n - 1), Key: "last", Value: n}
					must(p, p.push(in, x[at:at+n], random.IntN(9), last))
					at += n
				}
			})
			y, labels := p.rest(out, 0)
			must(p, r.Wait())
			equal(p, y, tripleOf(laggedOf(x)))
			if up, down, _ := moved(r); up+down > 0 || p.freed.Load() != p.pushed.Load() {
				p.Errorf("%d bytes went up and %d down, and %d buffers were freed", up, down, p.freed.Load())
			}
			if p.pending.Wait(); !slices.Equal(labels, marks) {
				p.Errorf("the labels are %v, not %v", labels, marks)
			}
		}
	})
}

func TestTheHostWaitsForNothingBetweenPushAndBorrow(t *testing.T) {
	eachMode(t, func(p *program) {
		p.options.Chunk = 0
		in, out, x := app.NewDeviceSource[uint32](0), app.NewDeviceSink[uint32](), counting(100_000)
		r, mem, ready := p.start(in, triple(), out), p.bufferOf(x), got(p.context.NewUserEvent())
		var freed atomic.Bool
		free := func() { freed.Store(true) }
		must(p, in.Push(p.ctx, app.DeviceBuffer{Mem: mem, Len: len(x), Ready: ready, Free: free}))
		l := got(out.Borrow(p.ctx))
		if status := got(l.Ready.Status()); status == cl.Complete || freed.Load() {
			p.Errorf("before the input is ready, the output is %v and the input free: %v", status, freed.Load())
		}
		must(p, errors.Join(ready.SetStatus(cl.Complete), in.Close()))
		equal(p, p.read(l)(), tripleOf(x))
		must(p, r.Wait())
		if _, _, copied := moved(r); copied > 0 || r.Stats().Blocks["b1"].Launches != 1 || !freed.Load() {
			p.Errorf("the counters are %+v", r.Stats())
		}
		must(p, errors.Join(ready.Release(), mem.Release()))
	})
}

// byteCounter is a sink whose kernel holds a launch's bytes in an int, as an index into them would be.
type byteCounter struct {
	In    flow.In[uint32]
	total int64
}

func (b *byteCounter) OnDevice() kernel.Stage {
	add := func(result []byte) error {
		b.total += int64(flow.Cast[int32](result)[0])
		return nil
	}
	return kernel.Kernel{
		Name: "count", Source: `kernel void count(FLOW_PARAMS) { *bytes = as_int(4 * FLOW_STEPS); }`,
		Group: 1, Groups: func(int) int { return 1 },
		Args: kernel.Args{"bytes": kernel.Result{Type: flow.I32, Len: 1, Read: add}},
	}
}

// A sink has no output whose chunks would cut the buffer. Nothing touches its pages.
func TestAnIntCanIndexEveryLaunchOfAHugeBuffer(t *testing.T) {
	const bytes = 1 << 31
	if d := testdevice.Choose(t); d.MaxAllocation < bytes {
		t.Skip(d.Name, "has no buffer of 2 GiB")
	}
	eachMode(t, func(p *program) {
		in, sink, mem := app.NewDeviceSource[uint32](0), &byteCounter{}, got(p.context.NewBuffer(0, bytes, nil))
		r := p.start(in, sink)
		must(p, errors.Join(in.Push(p.ctx, app.DeviceBuffer{Mem: mem, Len: bytes / 4}), in.Close(), r.Wait(), mem.Release()))
		if sink.total != bytes {
			p.Errorf("the kernel counted %d bytes, not %d", sink.total, bytes)
		}
	})
}

func TestDeviceEndsMeetTheHost(t *testing.T) {
	eachMode(t, func(p *program) {
		x := counting(5000)
		in, out, direct := app.NewDeviceSource[uint32](0), app.NewSink[uint32](), app.NewDeviceSink[uint32]()
		g := chain(in, out)
		g.Add("direct", direct)
		g.Chain("b0", "direct")
		r := start(p.ctx, p.T, g, p.options)
		probed := make(chan scheduler.Snapshot)
		go func() { probed <- got(r.Probe(p.ctx, "b0", 100)) }()
		var seen scheduler.Snapshot
		pushes := 0
		p.pending.Go(func() {
			defer in.Close()
			for ; seen.Bytes == nil; pushes++ {
				must(p, p.push(in, x, 3))
				select {
				case seen = <-probed:
				default:
				}
			}
		})
		host := sync.OnceValue(func() []uint32 { return pipe{out: out}.rest(p.ctx) })
		go host()
		y, _ := p.rest(direct, 0)
		must(p, r.Wait())
		equal(p, y, slices.Repeat(x, pushes))
		equal(p, host(), y)
		equal(p, flow.Cast[uint32](seen.Bytes), x[:100])

		source, sink := app.NewSource[uint32](0), app.NewDeviceSink[uint32]()
		r = p.start(source, &stream.Delay{Items: 7}, sink)
		go func() { got(source.Push(p.ctx, x)); source.Close() }()
		y, _ = p.rest(sink, 0)
		must(p, r.Wait())
		equal(p, y[7:], x)
	})
}

func TestChangesAndCommitsBetweenPushes(t *testing.T) {
	eachMode(t, func(p *program) {
		const pushes, size = 12, 2500
		in, out, x := app.NewDeviceSource[uint32](0), app.NewDeviceSink[uint32](), counting(pushes*size)
		r := p.start(in, lagged(), out)
		must(p, p.push(in, x[:size], 1))
		first := got(out.Borrow(p.ctx)) // held through it all, by the goroutine that commits and never reads
		for i := 1; i < pushes; i++ {
			g := r.Graph()
			if i%2 == 1 {
				g.Add("spare", &stream.NullSink{})
				g.Chain("b1", "spare")
			} else {
				g.Remove("spare")
			}
			must(p, r.Commit(g))
			if i == 1 {
				must(p, r.Set("b1", "args.add", flow.At{Index: 8*size + 11, Value: 5}))
			}
			if i < 9 { // a push waits while the graph is full
				must(p, p.push(in, x[i*size:][:size], i))
			}
		}
		p.pending.Go(func() {
			must(p, errors.Join(p.push(in, x[9*size:], 0), in.Close()))
		})
		y, _ := p.rest(out, first.Len)
		must(p, r.Wait())
		want := laggedOf(x)
		for i := 8*size + 11; i < len(want); i++ {
			want[i] += 5
		}
		equal(p, append(p.read(first)(), y...), want)
		if up, down, _ := moved(r); up+down > 0 {
			p.Errorf("%d bytes went up and %d down", up, down)
		}
	})
}

func TestEveryEndFreesBuffersAndKeepsLoans(t *testing.T) {
	eachMode(t, func(p *program) {
		x := counting(20_000)
		for _, how := range []string{"stop", "cancel", "failure", "close", "removal"} {
			ctx, cancel := context.WithCancel(p.ctx)
			in, out, fuse := app.NewDeviceSource[uint32](0), app.NewDeviceSink[uint32](), app.NewSource[uint32](0)
			g := chain(in, triple(), out)
			g.Add("fuse", fuse)
			g.Add("fails", flow.Func(func(uint32) uint32 { panic("as planned") }))
			g.Add("null", &stream.NullSink{})
			g.Chain("fuse", "fails", "null")
			r := start(ctx, p.T, g, p.options)
			must(p, errors.Join(p.push(in, x[:15_000], 0), p.push(in, x[15_000:], 0)))
			held := got(out.Borrow(ctx))
			switch how {
			case "stop":
				r.Stop()
			case "cancel":
				cancel()
			case "failure":
				got(fuse.Push(ctx, x[:1]))
			case "close":
				must(p, errors.Join(out.Close(), fuse.Close()))
			case "removal":
				g = r.Graph()
				for _, name := range []string{"b0", "b1", "b2"} {
					g.Remove(name)
				}
				must(p, r.Commit(g))
				r.Stop()
			}
			if err := r.Wait(); (err != nil) != (how == "cancel" || how == "failure") {
				p.Errorf("%s: the run gave %v", how, err)
			}
			if p.freed.Load() != p.pushed.Load() || !errors.Is(p.push(in, x, 0), app.ErrClosed) {
				p.Errorf("%s: a buffer is not free, or the source not closed", how)
			}
			want := tripleOf(x)
			if how == "cancel" || how == "close" {
				want = want[:held.Len]
			}
			y, _ := p.rest(out, held.Len)
			equal(p, append(p.read(held)(), y...), want)
			must(p, held.Release())
			cancel()
		}
	})
}

func TestBadBuffersAreRefused(t *testing.T) {
	eachMode(t, func(p *program) {
		in, out := app.NewDeviceSource[uint32](0), app.NewDeviceSink[uint32]()
		r, other := p.start(in, triple(), out), got(cl.NewContext(got(p.context.Info()).Devices...))
		mem, alien, event := p.bufferOf(counting(10)), got(other.NewBuffer(0, 40, nil)), got(other.NewUserEvent())
		unreadable, failed := got(p.context.NewBuffer(cl.MemWriteOnly, 40, nil)), got(p.context.NewUserEvent())
		must(p, failed.SetStatus(-1))
		for want, b := range map[string]app.DeviceBuffer{
			"scheduler.DevicesOf":        {Mem: alien, Len: 10},
			"event is of another":        {Mem: mem, Len: 10, Ready: event},
			"the program's event":        {Mem: mem, Len: 10, Ready: failed},
			"has no Mem":                 {Len: 10},
			"CL_MEM_WRITE_ONLY":          {Mem: unreadable, Len: 10},
			"10 items from item 1 do":    {Mem: mem, Offset: 1, Len: 10},
			"-1 items from":              {Mem: mem, Len: -1},
			`label "far" is on item 10 `: {Mem: mem, Len: 10, Labels: []flow.Label{{Index: 10, Key: "far"}}},
		} {
			b.Free = func() { p.Error("a buffer that was refused is freed") }
			if err := in.Push(p.ctx, b); err == nil || !strings.Contains(err.Error(), want) {
				p.Errorf("the error is %v, not %q", err, want)
			}
		}
		must(p, errors.Join(in.Push(p.ctx, app.DeviceBuffer{Mem: mem, Len: 10}), in.Close()))
		l := got(out.Borrow(p.ctx))
		if err := l.Release(event); err == nil {
			p.Error("a loan was released after an event of another context")
		}
		equal(p, p.read(l)(), tripleOf(counting(10)))
		must(p, errors.Join(r.Wait(), event.SetStatus(cl.Complete), event.Release(), failed.Release()))
		must(p, errors.Join(mem.Release(), alien.Release(), unreadable.Release(), other.Release()))
	})
}

// With default options the built-in blocks between the two ends stay on the device too.
func TestBuiltInBlocksFollowTheBuffers(t *testing.T) {
	eachMode(t, func(p *program) {
		g := load(p.T, `
blocks:
  in: {type: signal_source, format: cf32, rate: 1M}
  mixer: {type: mixer, frequency: 1k}
  fir: {type: fir, taps: [0.25, 0.5, 0.25], decimate: 2}
  fft: {type: fft, size: 1024}
  power: {type: power}
  out: {type: null_sink}
connect: in -> mixer -> fir -> fft -> power -> out`)
		g.Replace("in", app.NewDeviceSource[complex64](1e6))
		g.Replace("out", app.NewDeviceSink[float32]())
		for _, e := range got(scheduler.Explain(g, scheduler.Options{Devices: p.options.Devices})).Edges {
			if e.Memory != "device" {
				p.Errorf("the plan has %+v", e)
			}
		}
	})
}

func TestAGPUTakesALargeBufferInOneLaunch(t *testing.T) {
	device := testdevice.Choose(t)
	defer clhook.Disguise(func(d *cl.DeviceInfo) {
		d.Name, d.Type, d.UnifiedMemory, d.GlobalMemory, d.MaxAllocation = "large", cl.DeviceGPU, false, 16<<30, 4<<30
	})()
	g := chain(app.NewDeviceSource[uint32](0), triple(), triple(), app.NewDeviceSink[uint32]())
	edges := got(scheduler.Explain(g, scheduler.Options{Device: device.ID})).Edges
	if last := edges[len(edges)-1]; 4*last.Chunk != 256<<20 || last.Memory != "device" {
		t.Errorf("the plan has %+v", edges)
	}
}
