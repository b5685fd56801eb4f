package describe

import (
	"fmt"
	"strings"

	"github.com/flowrun/flowrun/scheduler"
)

// Profile says where the time of a profiled run went.
func Profile(stats scheduler.Stats) string {
	share := func(seconds float64) string {
		if seconds == 0 {
			return "-"
		}
		return fmt.Sprintf("%.1f%%", 100*min(1, seconds/stats.Seconds))
	}
	p := stats.Profile
	rows := [][]string{{"TASK", "CALLS", "BUSY", "", "QUEUEING", "NO INPUT", "NO ROOM", "DEVICE"}}
	for _, t := range p.Tasks {
		rows = append(rows, []string{
			t.Name, fmt.Sprint(t.Calls), share(t.Busy), fmt.Sprintf("%.3f ms", 1e3*t.Busy),
			share(t.Queueing), share(t.WaitingForInput), share(t.WaitingForRoom), t.Device,
		})
	}
	var s strings.Builder
	fmt.Fprintf(&s, "profile of %.3f s:\n%s", stats.Seconds, table("  ", rows))
	if p.Bottleneck != "" {
		fmt.Fprintf(&s, "bottleneck: %s\n  ", p.Bottleneck)
	}
	return s.String() + p.Remedy
}
