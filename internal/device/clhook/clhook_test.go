package clhook

import (
	"maps"
	"slices"
	"testing"
)

func TestLiveLeavesOutKindsAtZero(t *testing.T) {
	Count(Mem, 2)
	defer Count(Mem, -2)
	Count(Event, 1)
	Count(Event, -1)
	if got := Live(); !maps.Equal(got, map[string]int{"mem": 2}) {
		t.Errorf("got %v", got)
	}
}

func TestFaults(t *testing.T) {
	const code int32 = -5
	calls := []string{"clFlush", "clReleaseEvent", "clFinish", "clFlush", "clFlush"}
	for name, c := range map[string]struct {
		start func() *Fault
		want  []int32
		fired string
		seen  int
	}{
		"nth":     {func() *Fault { return FailNth(2, code) }, []int32{0, 0, code, 0, 0}, "clFinish", 4},
		"named":   {func() *Fault { return FailCall("clFlush", 2, code) }, []int32{0, 0, 0, code, 0}, "clFlush", 3},
		"release": {func() *Fault { return FailCall("clReleaseEvent", 1, code) }, []int32{0, code, 0, 0, 0}, "clReleaseEvent", 1},
		"from":    {func() *Fault { return FailFrom("", 2, code) }, []int32{0, 0, code, code, code}, "clFinish", 4},
		"watch":   {func() *Fault { return Watch("clFlush") }, []int32{0, 0, 0, 0, 0}, "", 3},
	} {
		f := c.start()
		var got []int32
		for _, call := range calls {
			got = append(got, Before(call, nil))
		}
		f.Stop()
		if !slices.Equal(got, c.want) || f.Fired() != c.fired || Before("clFlush", nil) != 0 || f.Seen() != c.seen {
			t.Errorf("%s: got %v, fired %q, seen %d", name, got, f.Fired(), f.Seen())
		}
	}
}
