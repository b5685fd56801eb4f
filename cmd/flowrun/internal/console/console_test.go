package console

import (
	"strings"
	"testing"
)

func TestLogLinesGoAboveTheStatus(t *testing.T) {
	var out strings.Builder
	c := New(&out)
	log := c.Logger()
	log.Info("device", "name", "Some GPU", "units", 4)
	log.Debug("hidden")
	c.Status("50%")
	c.Status("50%")
	log.With("block", "in").Warn("left\x1b[2J")
	c.Status("")
	want := `device name="Some GPU" units=4` + "\n" + eraseLine + "50%" + eraseLine + `warning: in: left\x1b[2J` + "\n50%" + eraseLine
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}
