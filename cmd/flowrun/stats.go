package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
	"github.com/flowrun/flowrun/scheduler"
)

// statsFile is the path given to --stats, or "".
type statsFile string

// checkReports checks the files of --stats and --trace.
func (r *runner) checkReports(used []string) error {
	return errors.Join(checkOutput("--stats", string(r.stats), used), checkOutput("--trace", r.trace.path, used), r.checkApart())
}

func (r *runner) checkApart() error {
	if r.stats == "" || r.trace.path == "" || !sameFile(string(r.stats), r.trace.path) {
		return nil
	}
	return &flow.Error{Message: "--stats and --trace name the same file", Hint: "name another file"}
}

// checkOutput finds a path that cannot be written, or that is one of the run's own
// files, before the run. It leaves the file as it was.
func checkOutput(flag, path string, used []string) error {
	refuse := func(problem any, hint string) error {
		return &flow.Error{Message: fmt.Sprintf("%s %s: %v", flag, path, problem), Hint: hint}
	}
	switch path {
	case "":
		return nil
	case "-":
		return refuse("standard output is kept for sinks", "name a file, or /dev/stderr")
	}
	for _, other := range used {
		if sameFile(path, other) {
			return refuse("the topology uses this file", "name another file")
		}
	}
	if err := probeWrite(path); err != nil {
		return refuse(errors.Unwrap(err), "name a file in a folder that exists and can be written")
	}
	return nil
}

func probeWrite(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // opening a pipe would wait, and closing it would end its reader
	}
	flags := os.O_WRONLY
	if errors.Is(err, fs.ErrNotExist) {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || flags&os.O_CREATE == 0 {
		return err
	}
	return os.Remove(path)
}

// sameFile also compares files that do not exist yet, by folder and name.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
	}
	dirA, errA := os.Stat(filepath.Dir(a))
	dirB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(dirA, dirB) && filepath.Base(a) == filepath.Base(b)
}

func (f statsFile) write(stats scheduler.Stats) error {
	if f == "" {
		return nil
	}
	text, err := indentJSON(stats)
	if err == nil {
		err = stdio.WriteFile(string(f), text)
	}
	if err != nil {
		return fmt.Errorf("--stats: %w", err)
	}
	return nil
}

// pathsIn returns the values of the blocks' path parameters.
func pathsIn(graph *flow.Graph) []string {
	var paths []string
	for _, node := range graph.Nodes {
		paths = append(paths, pathsOf(node.Block)...)
	}
	return paths
}

func pathsOf(block flow.Block) []string {
	var paths []string
	for _, p := range flow.Params(block) {
		if path, ok := params.Get(block, p.Name).(flow.Path); ok && path != "" {
			paths = append(paths, string(path))
		}
	}
	return paths
}
