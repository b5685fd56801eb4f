package devicebench

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"

	"github.com/flowrun/flowrun/cl"
)

// Transfer is the rates for one size, when each transfer is waited for.
type Transfer struct {
	Bytes    int      `json:"bytes"`
	Pageable BothWays `json:"pageable"`
	Pinned   BothWays `json:"pinned"`
	// Mapped is to map the device's buffer, copy on the host, and unmap.
	Mapped BothWays `json:"mapped"`
	// Device is a copy within the device, with each byte counted once.
	Device float64 `json:"device"`
}

// BothWays is the rates to and from the device.
type BothWays struct {
	Up   float64 `json:"up"`
	Down float64 `json:"down"`
}

func (r *rig) transfers(report *Report) {
	most := int(min(64<<20, r.Device.MaxAllocation))
	mem, other, pinned, pageable := r.Buffer(0, most), r.Buffer(0, most), r.Pinned(most), bytes.Repeat([]byte{1}, most)
	var held runtime.Pinner // against Go's collector only
	held.Pin(&pageable[0])
	defer held.Unpin()
	for _, size := range []int{4 << 10, 64 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20} {
		if size > most || r.Err != nil {
			break
		}
		rate := func(command func() (cl.Event, error)) float64 {
			return float64(size) * r.Rate(span, 1, func(int) [2]cl.Event { return [2]cl.Event{r.Event(command())} })
		}
		copied := func(host []byte) BothWays {
			return BothWays{
				rate(func() (cl.Event, error) { return r.Queue.Write(mem, 0, host[:size], nil) }),
				rate(func() (cl.Event, error) { return r.Queue.Read(mem, 0, host[:size], nil) }),
			}
		}
		mapped := func(flags cl.MapFlags, use func(view []byte)) float64 {
			return rate(func() (cl.Event, error) {
				view, event, err := r.Queue.Map(mem, flags, 0, size, nil)
				if r.Wait(r.Event(event, err)); r.Err != nil {
					return 0, r.Err
				}
				use(view)
				return r.Queue.Unmap(mem, view, nil)
			})
		}
		report.Transfers = append(report.Transfers, Transfer{
			Bytes: size, Pageable: copied(pageable), Pinned: copied(pinned),
			Mapped: BothWays{
				mapped(cl.MapWriteInvalidate, func(view []byte) { copy(view, pageable) }),
				mapped(cl.MapRead, func(view []byte) { copy(pageable, view) }),
			},
			Device: rate(func() (cl.Event, error) { return r.Queue.Copy(other, 0, mem, 0, size, nil) }),
		})
	}
}

// Overlap is the rate at which chunks go up, through a kernel and down again,
// with one arrangement of queues.
type Overlap struct {
	Queues string  `json:"queues"`
	Rate   float64 `json:"rate"`
	Gain   float64 `json:"gain"` // over blocking
}

func (r *rig) overlap(report *Report) {
	const depth = 4
	src, dst := r.Pinned(ChunkBytes), r.Pinned(depth*ChunkBytes)
	var in, out [depth]cl.Mem
	for i := range depth {
		in[i], out[i] = r.Buffer(0, ChunkBytes), r.Buffer(0, ChunkBytes)
	}
	want := bytes.Repeat(floats(3), len(dst)/len(floats(3)))
	measure := func(name string, blocking bool, up, run, down cl.Queue) {
		// then orders a command behind e, which OpenCL allows once e's queue is flushed.
		then := func(q cl.Queue, e cl.Event) []cl.Event {
			if r.Check(q.Flush()); blocking {
				r.Check(e.Wait())
			}
			return []cl.Event{e}
		}
		clear(dst)
		rate := ChunkBytes * r.Rate(4*span, depth, func(slot int) [2]cl.Event {
			r.Check(errors.Join(r.twice.SetMem(0, in[slot]), r.twice.SetMem(1, out[slot])))
			sent := r.Event(up.Write(in[slot], 0, src, nil))
			ran := r.Event(run.Launch(r.twice, cl.Range{Global: [3]int{ChunkBytes / valueBytes}}, then(up, sent)))
			back := r.Event(down.Read(out[slot], 0, dst[slot*ChunkBytes:][:ChunkBytes], then(run, ran)))
			then(down, back)
			r.Check(errors.Join(sent.Release(), ran.Release()))
			return [2]cl.Event{back}
		})
		if !bytes.Equal(dst, want) {
			r.Check(fmt.Errorf("wrong values came back with the queues %q", name))
		}
		report.Overlap = append(report.Overlap, Overlap{Queues: name, Rate: rate})
		report.Overlap[len(report.Overlap)-1].Gain = rate / report.Overlap[0].Rate
	}
	a, b, c := r.Queue, r.NewQueue(0), r.NewQueue(0)
	if r.Err != nil {
		return
	}
	measure("blocking", true, a, a, a)
	measure("one", false, a, a, a)
	if r.Device.QueueFlags&cl.QueueOutOfOrder != 0 {
		loose := r.NewQueue(cl.QueueOutOfOrder)
		measure("out-of-order", false, loose, loose, loose)
	}
	measure("two", false, a, a, b)
	measure("three", false, a, b, c)
}
