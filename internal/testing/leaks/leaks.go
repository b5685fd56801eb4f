package leaks

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

// Check fails the test if it ends with goroutines, OpenCL objects or open
// files that it did not begin with. It cannot be used in parallel tests.
func Check(t testing.TB) {
	t.Helper()
	goroutines, objects, files := goleak.IgnoreCurrent(), clhook.Live(), openFiles()
	t.Cleanup(func() {
		if err := goleak.Find(goroutines); err != nil {
			t.Error(err)
		}
		if now := clhook.Live(); !maps.Equal(now, objects) {
			t.Errorf("OpenCL objects went from %v to %v", objects, now)
		}
		for _, file := range openFiles() {
			if i := slices.Index(files, file); i >= 0 {
				files = slices.Delete(files, i, i+1)
			} else {
				t.Errorf("%s is still open", file)
			}
		}
	})
}

// openFiles leaves out what the Go runtime and GPU drivers open once and keep.
func openFiles() (files []string) {
	entries, _ := os.ReadDir("/proc/self/fd") // empty where there is no /proc
	for _, entry := range entries {
		target, err := os.Readlink("/proc/self/fd/" + entry.Name())
		kept := slices.ContainsFunc([]string{"anon_inode:", "/dev/nvidia", "/dev/dri", "/proc/"}, func(prefix string) bool {
			return strings.HasPrefix(target, prefix)
		})
		if err == nil && !kept {
			files = append(files, target)
		}
	}
	return files
}
