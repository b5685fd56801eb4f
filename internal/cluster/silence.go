package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/flowrun/flowrun/internal/cluster/bus"
)

const (
	// DefaultPatience is how long a node or a controller may be silent.
	DefaultPatience = 8 * time.Second
	// serverPatience is the least time that a server may be away.
	serverPatience = 2 * time.Minute
)

var errSilent = errors.New("silent")

// silence tells a peer that has died from a server that is away.
type silence struct{ broken atomic.Bool }

func (s *silence) heard() { s.broken.Store(true) }

// watch returns errSilent once the peer has been silent for patience, counting
// only the time in which the server could be reached, unless the peer is the
// server. It returns nil when ctx ends.
func (s *silence) watch(ctx context.Context, b *bus.Bus, patience time.Duration, peerIsServer bool) error {
	var silent, away time.Duration
	for ticks, before := time.Tick(heartbeat), time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		// A process that was itself suspended has no complaint.
		step := min(time.Since(before), 2*time.Second)
		switch before = time.Now(); {
		case s.broken.Swap(false):
			silent, away = 0, 0
		case peerIsServer || b.Reachable():
			silent, away = silent+step, 0
		default:
			silent, away = 0, away+step
		}
		if silent >= patience {
			return errSilent
		}
		if away >= max(serverPatience, patience) {
			return fmt.Errorf("the NATS server at %s has been out of reach for %s", b.URL(), away.Round(time.Second))
		}
	}
}
