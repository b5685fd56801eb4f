package scheduler

import (
	"testing"
	"time"
)

// simulate makes a second of calls that alternate between a seam and the bulk
// of a chunk. The device's times come in when the next call has been made.
func simulate(all bool, cost func(call, steps int) time.Duration) (m *meter, truth time.Duration, timed int) {
	const calls = 10_000
	m, origin, tell := &meter{ledger: &ledger{}}, time.Unix(0, 0), func() {}
	for call := range calls {
		steps := []int{7, 4089}[call%2]
		took := cost(call, steps)
		m.since, truth = origin.Add(time.Duration(call)*time.Second/calls), truth+took
		watcher := m.watch(steps, origin, all, func(time.Time, time.Duration) { timed++ })
		tell()
		if tell = func() {}; watcher != nil {
			tell = func() { watcher(origin, took) }
		}
	}
	tell()
	return m, truth, timed
}

func TestAFewTimedCallsGiveTheDevicesTime(t *testing.T) {
	steady := func(_, steps int) time.Duration { return 3*time.Microsecond + time.Duration(steps)*20 }
	if m, truth, timed := simulate(false, steady); m.device != truth || timed != 10*sampleCalls {
		t.Errorf("%v from %d calls, want %v", m.device, timed, truth)
	}
	uneven := func(call, _ int) time.Duration { return time.Duration(call % 97) }
	if m, truth, timed := simulate(true, uneven); m.device != truth || timed != 10_000 {
		t.Errorf("with all timed, %v from %d calls, want %v", m.device, timed, truth)
	}
	m, truth, _ := simulate(false, func(call, steps int) time.Duration {
		if call == 0 {
			return 50 * time.Millisecond
		}
		return steady(call, steps)
	})
	if m.device < truth || m.device > truth+samplePeriod {
		t.Errorf("after a slow first launch, %v, want about %v", m.device, truth)
	}
}
