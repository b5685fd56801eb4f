package oclgrind

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/dma"
)

// reportVariable names where Oclgrind writes its reports.
const reportVariable = "OCLGRIND_LOG"

// Active reports whether this process was started by [Rerun]. The simulator is
// thousands of times slower than a device, so tests use short streams then.
func Active() bool { return os.Getenv(reportVariable) != "" }

// Rerun runs the tests of the calling package that match a -run pattern under
// Oclgrind, and fails on any report, on a failure, and if none matches.
func Rerun(t *testing.T, pattern string) {
	t.Helper()
	if Active() {
		devices, err := dma.List()
		if len(devices) != 1 || !strings.Contains(devices[0].Name, "Oclgrind") {
			t.Fatalf("under oclgrind the devices are %v (%v), not the simulator alone", devices, err)
		}
		return
	}
	// The calling test runs in the child too, where it checks the device.
	if err := run(t, pattern, t.Name()); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, pattern, caller string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Each new context reopens the log, which would empty a file: so it is a pipe.
	log, logEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer log.Close()
	logged := make(chan []byte)
	go func() {
		reports, _ := io.ReadAll(log) // a pipe fails only once it is closed
		logged <- reports
	}()
	// Inlining a function with restrict pointers leaves a note for the optimiser
	// that Oclgrind cannot run.
	command := exec.CommandContext(t.Context(), "oclgrind", "--data-races", "--local-mem-size", "49152", "--max-errors", "20", "--build-options", "-Drestrict=",
		self, "-test.v", "-test.timeout=5m", "-test.run=^"+caller+"$|"+pattern)
	command.Env = append(os.Environ(), "FLOWRUN_CACHE_DIR="+t.TempDir(), reportVariable+"=/dev/fd/3")
	command.ExtraFiles = []*os.File{logEnd}
	output, err := command.CombinedOutput()
	err = errors.Join(err, logEnd.Close())
	reports := <-logged
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w: install it, on Debian as the package oclgrind", err)
	}
	switch {
	case len(reports) > 0:
		return fmt.Errorf("oclgrind reports:\n%s", reports)
	case err != nil:
		return fmt.Errorf("under oclgrind: %w\n%s", err, output)
	case strings.Count(string(output), "\n--- PASS") < 2:
		return fmt.Errorf("no test matches %q:\n%s", pattern, output)
	}
	return nil
}
