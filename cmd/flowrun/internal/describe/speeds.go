package describe

import (
	"fmt"
	"time"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/devicebench"
	"github.com/flowrun/flowrun/dma"
)

// Speeds returns the tables of a device's measured figures.
func Speeds(d dma.Description, r devicebench.Report) string {
	chunk := roundBytes(devicebench.ChunkBytes)
	rate := func(bytes float64) string { return fmt.Sprintf("%.2f", bytes/1e9) }
	transfers := [][]string{{"SIZE", "PAGEABLE UP", "DOWN", "PINNED UP", "DOWN", "MAPPED UP", "DOWN", "DEVICE COPY"}}
	for _, t := range r.Transfers {
		transfers = append(transfers, []string{
			roundBytes(int64(t.Bytes)), rate(t.Pageable.Up), rate(t.Pageable.Down), rate(t.Pinned.Up), rate(t.Pinned.Down),
			rate(t.Mapped.Up), rate(t.Mapped.Down), rate(t.Device),
		})
	}
	overlap := [][]string{{"QUEUES", "GB/s", "GAIN"}}
	for _, o := range r.Overlap {
		overlap = append(overlap, []string{o.Queues, rate(o.Rate), fmt.Sprintf("%.2fx", o.Gain)})
	}
	section := func(title string, rows [][]string) string { return "\n" + title + "\n" + table("  ", rows) }
	return d.ID + " " + d.Name + "\n" +
		section("Set-up", [][]string{
			{"context", threeDigits(r.Setup.Context)},
			{"queue", threeDigits(r.Setup.Queue)},
			{"build", threeDigits(r.Setup.Build)},
			{"first launch", threeDigits(r.Setup.FirstLaunch)},
			{"buffer of " + chunk, threeDigits(r.Setup.Buffer)},
			{"pinned buffer of " + chunk, threeDigits(r.Setup.Pinned)},
		}) +
		section("Launch latency", [][]string{
			{"by events, queued to start", threeDigits(r.Launch.EventWait)},
			{"by events, start to end", threeDigits(r.Launch.EventRun)},
			{"by wall clock, each waited for", threeDigits(r.Launch.WallWaited)},
			{"by wall clock, many queued", threeDigits(r.Launch.WallQueued)},
		}) +
		section("Transfers, in GB/s", transfers) +
		section("Upload, kernel and download, in chunks of "+chunk, overlap) +
		section("Profiling timer", [][]string{
			{"stated resolution", threeDigits(r.Timer.Resolution)},
			{"smallest step seen", threeDigits(r.Timer.Step)},
			{"device ÷ host", fmt.Sprintf("%.4f over %s", r.Timer.Device/r.Timer.Host, threeDigits(r.Timer.Host))},
		})
}

func threeDigits(seconds float64) string {
	d, unit := time.Duration(seconds*1e9+0.5), time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
