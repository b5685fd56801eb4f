//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestStopWhileStalled(t *testing.T) {
	kernel := through(copying, "type: opencl_kernel, source: scale.cl, args: {gain: 1}")
	for _, topology := range []string{copying, kernel} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			f := newFolder(t, "t.yaml", topology, "scale.cl", scaleKernel)
			r, w := f.pipe()
			p := f.command("t.yaml", "--set", "output=out", "--stats", "s.json")
			p.Stdin = r
			f.must(p.Start())
			_, err := w.WriteString(ramp(1000, 1))
			f.must(err)
			f.await("out", 1)
			f.must(p.Process.Signal(signal))
			if p.ends(0, "done"); f.read("out") != ramp(1000, 1) || f.stats("s.json").Blocks["out"].ItemsIn != 1000 {
				t.Errorf("%v: items were lost", signal)
			}
		}
	}
}

func TestStopWhileOpeningAPipe(t *testing.T) {
	f := newFolder(t, "t.yaml", `blocks:
  in: {type: file_source, path: in.f32}
  first: {type: file_sink, path: opened}
  second: {type: file_sink, path: unread}
connect: [in -> first, in -> second]
`, "in.f32", "1234")
	f.must(syscall.Mkfifo(f.path("unread"), 0o666))
	p := f.command("t.yaml")
	f.must(p.Start())
	f.await("opened", 0)
	f.must(p.Process.Signal(os.Interrupt))
	p.ends(0)
}

func TestSecondSignalExits(t *testing.T) {
	f := newFolder(t, "t.yaml", through(endless, "type: opencl_kernel, source: scale.cl, args: {gain: 1}"), "scale.cl", scaleKernel)
	data, stdout := f.pipe()
	log, stderr := f.pipe()
	p := f.command("t.yaml")
	p.Stdout, p.Stderr = stdout, stderr
	f.must(p.Start())
	f.readUntil(data, "\x00") // and no more, so the sink cannot drain
	f.must(p.Process.Signal(os.Interrupt))
	f.readUntil(log, "draining")
	f.must(p.Process.Signal(os.Interrupt))
	p.ends(exitFailed)
}

// readUntil returns what was read, up to and with want.
func (f folder) readUntil(r *os.File, want string) string {
	f.Helper()
	f.must(r.SetReadDeadline(time.Now().Add(patience)))
	var got strings.Builder
	for in := bufio.NewReader(r); !strings.HasSuffix(got.String(), want); {
		if _, err := io.CopyN(&got, in, 1); err != nil {
			f.Fatalf("no %q in %q: %v", want, &got, err)
		}
	}
	return got.String()
}

// terminal opens a new pseudo-terminal.
func (f folder) terminal() (screen, tty *os.File) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	f.must(err)
	screen = os.NewFile(uintptr(fd), "screen")
	f.must(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	f.must(err)
	tty, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	f.must(err)
	f.Cleanup(func() { screen.Close(); tty.Close() })
	return screen, tty
}

func TestProgressOnATerminal(t *testing.T) {
	slow := through(strings.Replace(endless, "1M", "100", 1), "type: throttle")
	f := newFolder(t, "file.yaml", strings.Replace(slow, `"-"`, "out", 1), "print.yaml", strings.Replace(slow, "file_sink", "print", 1))
	show := func(file, duration, until string) (*process, string) {
		screen, tty := f.terminal()
		p := f.command(file, "--duration", duration)
		p.Stdout, p.Stderr, p.Env = tty, tty, append(os.Environ(), "TERM=xterm")
		f.must(p.Start())
		return p, f.readUntil(screen, until)
	}
	p, shown := show("file.yaml", "1h", " left")
	wantParts(t, shown, "\r\x1b[K", "items/s", "real time")
	f.must(p.Process.Signal(os.Interrupt))
	p.ends(0)

	p, shown = show("print.yaml", "600ms", "done")
	if p.ends(0); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "\n1\r\n1\r\n") {
		t.Errorf("printed lines are mangled: %q", shown)
	}
}
