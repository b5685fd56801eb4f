package devicebench

import (
	"errors"
	"time"

	"github.com/flowrun/flowrun/cl"
)

// Launch is the latency of a kernel of one work-item.
type Launch struct {
	// By its event: from being queued to its start, and from there to its end.
	EventWait float64 `json:"event_wait"`
	EventRun  float64 `json:"event_run"`
	// By the host's clock: when each is waited for, and when many are queued
	// without events.
	WallWaited float64 `json:"wall_waited"`
	WallQueued float64 `json:"wall_queued"`
}

// Timer compares the clock of profiling events with the host's.
type Timer struct {
	Resolution float64 `json:"resolution"` // as the driver states it
	// Step is the least difference seen between two of an event's times.
	Step float64 `json:"step"`
	// Device and Host are one interval by each clock.
	Device float64 `json:"device"`
	Host   float64 `json:"host"`
}

const nanosecond = 1e-9

// poke queues one work-item, on the buffers that the kernel has.
func (r *rig) poke(q cl.Queue) cl.Event {
	return r.Event(q.Launch(r.twice, cl.Range{Global: [3]int{1}}, nil))
}

// timed pokes a profiling queue, and waits.
func (r *rig) timed(q cl.Queue) cl.EventTimes {
	e := r.poke(q)
	r.Check(e.Wait())
	times, err := e.Times()
	r.Forget(e, err)
	return times
}

func (r *rig) smallBuffers() {
	r.Check(errors.Join(r.twice.SetMem(0, r.Buffer(0, valueBytes)), r.twice.SetMem(1, r.Buffer(0, valueBytes))))
}

func (r *rig) launch(report *Report) {
	const samples, batch = 101, 100
	r.smallBuffers()
	profiling := r.NewQueue(cl.QueueProfiling)
	var wait, run, waited []float64
	var step uint64
	for range samples {
		t := r.timed(profiling)
		wait, run = append(wait, between(t.Queued, t.Started)), append(run, between(t.Started, t.Ended))
		for _, gap := range []uint64{t.Submitted - t.Queued, t.Started - t.Submitted, t.Ended - t.Started} {
			if gap > 0 && (step == 0 || gap < step) {
				step = gap
			}
		}
	}
	for range samples {
		waited = append(waited, seconds(func() { r.Wait(r.poke(r.Queue)) }))
	}
	batches := r.Rate(span, 1, func(int) [2]cl.Event {
		for range batch - 1 {
			r.Check(r.Queue.LaunchNoEvent(r.twice, cl.Range{Global: [3]int{1}}, nil))
		}
		return [2]cl.Event{r.poke(r.Queue)}
	})
	report.Launch = Launch{median(wait), median(run), median(waited), 1 / (batches * batch)}
	report.Timer.Step = float64(step) * nanosecond
}

func between(from, to uint64) float64 { return float64(int64(to-from)) * nanosecond }

func (r *rig) timer(report *Report) {
	const interval, tries = 200 * time.Millisecond, 20
	r.smallBuffers()
	q := r.NewQueue(cl.QueueProfiling)
	// The quickest of several launches ties the two clocks together best.
	read := func() (host time.Time, device uint64) {
		var quickest time.Duration
		for i := range tries {
			began := time.Now()
			t := r.timed(q)
			if took := time.Since(began); i == 0 || took < quickest {
				quickest, host, device = took, began.Add(took/2), t.Started
			}
		}
		return host, device
	}
	hostFrom, deviceFrom := read()
	time.Sleep(interval)
	hostTo, deviceTo := read()
	t := &report.Timer
	t.Resolution, t.Device, t.Host = float64(r.Device.TimerResolution)*nanosecond, between(deviceFrom, deviceTo), hostTo.Sub(hostFrom).Seconds()
}
