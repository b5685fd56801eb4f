package describe

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/cmd/flowrun/internal/devicebench"
	"github.com/flowrun/flowrun/dma"
)

func TestSpeedsPutEachFigureInItsPlace(t *testing.T) {
	ways := func(up, down float64) devicebench.BothWays { return devicebench.BothWays{Up: up, Down: down} }
	page := strings.Join(strings.Fields(Speeds(dma.Description{}, devicebench.Report{
		Setup:     devicebench.Setup{Context: 0.54549, Build: 1.369},
		Launch:    devicebench.Launch{EventWait: 7e-6, WallQueued: 5.126e-6},
		Transfers: []devicebench.Transfer{{Bytes: 64 << 10, Pageable: ways(1e9, 2e9), Pinned: ways(3e9, 4e9), Mapped: ways(5e9, 6e9), Device: 7e9}},
		Overlap:   []devicebench.Overlap{{Queues: "three", Rate: 45e9, Gain: 2.25}},
		Timer:     devicebench.Timer{Device: 0.201, Host: 0.2},
	})), " ")
	for _, want := range []string{
		"context 545ms", "build 1.37s", "queued to start 7µs", "many queued 5.13µs",
		"64 KiB 1.00 2.00 3.00 4.00 5.00 6.00 7.00", "three 45.00 2.25x", "1.0050 over 200ms",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is not in %s", want, page)
		}
	}
}
