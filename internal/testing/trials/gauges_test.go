//go:build linux

package trials

import (
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// reading is what the process and its plugins hold, by the name of a gauge.
type reading map[string]int

// slack is how far a gauge may creep without being called growth, since
// allocators do not give back all they could. For any other it is countSlack,
// which covers what a reading happens to catch on its way.
var slack = map[string]int{
	"Go heap, KiB": 128, "resident, KiB": 8 << 10, "plugins: resident, KiB": 8 << 10,
	"OpenCL event": 64, // a queue keeps up to that many of its latest
}

const countSlack = 3

func takeReading(t *testing.T) reading {
	runtime.GC() // a sync.Pool outlasts one collection
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	r := reading{"Go heap, KiB": int(memory.HeapAlloc >> 10), "goroutines": runtime.NumGoroutine()}
	for kind, n := range clhook.Live() {
		r["OpenCL "+kind] = n
	}
	self, err := procfs.Self()
	must(t, err)
	must(t, r.add("", self))
	for _, p := range children(t) {
		if r.add("plugins: ", p) == nil { // or it has just ended
			r["plugins: processes"]++
		}
	}
	return r
}

func (r reading) add(prefix string, p procfs.Proc) error {
	stat, err := p.Stat()
	if err != nil {
		return err
	}
	descriptors, err := p.FileDescriptorsLen()
	if err != nil {
		return err
	}
	mappings, err := p.ProcMaps()
	r[prefix+"resident, KiB"] += stat.ResidentMemory() >> 10
	r[prefix+"descriptors"] += descriptors
	for _, m := range mappings {
		if strings.Contains(m.Pathname, "memfd:") {
			r[prefix+"shared segments"]++
		}
	}
	return err
}

func children(t *testing.T) procfs.Procs {
	all, err := procfs.AllProcs()
	must(t, err)
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		stat, err := p.Stat()
		return err != nil || stat.PPID != os.Getpid()
	})
}

// processorTime is that of the process and its children, living or not.
func processorTime(t *testing.T) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(t, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for _, p := range children(t) {
		if stat, err := p.Stat(); err == nil {
			total += time.Duration(stat.CPUTime() * float64(time.Second))
		}
	}
	return total
}

// logbook keeps each gauge's range in each quarter of a run. Its own size is fixed.
type logbook [4]map[string]extent

type extent struct{ least, most int }

func (b *logbook) note(quarter int, r reading) {
	if b[quarter] == nil {
		b[quarter] = map[string]extent{}
	}
	for gauge, n := range r {
		e, ok := b[quarter][gauge]
		if !ok {
			e.least = n
		}
		b[quarter][gauge] = extent{min(e.least, n), max(e.most, n)}
	}
}

// grown returns the gauges that have stayed, all through the last quarter, above
// the most that they reached in the first.
func (b *logbook) grown() (gauges []string) {
	for gauge, last := range b[3] {
		if last.least > b[0][gauge].most+max(slack[gauge], countSlack) {
			gauges = append(gauges, gauge)
		}
	}
	return gauges
}

func (b *logbook) judge(t *testing.T) {
	t.Logf("%-26s least and most in each quarter", "")
	for _, gauge := range slices.Sorted(maps.Keys(b[3])) {
		t.Logf("%-26s %v %v %v %v", gauge, b[0][gauge], b[1][gauge], b[2][gauge], b[3][gauge])
	}
	for _, gauge := range b.grown() {
		t.Errorf("%s grew from at most %d to at least %d", gauge, b[0][gauge].most, b[3][gauge].least)
	}
	if len(b[0]) == 0 || len(b[3]) == 0 {
		t.Error("the run was too short for a reading in its first and last quarters")
	}
}
