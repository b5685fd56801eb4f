package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/flowrun/flowrun/dma"
)

// childVariable holds the request, where this program runs as its own child.
const childVariable = "FLOWRUN_BENCH_CHILD"

// request asks a child to run jobs, or with Workload set, to run that in the
// first job's place and give its peak memory.
type request struct {
	Settings settings
	Jobs     []job
	Dir      string
	Workload string
}

func (r request) command() (*exec.Cmd, error) {
	self, errSelf := os.Executable()
	text, err := json.Marshal(r)
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(text)), os.Stderr
	return cmd, errors.Join(errSelf, err)
}

// supervise runs the jobs in a child, and starts another after one that hangs
// or crashes: neither can be recovered from inside a driver.
func supervise(jobs []job, s settings, emit func(row)) error {
	dir, err := os.MkdirTemp("", "flowrun-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for len(jobs) > 0 {
		n := 1
		for n < len(jobs) && jobs[n].Place == jobs[0].Place {
			n++
		}
		done, err := watch(request{Settings: s, Jobs: jobs[:n], Dir: dir}, emit)
		if done < n {
			emit(row{Name: jobs[done].Name, Device: jobs[done].Place.Name, Verdict: failed, Note: fmt.Sprint(err)})
			done++
		}
		jobs = jobs[done:]
	}
	return nil
}

// watch passes on a child's rows, and counts the nulls that end its jobs.
func watch(r request, emit func(row)) (done int, _ error) {
	cmd, err := r.command()
	if err != nil {
		return 0, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	limit := time.AfterFunc(r.Settings.Limit, func() { _ = cmd.Process.Kill() })
	for lines := json.NewDecoder(out); ; {
		var next *row
		if lines.Decode(&next) != nil {
			break
		}
		if next != nil {
			emit(*next)
		} else {
			done++
			limit.Reset(r.Settings.Limit)
		}
	}
	if err = cmd.Wait(); !limit.Stop() {
		err = fmt.Errorf("it was not done within -limit %v", r.Settings.Limit)
	}
	return done, err
}

// serve is the child's main.
func serve(text string) error {
	var r request
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return err
	}
	out := json.NewEncoder(os.Stdout)
	b := &bench{settings: r.Settings, job: r.Jobs[0], jobs: r.Jobs, dir: r.Dir, emit: func(r row) { _ = out.Encode(r) }}
	if b.Place.Kind == onGPU {
		b.Duration = cmp.Or(b.Duration, 150*time.Millisecond)
	}
	b.Duration = cmp.Or(b.Duration, 500*time.Millisecond)
	if r.Workload != "" {
		if _, err := b.hostFed(workloadNamed(r.Workload)).measure(b.Duration); err != nil {
			return err
		}
		peak, err := peakMemory(os.Getpid())
		return errors.Join(err, out.Encode(peak))
	}
	if err := b.openDevice(); err != nil {
		return err
	}
	defer func() { b.arrays.close() }()
	all := benchmarks()
	for _, b.job = range r.Jobs {
		i := slices.IndexFunc(all, func(c benchmark) bool { return c.name == b.Name && c.on&b.Place.Kind != 0 })
		if err := all[i].run(b); err != nil {
			b.report(row{Verdict: failed, Note: err.Error()})
		}
		if err := out.Encode(nil); err != nil {
			return err
		}
	}
	return nil
}

// openDevice opens a context that lasts as long as the process, which also
// keeps the driver loaded from one run to the next.
func (b *bench) openDevice() error {
	if b.Place.Kind == onHost {
		return nil
	}
	devices, err := dma.List()
	for _, d := range devices {
		if d.ID == b.Place.ID {
			b.device, err = dma.Open(d)
			return err
		}
	}
	return errors.Join(fmt.Errorf("device %s has gone", b.Place.ID), err)
}
