package program

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/flowrun/flowrun/dma"
)

func TestDamagedFiguresAreForgottenAndReplaced(t *testing.T) {
	t.Setenv("FLOWRUN_CACHE_DIR", t.TempDir())
	var device dma.Description
	path := notes().path(keyOf(device, "a", ""))
	for name, damage := range map[string]func(sound []byte) error{
		"empty":   func([]byte) error { return os.Truncate(path, 0) },
		"cut":     func(sound []byte) error { return os.Truncate(path, int64(len(sound)-1)) },
		"huge":    func([]byte) error { return os.Truncate(path, 1<<36) },
		"changed": func(sound []byte) error { return os.WriteFile(path, append(sound[:len(sound)-1], '9'), 0o600) },
		"another's": func([]byte) error {
			Remember(device, "b", 7)
			return os.Rename(notes().path(keyOf(device, "b", "")), path)
		},
		"endless": func([]byte) error { return errors.Join(os.Remove(path), os.Symlink("/dev/zero", path)) },
	} {
		var got int
		if Remember(device, "a", 123); !Recall(device, "a", &got) || got != 123 {
			t.Fatalf("before %s: recalled %d", name, got)
		}
		sound, err := os.ReadFile(path)
		if err = errors.Join(err, damage(sound)); err != nil {
			t.Fatal(err)
		}
		if Recall(device, "a", &got) {
			t.Errorf("%s: recalled %d", name, got)
		}
	}
}

// The disk has no lock, so goroutines meet in it as processes do.
func TestAReaderSeesOneWritersWholeFile(t *testing.T) {
	d, key := disk{dir: t.TempDir(), limit: diskLimit}, digest{1}
	var group sync.WaitGroup
	for writer := range byte(4) {
		group.Go(func() {
			for range 20 {
				d.store(key, func() ([]byte, error) { return bytes.Repeat([]byte{writer}, 50_000), nil })
				if got := d.load(key); len(got) != 50_000 || bytes.Count(got, got[:1]) != len(got) {
					t.Errorf("read %d bytes, or a mixture", len(got))
				}
			}
		})
	}
	group.Wait()
	d.store(digest{2}, func() ([]byte, error) { return nil, errors.New("no room") })
	if left, _ := os.ReadDir(d.dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}
