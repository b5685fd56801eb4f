package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/scheduler"
)

// benchmark measures one thing and reports one row or more.
type benchmark struct {
	name string
	on   kind
	run  func(b *bench) error
}

// benchmarks lists every topic. Each has a file.
func benchmarks() []benchmark {
	return slices.Concat(linkBenchmarks(), dspBenchmarks(), scannerBenchmarks(), feedBenchmarks(),
		overheadBenchmarks(), pluginBenchmarks(), remoteBenchmarks(), startBenchmarks(), liveBenchmarks(), uiBenchmarks(), sweepBenchmarks())
}

// kind is a set of the kinds of place where a benchmark has a meaning.
type kind int

const (
	onHost kind = 1 << iota
	onCPUDevice
	onGPU
	onDevice = onCPUDevice | onGPU
)

// place is the host or one OpenCL device.
type place struct {
	Kind kind
	ID   string // for scheduler.Options.Device
	Name string
}

// job is a benchmark in a place.
type job struct {
	Name  string
	Place place
}

type settings struct {
	Duration, Limit time.Duration
	Rounds          int
	DryRun          bool
}

func chooseJobs(device string, dryRun bool, chosen func(name string) bool) ([]job, error) {
	places, err := findPlaces(strings.ToLower(device), dryRun)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, p := range places {
		for _, b := range benchmarks() {
			if b.on&p.Kind != 0 && chosen(b.name) {
				jobs = append(jobs, job{b.name, p})
			}
		}
	}
	if len(jobs) == 0 {
		return nil, errors.New("no benchmark matches on this device: -list shows those there are")
	}
	return jobs, nil
}

func findPlaces(choice string, dryRun bool) (places []place, _ error) {
	if dryRun {
		choice = "cl-cpu"
	}
	if choice == "auto" || choice == "cpu" {
		places = append(places, place{onHost, "cpu", hostName()})
	}
	if choice == "cpu" {
		return places, nil
	}
	devices, err := dma.List()
	for _, d := range devices {
		if choice == "auto" || choice == d.ID || choice == "gpu" && d.IsGPU() || choice == "cl-cpu" && d.IsCPU() ||
			choice != "gpu" && strings.Contains(strings.ToLower(d.Name), choice) {
			p := place{onGPU, d.ID, d.Name}
			if dryRun {
				p.Name = "dry run on " + d.Name
			} else if d.IsCPU() {
				p.Kind = onCPUDevice
			}
			places = append(places, p)
		}
	}
	if len(places) == 0 {
		return nil, errors.Join(fmt.Errorf("no OpenCL device matches %q: flowrun devices lists them", choice), err)
	}
	return places, nil
}

func hostName() string {
	name := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // absent outside Linux
	if m := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); m != nil {
		name = string(m[1])
	}
	return fmt.Sprintf("%s, %d cores", name, runtime.GOMAXPROCS(0))
}

// bench is what a benchmark is given. It lasts for all the jobs of one place.
type bench struct {
	settings
	job
	jobs   []job
	dir    string      // for temporary files
	device *dma.Device // for bare OpenCL; nil on the host
	arrays *peer       // CuPy takes seconds to start, so it is kept
	emit   func(row)
}

// options are the defaults, in the benchmark's place.
func (b *bench) options() scheduler.Options {
	o := scheduler.Options{Device: b.Place.ID, Logger: slog.New(slog.DiscardHandler)}
	if b.DryRun {
		o.Transfer = "staged"
	}
	return o
}
