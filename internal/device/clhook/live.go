package clhook

import "sync/atomic"

// Kind is a kind of reference-counted OpenCL object.
type Kind int

// The kinds. Buffers, images and pipes are all Mem.
const (
	Context Kind = iota
	Queue
	Mem
	Program
	Kernel
	Event
	Sampler
	SVM
	kinds
)

var kindNames = [kinds]string{"context", "queue", "mem", "program", "kernel", "event", "sampler", "svm"}

var live [kinds]atomic.Int64

// Count records that delta references of a kind were taken or given back.
func Count(k Kind, delta int) { live[k].Add(int64(delta)) }

// Live returns creations and retains minus releases, keyed by "context",
// "queue", "mem", "program", "kernel", "event", "sampler" and "svm". Kinds at
// zero are left out, so an empty map means that nothing is held.
func Live() map[string]int {
	counts := map[string]int{}
	for k, name := range kindNames {
		if n := live[k].Load(); n != 0 {
			counts[name] = int(n)
		}
	}
	return counts
}
