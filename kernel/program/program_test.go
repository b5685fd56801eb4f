package program

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/flowrun/flowrun/cl"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/internal/device/clhook"
	"github.com/flowrun/flowrun/internal/testing/programtest"
)

const source = `kernel void mark(global uchar *out, ulong at, uchar by) { out[at + get_global_id(0)] += by; }`

// compiles opens the device, builds from several goroutines, and returns how
// many programs were made from source.
func compiles(t *testing.T, options string) (n int) {
	t.Run("start", func(t *testing.T) {
		d := programtest.Open(t)
		watch := clhook.Watch("clCreateProgramWithSource")
		defer watch.Stop()
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				k, err := NewKernel(d.Device, source, options, "mark")
				if k.Release(); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		n = watch.Seen()
	})
	return n
}

func TestSecondStartCompilesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("FLOWRUN_CACHE_DIR", dir)
	expect := func(what, options string, want int) {
		t.Helper()
		if got := compiles(t, options); got != want {
			t.Errorf("%s: %d compilations, want %d", what, got, want)
		}
	}
	expect("first start", "", 1)
	expect("second start", "", 0)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %q", files)
	}
	data, _ := os.ReadFile(files[0])
	data[len(data)/2] ^= 1
	if err := os.WriteFile(files[0], data, 0o600); err != nil {
		t.Fatal(err)
	}
	expect("corrupt cache", "", 1)
	expect("mended cache", "", 0)
	expect("other options", "-w", 1)
	t.Setenv("FLOWRUN_CACHE_DIR", filepath.Join(files[0], "below a file"))
	expect("unwritable cache", "", 1)
}

func TestPruneKeepsRecentAndForeignFiles(t *testing.T) {
	d := disk{dir: t.TempDir(), limit: 250}
	foreign := filepath.Join(d.dir, "notes.txt")
	if err := os.WriteFile(foreign, make([]byte, 1000), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range byte(3) {
		d.load(digest{0})
		d.store(digest{i}, func() ([]byte, error) { return make([]byte, 68), nil })
		_ = os.Chtimes(d.path(digest{i}), time.Time{}, time.Now().Add(-time.Hour))
	}
	_, err := os.Stat(foreign)
	if kept := []bool{d.load(digest{0}) != nil, d.load(digest{1}) != nil, d.load(digest{2}) != nil, err == nil}; !slices.Equal(kept, []bool{true, false, true, true}) {
		t.Errorf("kept %v", kept)
	}
}

// One program is put in the cache under many keys, to spare the compiler.
func TestOnlyRecentIdleProgramsAreKept(t *testing.T) {
	d := programtest.Open(t)
	k, err := NewKernel(d.Device, source, "", "mark")
	d.Must(err)
	defer k.Release()
	c, p := k.program.cache, k.program.program
	use := func(key byte) {
		e := c.hold(digest{key})
		if e.program == 0 {
			d.Must(p.Retain())
			e.program = p
		}
		e.release()
	}
	for key := range byte(3 * idlePrograms) {
		use(0)
		use(key)
	}
	if _, err := Build(d.Device, "nonsense", ""); err == nil {
		t.Error("nonsense was built")
	}
	if held := clhook.Live()["program"]; held != 1+idlePrograms || len(c.entries) != held {
		t.Errorf("%d programs are held in %d entries, want %d", held, len(c.entries), 1+idlePrograms)
	}
	if c.entries[k.program.key] == nil || c.entries[digest{0}] == nil || c.entries[digest{1}] != nil {
		t.Error("the cache must keep what is in use and what was used lately, and no more")
	}
}

func TestKeyCoversTheDriver(t *testing.T) {
	var a, b dma.Description
	b.DriverVersion = "2"
	if keyOf(a, "x", "") == keyOf(b, "x", "") || keyOf(a, "x", "") == keyOf(a, "", "x") {
		t.Error("different programs share a key")
	}
}

func TestBuildError(t *testing.T) {
	var failed *cl.BuildError
	if _, err := Build(programtest.Open(t).Device, "kernel void k() { nonsense; }", ""); !errors.As(err, &failed) {
		t.Errorf("got %v", err)
	}
}

func TestRunCoversEachItemOnce(t *testing.T) {
	d := programtest.Open(t)
	k, err := NewKernel(d.Device, source, "", "mark")
	if err != nil {
		t.Fatal(err)
	}
	defer k.Release()
	for _, n := range []int{0, 1, k.Group - 1, k.Group, 4099} {
		whole := d.Upload(make([]byte, n+20), 0)
		args := k.Args(0)
		args.View(whole.Slice(7, n), 1)
		Value(&args, uint8(3))
		if err := errors.Join(args.Err(), k.Run(d.Queue, n)); err != nil {
			t.Fatal(err)
		}
		if want := slices.Concat(make([]byte, 7), bytes.Repeat([]byte{3}, n), make([]byte, 13)); !bytes.Equal(d.Download(whole), want) {
			t.Errorf("%d work-items touched other bytes", n)
		}
	}
}
