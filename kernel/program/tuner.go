package program

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flowrun/flowrun/dma"
)

const (
	// trials is how many launches each size gets. Its best counts, since
	// whatever disturbs a launch slows it.
	trials = 4
	// A launch of fewer work-items, or a shorter one, says more about launching
	// than about the kernel.
	leastItems = 1 << 16
	leastTime  = 20 * time.Microsecond
	// margin is how much faster than the usual size another must be.
	margin = 1.03
)

// tuner tries work-group sizes in turn on a stream's own launches.
type tuner struct {
	device  dma.Description
	subject string
	sizes   []int // the usual one first
	turn    int
	settled bool

	mu      sync.Mutex
	rates   []float64 // by size, the most work-items a second
	timed   []int
	telling bool // some launches have taken leastTime
}

// Tune lets Run choose Group, for a kernel whose results cannot depend on it.
// Each launch still runs once. A CPU device is left alone: PoCL compiles the
// kernel again for each size, which takes longer than any size saves.
func (k *Kernel) Tune(d *dma.Device) {
	if !k.cpu && k.RequiredSize[0] == 0 {
		k.tune(d.Description, 64, 128, 256, 512, 1024)
	}
}

func (k *Kernel) tune(d dma.Description, sizes ...int) {
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size > k.MaxSize || size == k.Group })
	t := &tuner{device: d, subject: fmt.Sprintf("group %x", keyOf(d, k.source, k.variant)), sizes: slices.Insert(sizes, 0, k.Group)}
	if group := 0; Recall(d, t.subject, &group) && slices.Contains(t.sizes, group) {
		k.Group = group
		return
	}
	t.rates, t.timed, k.tuner = make([]float64, len(t.sizes)), make([]int, len(t.sizes)), t
}

// try sets the Group for a launch of n work-items, and has that timed until
// it calls done.
func (k *Kernel) try(q *dma.Queue, n int) (done func()) {
	t := k.tuner
	best, settled := t.best()
	if k.Group = best; settled || n < leastItems {
		if t.settled = settled; !settled {
			k.Group = t.sizes[0]
		}
		return func() {}
	}
	i, first, outer := t.turn%len(t.sizes), true, q.Watch(nil)
	t.turn, k.Group = t.turn+1, t.sizes[i]
	q.Watch(func(began time.Time, took time.Duration) {
		if outer != nil {
			outer(began, took)
		}
		if first { // the launch of the whole groups
			t.note(i, n-n%t.sizes[i], took)
		}
		first = false
	})
	return func() { q.Watch(outer) }
}

func (t *tuner) note(i, items int, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rates[i], t.timed[i] = max(t.rates[i], float64(items)/max(took, 1).Seconds()), t.timed[i]+1
	t.telling = t.telling || took >= leastTime && t.timed[i] > 1 // a first launch may load the kernel
}

// best returns the fastest size so far, and whether all have had their trials.
func (t *tuner) best() (size int, settled bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	size = t.sizes[0]
	if most := slices.Max(t.rates); t.telling && most > margin*t.rates[0] {
		size = t.sizes[slices.Index(t.rates, most)]
	}
	return size, slices.Min(t.timed) >= trials
}

// remember waits until the kernel is released, so that no stream waits for a disk.
func (t *tuner) remember() {
	size, settled := t.best()
	t.mu.Lock()
	defer t.mu.Unlock()
	if settled && t.telling {
		Remember(t.device, t.subject, size)
	}
}
