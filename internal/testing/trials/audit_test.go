//go:build linux

package trials

import (
	"fmt"
	"maps"
	"sync"

	"github.com/flowrun/flowrun/flow"
)

// noise is item n of the soak's source. It has no period, so a run of items
// that is lost or repeated shows whatever its length.
func noise(n uint64) int { return int((n * n * 0x9e3779b97f4a7c15 >> 32) % modulus) }

type noiseSource struct{ Out flow.Out[float32] }

func (b *noiseSource) Work(*flow.Env) error {
	for i := range b.Out.Items() {
		b.Out.Items()[i] = float32(noise(b.Out.Index() + uint64(i)))
	}
	return nil
}

// longestHistory is more than any block of the soak is given.
const longestHistory = 1 << 12

// echo is a stir of one item a step, evaluated item by item.
type echo [longestHistory]int

func (e *echo) next(n uint64, x, history int) int {
	e[n%longestHistory] = x
	return (3*e[(n-uint64(history))%longestHistory] + 12*x) % modulus
}

// audit is a sink that works out every item of the soak's graph. The label
// that a change leaves tells it from which item on to use the new value.
type audit struct {
	In flow.In[float32]
	*ledger
}

// ledger is what the audit has seen.
type ledger struct {
	mu       sync.Mutex
	settings map[string]int // by block; that of "edited" is its kernel's edition
	items    uint64
	echoes   [3]echo
}

func (a *audit) Work(*flow.Env) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	labels, s := a.In.Labels(), a.settings
	for i, got := range a.In.Items() {
		n := a.items
		for ; len(labels) > 0 && labels[0].Index == a.In.Index()+uint64(i); labels = labels[1:] {
			if change, ok := labels[0].Value.(values); ok && labels[0].Key == flow.LabelParam {
				var value complex128
				if err := flow.DecodeParam(&value, change["value"]); err != nil {
					return err
				}
				if name := fmt.Sprint(change["block"]); name[0] != guestMark {
					s[name] = int(real(value))
				}
			}
		}
		x := (noise(n) + int(n%7)) * s["gain"]
		x = a.echoes[0].next(n, x, s["kernel"])
		x = a.echoes[1].next(n, x, s["host"]) * s["trim"]
		x = a.echoes[2].next(n, x, s["plugin"])
		edition := int(got) / modulus
		if got != float32(x+edition*modulus) || edition < s["edited"] {
			return fmt.Errorf("item %d is %v, want %d and an edition no older, with %v", n, got, x, s)
		}
		s["edited"], a.items = edition, n+1
	}
	return nil
}

func (l *ledger) seen() (settings map[string]int, items uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.settings), l.items
}
