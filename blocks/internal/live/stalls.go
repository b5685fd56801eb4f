package live

import (
	"fmt"
	"log/slog"
	"time"
)

const (
	// A radio that gives nothing is warned of, and then is a failure. A socket's
	// sender may pause, so it is only warned of.
	radioStall  = 2 * time.Second
	radioDeath  = 8 * time.Second
	socketStall = 5 * time.Second
	// longestStep keeps a process that was suspended from blaming its device.
	longestStep = 250 * time.Millisecond
)

// stalls notices a device that gives nothing.
type stalls struct {
	log   *slog.Logger
	radio bool
	after time.Duration // that it is warned of

	silent time.Duration
	last   time.Time // of the latest empty read
	warned bool
}

func newStalls(log *slog.Logger, radio bool) stalls {
	if radio {
		return stalls{log: log, radio: true, after: radioStall}
	}
	return stalls{log: log, after: socketStall}
}

// heard notes a read that gave items.
func (s *stalls) heard() {
	if s.warned {
		s.log.Info(fmt.Sprintf("items are coming after %s", s.silent.Round(time.Second)))
		if !s.radio { // so that a sender of bursts does not fill the log
			s.after = 2 * s.silent
		}
	}
	s.silent, s.last, s.warned = 0, time.Time{}, false
}

// unheard notes a read that gave none.
func (s *stalls) unheard(now time.Time) error {
	if !s.last.IsZero() {
		s.silent += min(now.Sub(s.last), longestStep)
	}
	s.last = now
	if s.silent >= s.after && !s.warned {
		s.warned = true
		s.log.Warn(fmt.Sprintf("no items have come for %s", s.after.Round(time.Second)))
	}
	if s.silent < radioDeath {
		return nil
	}
	return s.failure()
}

// failure is the error of a radio that is stalled.
func (s *stalls) failure() error {
	if !s.radio || !s.warned {
		return nil
	}
	return fmt.Errorf("the radio has given nothing for %s: check that it is still connected", s.silent.Round(time.Second))
}
