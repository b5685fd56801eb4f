//go:build linux

package plugins_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/plugins"
	"github.com/flowrun/flowrun/scheduler"
)

// cut returns a source whose chunks the plugin gets one by one.
func (r *rig) cut() flow.Block {
	r.options.Chunk = 100
	return source(1000)
}

func TestAFailureEndsTheRunAndSinksKeepWhatCame(t *testing.T) {
	r := load(t)
	for how, want := range map[string]string{
		"exit": "it has died: exit status 0", "kill": "it has died: signal: killed", "crash": "panic: elsewhere", "panic": "panic: in Work",
		"hang": "it hangs: no answer in 1s", "lie": `it says it produced 101 items on "out", but was given 100`, "error": "no luck",
		"write": "blocks_test.go",
	} {
		v := values{"how": how}
		if how == "hang" {
			v["hang_timeout"] = "1s"
		}
		out := &sink{}
		_, err := r.try(chain(r.cut(), r.block("faulty", v), out))
		wantParts(t, err, `block "b1": plugin /`, "/own: ", want, "last words")
		if err := flowtest.Compare(out.Items, upTo(faultAt), 0); err != nil {
			t.Errorf("%s: %v", how, err)
		}
	}
	_, err := r.try(chain(r.block("count", values{"then": "freeze", "hang_timeout": "500ms"}), &sink{}))
	wantParts(t, err, `block "b0"`, "it hangs")

	wantParts(t, scheduler.Check(chain(r.cut(), r.block("faulty", values{"how": "setup"}), &sink{}), r.options), `block "b1"`, "exit status 4")
	must(t, scheduler.Check(chain(r.cut(), r.block("gain", nil), &sink{}), r.options))
	if pids := children(); len(pids) != 2 {
		t.Errorf("the processes %v are left, not just one plugin and its guard", pids)
	}
}

func TestRestart(t *testing.T) {
	r := load(t)
	gap := func(index, items uint64) flow.Label {
		return flow.Label{Index: index, Key: flow.LabelGap, Value: items}
	}
	check := func(v values, want []float32, labels ...flow.Label) {
		t.Helper()
		out := &sink{}
		v["on_error"] = "restart"
		stats := r.run(chain(r.cut(), r.block("faulty", v), out))
		must(t, flowtest.Compare(out.Items, want, 0))
		if !reflect.DeepEqual(out.Labels, labels) || stats.Blocks["b1"].Counters["restarts"] != uint64(len(labels)) {
			t.Errorf("%v: labels are %v, want %v; counters are %v", v, out.Labels, labels, stats.Blocks["b1"].Counters)
		}
	}
	for _, how := range []string{"kill", "lie"} {
		check(values{"how": how, "once": filepath.Join(t.TempDir(), "once")}, upTo(1000), gap(faultAt, 0))
	}
	holed := upTo(1000)
	clear(holed[faultAt:][:100])
	check(values{"how": "panic"}, holed, gap(faultAt, 0), gap(faultAt+100, 100))
	wantParts(t, r.logged(), "restarting the plugin", "last words")

	_, err := r.try(chain(r.cut(), r.block("faulty", values{"how": "always", "on_error": "restart"}), &sink{}))
	wantParts(t, err, "times in a row")
}

func TestFilesThatAreNoPlugins(t *testing.T) {
	dir := ownFolder(t)
	for name, text := range map[string]string{
		"script": "#!/bin/sh\necho hello\nexit 3\n", "text": "words\n",
		"newer": "#!/bin/sh\necho '1|2|unix|" + dir + "/none|grpc'\nsleep 60\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777))
	}
	must(t, os.WriteFile(filepath.Join(dir, "plain"), []byte("#!/bin/sh\n"), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "README"), []byte("words\n"), 0o666))
	second := t.TempDir()
	must(t, os.WriteFile(filepath.Join(second, "twin"), []byte("#!/bin/sh\nexec '"+dir+"/own'\n"), 0o777))

	r := load(t, dir, dir, second)
	wantParts(t, r.logged(), "script is not a flowrun plugin: it ended without the handshake", "hello",
		"text is not a flowrun plugin: it is no program", "newer speaks version 2 of the protocol, but this flowrun speaks version 1",
		"plain is not executable", "twin is left out", "chatter before serving", "and with no line end")
	if log := r.logged(); strings.Contains(log, "README") || strings.Contains(log, "own is left out") {
		t.Error(log)
	}
	r.block("gain", nil)

	_, err := plugins.Load(&flow.Registry{}, plugins.Options{Dirs: []string{dir + "/absent"}})
	wantParts(t, err, "absent cannot be read: no such file")
}

func TestAPinHoldsWhenPlannedAndWhenOpened(t *testing.T) {
	path, script := filepath.Join(t.TempDir(), "pinned"), []byte("#!/bin/sh\nexec '"+ownFolder(t)+"/own'\n")
	must(t, os.WriteFile(path, script, 0o777))
	r, sum := load(t, filepath.Dir(path)), sha256.Sum256(script)
	_, err := r.New("gain", values{"sha256": strings.Repeat("0", 64)})
	wantParts(t, err, "not the one that is pinned", fmt.Sprintf("%x", sum))

	pin := values{"sha256": fmt.Sprintf("%X", sum)}
	r.run(chain(source(1), r.block("gain", pin), &sink{}))
	g := chain(source(1), r.block("gain", pin), &sink{})
	must(t, os.WriteFile(path, append(script, '\n'), 0o777))
	_, err = r.try(g)
	wantParts(t, err, "not the one that is pinned")
}

const hostVariable = "FLOWRUN_TEST_HOST"

// hostUntilKilled runs a plugin that starts a child, logs their numbers, and freezes.
func hostUntilKilled(dir string) {
	var r flow.Registry
	if _, err := plugins.Load(&r, plugins.Options{Dirs: []string{dir}}); err != nil {
		log.Fatal(err)
	}
	b, err := r.New("count", values{"child": true, "then": "freeze"})
	if err == nil {
		_, err = scheduler.Run(context.Background(), chain(b, &sink{}), scheduler.Options{})
	}
	log.Fatal(err)
}

func TestAKilledHostLeavesNothing(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	temporary, err := os.MkdirTemp("", "host") // short, for a socket's name
	must(t, err)
	defer os.RemoveAll(temporary)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	host := exec.CommandContext(ctx, self)
	host.Env = append(os.Environ(), hostVariable+"="+ownFolder(t), "TMPDIR="+temporary)
	logged, err := host.StderrPipe()
	must(t, err)
	must(t, host.Start())
	var pids []string
	for lines := bufio.NewScanner(logged); pids == nil && lines.Scan(); {
		if _, rest, ok := strings.Cut(lines.Text(), `WARN started block=b0 pids="`); ok {
			pids = strings.Fields(strings.TrimSuffix(rest, `"`))
		}
	}
	if len(pids) != 3 || pids[2] == fmt.Sprint(syscall.Getpgrp()) {
		t.Fatalf("the plugin, its child and its group are %v", pids)
	}
	state := func(pid string) string {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		_, rest, _ := strings.Cut(string(stat), ") ")
		return (rest + "Z")[:1]
	}
	await(t, "the plugin freezes", func() bool { return state(pids[0]) == "T" })
	must(t, host.Process.Kill())
	_ = host.Wait()
	start := time.Now()
	for _, pid := range pids {
		await(t, "process "+pid+" ends", func() bool { return state(pid) == "Z" })
	}
	t.Log("all were gone after", time.Since(start))
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
