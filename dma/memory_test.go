package dma

import "testing"

// It is asked for each chunk that is mapped, or lent to a plugin.
func TestFindingAViewsSegmentAllocatesNothing(t *testing.T) {
	b, err := NewSharedBuffer(64)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Release() //nolint:errcheck // the test has its answer
	allocations := testing.AllocsPerRun(10, func() {
		if s := b.Slice(8, 8).Segment(); s == nil || s.Offset(b.Bytes[8:]) != 8 {
			t.Errorf("the segment is %v", s)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
