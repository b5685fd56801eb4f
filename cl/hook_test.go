package cl_test

import (
	"errors"
	"testing"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/internal/device/clhook"
)

func TestLiveFollowsRetainAndRelease(t *testing.T) {
	type handle interface {
		Retain() error
		Release() error
	}
	eachDevice(t, func(t *testing.T, r *rig) {
		handles := map[string]handle{
			"context": r.context, "queue": r.queue, "program": r.program, "mem": r.buffer(t, ints(0)),
			"kernel": own(t, must(r.program.Kernel("line"))), "event": own(t, must(r.queue.Marker(nil))),
		}
		if r.info.Images {
			handles["sampler"] = own(t, must(r.context.NewSampler(true, cl.AddressingRepeat, cl.FilterNearest)))
		}
		for kind, h := range handles {
			before := clhook.Live()[kind]
			ok(h.Retain())
			equal(t, kind+" retained", clhook.Live()[kind], before+1)
			ok(h.Release())
			equal(t, kind+" released", clhook.Live()[kind], before)
		}
		ok(cl.Event(0).Release())
		ok(r.queue.Finish())
	})
}

func TestInjectedFaultNeverReachesTheDriver(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		m := r.buffer(t, ints(1))
		defer clhook.FailCall("clEnqueueFillBuffer", 2, cl.OutOfResources).Stop()
		done(r.queue.Fill(m, 0, 4, ints(2), nil))
		e, err := r.queue.Fill(m, 0, 4, ints(3), nil)
		equal(t, "event", e, 0)
		is(t, "fill", err, cl.OutOfResources)
		equal(t, "another code", errors.Is(err, cl.OutOfHostMemory), false)
		equal(t, "message", err.Error(), "clEnqueueFillBuffer: CL_OUT_OF_RESOURCES")
		same(t, "content", r.read(t, m), ints(2))
	})
}

// Whichever call fails inside a function that makes several, the failure must
// come out and nothing may leak.
func TestEveryFailureIsReported(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		k := own(t, must(r.program.Kernel("line")))
		for name, do := range map[string]func() error{
			"platforms": func() error { return failure(cl.Platforms()) },
			"device":    func() error { return failure(r.device.Info()) },
			"arguments": func() error { return failure(k.Args()) },
			"program":   func() error { return failure(r.program.Info()) },
			"binary":    func() error { return failure(r.program.Binary(r.device)) },
		} {
			for n := 1; ; n++ {
				fault := clhook.FailNth(n, cl.OutOfHostMemory)
				err := do()
				fault.Stop()
				if fault.Fired() == "" {
					ok(err)
					equal(t, name+" makes calls", n > 1, true)
					break
				}
				is(t, name+": "+fault.Fired(), err, cl.OutOfHostMemory)
			}
		}
	})
}
