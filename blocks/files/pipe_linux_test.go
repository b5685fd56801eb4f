package files_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/flowrun/flowrun/blocks/files"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// redirect puts one end of a blocking pipe, as a shell makes it, in place of a
// standard stream, and returns the other.
func redirect(t *testing.T, stream **os.File) *os.File {
	var fds [2]int
	must(t, unix.Pipe2(fds[:], unix.O_CLOEXEC))
	ours, theirs := os.NewFile(uintptr(fds[1]), "pipe"), os.NewFile(uintptr(fds[0]), "pipe")
	if stream == &os.Stdout {
		ours, theirs = theirs, ours
	}
	old := *stream
	*stream = theirs
	t.Cleanup(func() { *stream = old; ours.Close(); theirs.Close() })
	return ours
}

func fifo(t *testing.T, name string) flow.Path {
	path := filepath.Join(t.TempDir(), name)
	must(t, unix.Mkfifo(path, 0o666))
	return flow.Path(path)
}

func start(t *testing.T, blocks ...flow.Block) *scheduler.Running {
	running, err := scheduler.Start(t.Context(), chain(blocks...), scheduler.Options{Device: "cpu", Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	return running
}

func TestStdinCutInsideItems(t *testing.T) {
	pipe, content := redirect(t, &os.Stdin), flowtest.Noise[byte](200_003, 1)
	go func() {
		defer pipe.Close()
		for rest := content; len(rest) > 0; rest = rest[min(len(rest), 997):] {
			pipe.Write(rest[:min(len(rest), 997)]) //nolint:errcheck // a loss shows in the comparison
		}
	}()
	got := &everything{}
	log, err := run(t, 300, &files.Source{Path: "-", Format: flow.CF32}, got)
	if err != nil || !bytes.Equal(got.bytes, content[:200_000]) || !strings.Contains(log, "3 bytes") {
		t.Errorf("%d bytes, error %v, log %q", len(got.bytes), err, log)
	}
}

func TestAStalledPipeDeliversAndStops(t *testing.T) {
	pipe, arrived := redirect(t, &os.Stdin), make(chan string, 10)
	flags := func() int { f, _ := unix.FcntlInt(os.Stdin.Fd(), unix.F_GETFL, 0); return f }
	before := flags()
	running := start(t, &files.Source{Path: "-", Format: flow.CU8}, &hook{call: func(b []byte) error { arrived <- string(b); return nil }})
	for _, c := range [][2]string{{"aab", "aa"}, {"bc", "bb"}} {
		_, err := pipe.WriteString(c[0])
		must(t, err)
		if got := <-arrived; got != c[1] { // the chunk is far from full, and the pipe still open
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
	if flags() != before {
		t.Errorf("stdin's flags went from %#x to %#x", before, flags())
	}
	running.Stop()
	must(t, running.Wait())
}

func TestStdinFromAFileStartsWhereTheShellLeftIt(t *testing.T) {
	path := save(t, "a", []byte("headdata"))
	file, err := os.Open(string(path))
	must(t, err)
	defer func(old *os.File) { os.Stdin = old; file.Close() }(os.Stdin)
	os.Stdin = file
	_, err = file.Seek(4, io.SeekStart)
	must(t, err)
	got := &everything{}
	if _, err = run(t, 0, &files.Source{Path: "-", Format: flow.U8}, got); err != nil || string(got.bytes) != "data" || got.stream.Length != 4 {
		t.Errorf("got %q of %d, and %v", got.bytes, got.stream.Length, err)
	}
}

func TestFIFOs(t *testing.T) {
	in, out := fifo(t, "in.cu8"), fifo(t, "out.cu8")
	must(t, scheduler.Check(chain(&files.Source{Path: in}, &files.Sink{Path: out}), scheduler.Options{Device: "cpu"}))
	_, err := run(t, 0, &files.Source{Path: in, Repeat: true}, &everything{})
	wantError(t, err, "cannot repeat")

	running := start(t, &files.Source{Path: in}, &everything{}) // nobody ever writes
	running.Stop()
	must(t, running.Wait())

	result := make(chan []byte)
	go func() { b, _ := os.ReadFile(string(out)); result <- b }()
	running = start(t, &files.Source{Path: in}, &files.Sink{Path: out})
	must(t, os.WriteFile(string(in), []byte("late"), 0))
	must(t, running.Wait())
	if got := <-result; string(got) != "late" {
		t.Errorf("got %q", got)
	}
}

func TestAFullDiskOrClosedPipeIsAnError(t *testing.T) {
	_, err := run(t, 0, &flowtest.Source[uint8]{Items: make([]byte, 100)}, &files.Sink{Path: "/dev/full"})
	wantError(t, err, "/dev/full", "no space")
	for _, sink := range []flow.Block{&files.Sink{Path: "/dev/full"}, &files.Print{Path: "/dev/full"}} {
		_, err = run(t, 0, &files.Source{Path: "/dev/zero", Format: flow.U8}, sink)
		wantError(t, err, "/dev/full", "no space")
	}
	redirect(t, &os.Stdout).Close()
	_, err = run(t, 0, &files.Source{Path: "/dev/zero", Format: flow.U8}, &files.Sink{Path: "-"})
	wantError(t, err, "standard output", "broken pipe")
}

func TestWAVOnStandardOutput(t *testing.T) {
	pipe := redirect(t, &os.Stdout)
	_, err := run(t, 0, &flowtest.Source[uint8]{Items: []byte("data"), Rate: 8000}, &files.Sink{Path: "-", Container: "wav"})
	must(t, err)
	os.Stdout.Close()
	file, _ := io.ReadAll(pipe)
	got := &everything{}
	if _, err = run(t, 0, &files.Source{Path: save(t, "a.wav", file)}, got); err != nil || string(got.bytes) != "data" || got.stream.Rate != 8000 {
		t.Errorf("got %q at %v, and %v", got.bytes, got.stream.Rate, err)
	}
}

func TestAKilledRunLeavesAFileThatOpens(t *testing.T) {
	if path := os.Getenv("FILES_TEST_RECORD"); path != "" {
		_, err := run(t, 0, &files.Source{Path: "-", Format: flow.I16, Rate: 8000}, &files.Sink{Path: flow.Path(path)})
		t.Fatal("the recorder was not killed: ", err)
	}
	content := flowtest.Noise[byte](10_000, 1)
	for _, name := range []string{"a.wav", "a.sigmf-meta", "a.sigmf"} {
		path := flow.Path(filepath.Join(t.TempDir(), name))
		recorder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		recorder.Env = append(os.Environ(), "FILES_TEST_RECORD="+string(path))
		pipe, err := recorder.StdinPipe()
		must(t, err)
		must(t, recorder.Start())
		_, err = pipe.Write(content)
		must(t, err)
		reopen := func() (*everything, string, error) {
			got := &everything{}
			log, err := run(t, 0, &files.Source{Path: path}, got)
			return got, log, err
		}
		for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if got, _, _ := reopen(); len(got.bytes) == len(content) {
				break
			}
		}
		must(t, recorder.Process.Kill())
		wantError(t, recorder.Wait(), "killed")
		if got, log, err := reopen(); err != nil || log != "" || !bytes.Equal(got.bytes, content) || got.stream.Rate != 8000 {
			t.Errorf("%s: %d bytes at %v, error %v, log %q", name, len(got.bytes), got.stream.Rate, err, log)
		}
	}
}

// stall has a sink write more than a pipe holds, and returns once the pipe is full.
func stall(ctx context.Context, t *testing.T, sink flow.Block, pipe *os.File) *scheduler.Running {
	path := filepath.Join(t.TempDir(), "long.u8")
	must(t, os.WriteFile(path, make([]byte, 1<<20), 0o666))
	running, err := scheduler.Start(ctx, chain(&files.Source{Path: flow.Path(path)}, sink), scheduler.Options{Device: "cpu", Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	room, err := unix.FcntlInt(pipe.Fd(), unix.F_GETPIPE_SZ, 0)
	for held := 0; err == nil && held < room/2; time.Sleep(time.Millisecond) {
		held, err = unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	}
	must(t, err)
	return running
}

func TestCancelEndsASinkThatNobodyReads(t *testing.T) {
	path := fifo(t, "out")
	named, err := os.OpenFile(string(path), os.O_RDONLY|unix.O_NONBLOCK, 0)
	must(t, err)
	defer named.Close()
	for _, sink := range []flow.Block{&files.Sink{Path: path}, &files.Sink{Path: "-"}, &files.Print{Path: "-"}} {
		t.Run("", func(t *testing.T) {
			pipe := named
			if s, ok := sink.(*files.Sink); !ok || s.Path == "-" {
				pipe = redirect(t, &os.Stdout)
			}
			ctx, cancel := context.WithCancel(t.Context())
			running := stall(ctx, t, sink, pipe)
			cancel()
			select {
			case <-running.Done():
			case <-time.After(time.Minute):
				t.Fatal("the run goes on")
			}
			if err := running.Wait(); err == nil || err.Error() != context.Canceled.Error() {
				t.Errorf("error %v", err)
			}
		})
	}
}

func TestStopWaitsForASlowReader(t *testing.T) {
	pipe := redirect(t, &os.Stdout)
	running := stall(t.Context(), t, &files.Sink{Path: "-"}, pipe)
	running.Stop()
	time.Sleep(20 * time.Millisecond)
	os.Stdout.Close()
	got, err := io.ReadAll(pipe)
	must(t, errors.Join(err, running.Wait()))
	if sent := running.Stats().Edges[0].Items; uint64(len(got)) != sent || sent == 0 {
		t.Errorf("%d bytes of %d", len(got), sent)
	}
}
