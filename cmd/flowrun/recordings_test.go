//go:build linux

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestAHangupDrains(t *testing.T) {
	f := newFolder(t, "t.yaml", copying)
	r, w := f.pipe()
	p := f.command("t.yaml", "--set", "output=out")
	p.Stdin = r
	f.must(p.Start())
	_, err := w.WriteString(ramp(1000, 1))
	f.must(err)
	f.await("out", 1)
	f.must(p.Process.Signal(syscall.SIGHUP))
	_ = p.Process.Signal(syscall.SIGHUP) // the run may have ended by now
	if p.ends(0, "done"); f.read("out") != ramp(1000, 1) {
		t.Error("items were lost")
	}
}

func TestNoInputIsAFailureThatErasesNothing(t *testing.T) {
	f := newFolder(t, "t.yaml", copying, "out", "earlier")
	silent := f.command("t.yaml", "--set", "output=out", "--duration", "10ms")
	silent.Stdin, _ = f.pipe()
	silent.ends(exitFailed, "no input came in 10ms", "out is left as it was")
	f.command("t.yaml", "--set", "output=out").ends(exitFailed, "standard input")
	if f.read("out") != "earlier" {
		t.Error("the earlier file is gone")
	}
}

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	modes := map[string]os.FileMode{"a.f32": 0o600, "a.sigmf-meta": 0o640, "a.sigmf-data": 0o666}
	for _, how := range []string{"run t.yaml --set input=in.f32", "batch t.yaml --each input=in.f32"} {
		f := newFolder(t, "t.yaml", copying, "in.f32", "1234", "a.f32", "", "a.sigmf-meta", "", "a.sigmf-data", "")
		for name, mode := range modes {
			f.must(os.Chmod(f.path(name), mode))
		}
		for _, name := range []string{"a.f32", "a.sigmf-meta"} {
			f.command(append(strings.Fields(how), "--set", "output="+name)...).ends(0)
		}
		for name, mode := range modes {
			if info, err := os.Stat(f.path(name)); err != nil || info.Mode() != mode || info.Size() == 0 {
				t.Errorf("%s: %s is %v, %v", how, name, info, err)
			}
		}
	}
}

func TestABatchLeavesAFileThatARunIsWriting(t *testing.T) {
	f := newFolder(t, "t.yaml", copying, "in.f32", "1234")
	r, w := f.pipe()
	p := f.command("t.yaml", "--set", "output=out")
	p.Stdin = r
	f.must(p.Start())
	_, err := w.WriteString("live")
	f.must(err)
	f.await("out", 4)
	f.command("batch", "t.yaml", "--each", "input=in.f32", "--set", "output=out").ends(exitFailed, "another run is writing it")
	f.must(p.Process.Signal(os.Interrupt))
	if p.ends(0); f.read("out") != "live" {
		t.Errorf("the file holds %q", f.read("out"))
	}
}
