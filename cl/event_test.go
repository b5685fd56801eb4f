package cl_test

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/cl"
)

func TestUserEventHoldsCommandsBack(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		q, m := r.queue, r.buffer(t, ints(1, 2, 3, 4))
		out := r.buffer(t, make([]byte, 16))
		gate := own(t, must(r.context.NewUserEvent()))
		launch := own(t, must(q.Launch(line(t, r.program, m, out, 2, 0), items(4), []cl.Event{gate})))
		marker := own(t, must(q.Marker(nil)))
		ended := make(chan error, 2)
		ok(launch.OnComplete(func(err error) { ended <- err }))
		if !strings.Contains(r.info.Name, "Oclgrind") { // it would block, as Flush warns
			ok(q.Flush())
		}

		equal(t, "gate", must(gate.Status()), cl.Submitted)
		equal(t, "held", must(launch.Status()) > cl.Running && must(marker.Status()) != cl.Complete && len(ended) == 0, true)
		if !r.has(timesBeforeTheEnd) {
			is(t, "early times", failure(launch.Times()), cl.ProfilingInfoNotAvailable)
		}
		ok(gate.SetStatus(cl.Complete))
		ok(q.Flush())
		ok(receive(t, ended))
		ok(cl.Wait(launch, marker))
		equal(t, "status", must(launch.Status()), cl.Complete)
		same(t, "result", r.read(t, out), ints(2, 4, 6, 8))

		ok(launch.OnComplete(func(err error) { ended <- err }))
		ok(receive(t, ended))
		if p := must(launch.Times()); p.Queued > p.Submitted || p.Submitted > p.Started || p.Started > p.Ended || p.Queued == p.Ended {
			t.Errorf("times out of order: %+v", p)
		}
		const commandNDRangeKernel = 0x11F0
		i := must(launch.Info())
		equal(t, "info", [...]any{i.Context, i.Queue, i.Command}, [...]any{r.context, q, uint32(commandNDRangeKernel)})
	})
}

func TestFailedEvent(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		e := own(t, must(r.context.NewUserEvent()))
		ended := make(chan error, 1)
		ok(e.OnComplete(func(err error) { ended <- err }))
		ok(e.SetStatus(cl.EventStatus(cl.OutOfResources)))
		status, err := e.Status()
		equal(t, "status", status.String(), "CL_OUT_OF_RESOURCES")
		is(t, "status", err, cl.OutOfResources)
		if !r.has(failureOnlyInStatus) {
			is(t, "wait", e.Wait(), cl.OutOfResources)
		}
		late := make(chan error, 1)
		ok(e.OnComplete(func(err error) { late <- err }))
		is(t, "late callback", receive(t, late), cl.OutOfResources)
		switch {
		case r.has(noCallbackOnFailure):
		case r.has(failureOnlyInStatus):
			_ = receive(t, ended) // it comes, though with no error
		default:
			is(t, "callback", receive(t, ended), cl.OutOfResources)
		}
	})
}

func TestOutOfOrderQueueObeysEventsAndBarriers(t *testing.T) {
	eachDevice(t, func(t *testing.T, r *rig) {
		q, err := r.context.NewQueue(r.device, cl.QueueOutOfOrder)
		if r.info.QueueFlags&cl.QueueOutOfOrder == 0 {
			equal(t, "refused", err != nil, true)
			return
		}
		equal(t, "flags", must(own(t, must(q, err)).Info()).Flags, cl.QueueOutOfOrder)
		a, b, got := r.buffer(t, make([]byte, 16)), r.buffer(t, make([]byte, 16)), pin(t, make([]byte, 16))
		gate := own(t, must(r.context.NewUserEvent()))
		write := own(t, must(q.Write(a, 0, pin(t, ints(1, 2, 3, 4)), []cl.Event{gate})))
		own(t, must(q.Launch(line(t, r.program, a, b, 5, 1), items(4), []cl.Event{write})))
		own(t, must(q.Barrier(nil)))
		own(t, must(q.Read(b, 0, got, nil)))
		ok(gate.SetStatus(cl.Complete))
		ok(q.Finish())
		same(t, "5x+1", got, ints(6, 11, 16, 21))
	})
}
