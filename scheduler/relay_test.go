package scheduler_test

import (
	"io"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// lateRelay gives its three items only after the run has been told to stop.
type lateRelay struct {
	Out      flow.Out[uint32]
	stopping func() bool
}

func (b *lateRelay) Relay(stopping func() bool) { b.stopping = stopping }

func (*lateRelay) CutShort() bool { return false }

func (b *lateRelay) Work(env *flow.Env) error {
	switch {
	case b.Out.Index() == 3 || env.Context.Err() != nil:
		return io.EOF
	case b.stopping():
		b.Out.Produce(1)
	default:
		b.Out.Produce(0)
	}
	return nil
}

func TestStopDoesNotEndARelay(t *testing.T) {
	items := 0
	sink := script(1, 0, func(*scripted, *flow.Env) error { return nil })
	running, err := scheduler.Start(t.Context(), line(&lateRelay{}, flow.Func(func(x uint32) uint32 { items++; return x }), sink), scheduler.Options{Logger: textLogger(io.Discard)})
	if err != nil {
		t.Fatal(err)
	}
	running.Stop()
	if err := running.Wait(); err != nil || items != 3 {
		t.Errorf("%d items came, want 3: %v", items, err)
	}
}
