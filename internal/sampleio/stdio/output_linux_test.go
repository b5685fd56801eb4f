package stdio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// blocking makes both ends of each kind of standard output that takes no deadline.
var blocking = map[string]func() (reader, writer int){
	"socket": func() (int, int) {
		ends := must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0))
		return ends[0], ends[1]
	},
	"terminal": func() (int, int) {
		master := must(unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY, 0))
		must(0, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
		screen := must(unix.Open(fmt.Sprint("/dev/pts/", must(unix.IoctlGetInt(master, unix.TIOCGPTN))), unix.O_RDWR|unix.O_NOCTTY, 0))
		must(term.MakeRaw(screen))
		return master, screen
	},
}

func TestAWriteThatNobodyReadsCanBeGivenUp(t *testing.T) {
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	content := bytes.Repeat([]byte("0123456789a"), 1<<19)
	for name, open := range blocking {
		r, w := open()
		reader := os.NewFile(uintptr(r), name)
		os.Stdout = os.NewFile(uintptr(w), name)
		abandoned, abandon := context.WithCancel(t.Context())
		out := must(Create(t.Context(), abandoned, Standard))
		ended := make(chan error)
		go func() {
			_, err := out.Write(content)
			ended <- errors.Join(err, out.Close())
		}()
		got := make([]byte, 2*relayBytes+1)
		if must(io.ReadFull(reader, got)); !bytes.HasPrefix(content, got) {
			t.Errorf("%s: the wrong bytes came", name)
		}
		abandon()
		select {
		case err := <-ended:
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%s: error %v", name, err)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s: the write goes on", name)
		}
		if must(unix.FcntlInt(uintptr(w), unix.F_GETFL, 0))&unix.O_NONBLOCK != 0 {
			t.Errorf("%s was made non-blocking for other processes", name)
		}
		must(0, errors.Join(reader.Close(), os.Stdout.Close()))
	}
}

func TestASocketWhoseReaderLeavesIsAnError(t *testing.T) {
	defer func(old *os.File) { os.Stdout.Close(); os.Stdout = old }(os.Stdout)
	r, w := blocking["socket"]()
	os.Stdout = os.NewFile(uintptr(w), "socket")
	must(0, unix.Close(r))
	out := must(Create(t.Context(), t.Context(), Standard))
	if _, err := out.Write([]byte("a")); !IsFull(err) || out.Close() != nil {
		t.Errorf("error %v", err)
	}
}
