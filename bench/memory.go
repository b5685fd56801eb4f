package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

// peakOf runs a host-fed workload for d in a fresh process, and returns its peak memory.
func (b *bench) peakOf(workload string, d time.Duration) (mebibytes float64, _ error) {
	r := request{Settings: b.settings, Jobs: []job{b.job}, Workload: workload}
	r.Settings.Duration = d
	cmd, err := r.command()
	if err != nil {
		return 0, err
	}
	text, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("run %s in a new process: %w", workload, err)
	}
	err = json.Unmarshal(text, &mebibytes)
	return mebibytes, err
}

// peakMemory does not use getrusage, whose figure includes the parent's peak.
func peakMemory(pid int) (mebibytes float64, _ error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	m := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if m == nil {
		return 0, errors.Join(errors.New("peak memory needs VmHWM in Linux's /proc"), err)
	}
	kibibytes, err := strconv.ParseFloat(string(m[1]), 64)
	return kibibytes / 1024, err
}
