package promises

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestARecordOnlyGrows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record.txt")
	for _, step := range []struct {
		offered      string
		record       bool
		fault, after string
	}{
		{"a", false, "+ a", ""},
		{"c a", true, "", "a\nc\n"},
		{"a c", false, "", "a\nc\n"},
		{"a b c", false, "+ b", "a\nc\n"},
		{"a", false, "- c", "a\nc\n"},
		{"a b", true, "- c\n+ b", "a\nc\n"},
		{"a b c", true, "", "a\nb\nc\n"},
	} {
		err := hold(path, strings.Fields(step.offered), step.record)
		after, _ := os.ReadFile(path)
		if (err == nil) != (step.fault == "") || err != nil && !strings.Contains(err.Error(), step.fault) || string(after) != step.after {
			t.Errorf("%+v: got %v, and the record %q", step, err, after)
		}
	}
}

func TestKeys(t *testing.T) {
	type Inner struct{ Plain bool }
	type outer struct {
		Inner
		Skipped int                   `json:"-"`
		When    *time.Time            `json:"when,omitzero"`
		Counts  map[string][2]float64 `json:"counts"`
	}
	want := []string{
		"x . list", "x .[] object", "x .[].Plain boolean", "x .[].when text, may be absent",
		"x .[].counts mapping", "x .[].counts.* list", "x .[].counts.*[] number",
	}
	if got := Keys[[]outer]("x"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
