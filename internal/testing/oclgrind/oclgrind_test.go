package oclgrind

import (
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/testing/programtest"
	"github.com/flowrun/flowrun/kernel/program"
)

// TestStray stays in bounds on a real device, and runs one item past them on
// the simulator. It then makes another context, which must not erase the report.
func TestStray(t *testing.T) {
	for _, stray := range []bool{Active(), false} {
		t.Run("", func(t *testing.T) {
			d := programtest.Open(t)
			k, err := program.NewKernel(d.Device, "kernel void k(global uchar *out) { out[get_global_id(0)] = 9; }", "", "k")
			d.Must(err)
			defer k.Release()
			out, args, n := d.Upload(make([]byte, 4), 0), k.Args(0), 4
			if args.Mem(out.Mem); stray {
				n++
			}
			d.Must(k.Run(d.Queue, n))
			if got := d.Download(out); got[3] != 9 {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestDevice(t *testing.T) {
	if Active() {
		Rerun(t, "")
		return
	}
	for pattern, want := range map[string]string{"^TestStray$": "Invalid write", "^TestAbsent$": "no test matches"} {
		if err := run(t, pattern, t.Name()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}
