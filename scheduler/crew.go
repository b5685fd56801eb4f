package scheduler

import (
	"sync"

	"github.com/flowrun/flowrun/internal/block/instance"
)

// alone is Env.Spread for a block with one lane.
func alone(steps int, part func(lane, from, to int)) {
	if steps > 0 {
		part(0, 0, steps)
	}
}

// crew is Env.Spread for a block with several. The caller is lane 0 and works
// too. Parts are taken as lanes come free, so a lane that is slow to wake, or
// has lost its core, holds nobody up.
type crew struct {
	lanes   int
	helpers sync.WaitGroup

	mu             sync.Mutex
	begun, ended   sync.Cond
	part           func(lane, from, to int)
	next, steps    int
	grain, running int
	failure        error
	dismissed      bool
}

func newCrew(lanes int) *crew {
	c := &crew{lanes: lanes}
	c.begun.L, c.ended.L = &c.mu, &c.mu
	for lane := 1; lane < lanes; lane++ {
		c.helpers.Go(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			for c.work(lane); !c.dismissed; c.work(lane) {
				c.begun.Wait()
			}
		})
	}
	return c
}

func (c *crew) spread(steps int, part func(lane, from, to int)) {
	const partsPerLane, alignedSteps = 4, 256
	grain := (steps + partsPerLane*c.lanes - 1) / (partsPerLane * c.lanes)
	if steps > alignedSteps || grain == 0 {
		grain = (grain + alignedSteps - 1) / alignedSteps * alignedSteps
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.part, c.next, c.steps, c.grain = part, 0, steps, grain
	c.begun.Broadcast()
	for c.work(0); c.running > 0; {
		c.ended.Wait()
	}
	if c.failure != nil {
		panic(c.failure) // into the block's Work, as if it had happened there
	}
}

// work does parts until none is left. It is called with the lock held.
func (c *crew) work(lane int) {
	for c.next < c.steps {
		from, part := c.next, c.part
		to := min(from+c.grain, c.steps)
		c.next, c.running = to, c.running+1
		c.mu.Unlock()
		err := guarded(part, lane, from, to)
		c.mu.Lock()
		if err != nil {
			c.failure = err
		}
		if c.running--; c.running == 0 {
			c.ended.Signal()
		}
	}
}

func guarded(part func(lane, from, to int), lane, from, to int) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = instance.Panicked(value)
		}
	}()
	part(lane, from, to)
	return nil
}

func (c *crew) dismiss() {
	if c == nil {
		return
	}
	c.mu.Lock()
	c.dismissed = true
	c.mu.Unlock()
	c.begun.Broadcast()
	c.helpers.Wait()
}
