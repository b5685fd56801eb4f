package radio_test

import (
	"slices"
	"testing"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

func bitsOf(text string) []uint8 { return made(len(text), func(i int) uint8 { return text[i] - '0' }) }

func TestSlicer(t *testing.T) {
	const times = 60
	levels := slices.Repeat([]float32{-0.9, -0.2, 0.4, 1.3, nan}, times)
	like(t, maker(t, "slicer", values{"level": 0.4}), levels, slices.Repeat(bitsOf("00010"), times), 1, 0)
	like(t, maker(t, "slicer", values{"modulation": "pam4"}), levels, slices.Repeat(bitsOf("0001111000"), times), 1, 0)
	points := slices.Repeat([]complex64{1 + 1i, -1 + 2i, -1 - 1i, 0.1 - 1i}, times)
	like(t, maker(t, "slicer", values{"modulation": "bpsk"}), points, slices.Repeat(bitsOf("1001"), times), 1, 0)
	like(t, maker(t, "slicer", values{"modulation": "QPSK"}), points, slices.Repeat(bitsOf("11010010"), times), 1, 0)
}

func TestSyncWord(t *testing.T) {
	const word = "00011010110011111111110000011101" // 0x1ACFFC1D
	x := made(900, func(i int) uint8 { return uint8(i % 2) })
	copy(x, bitsOf(word[3:])) // the zeros before a stream are no part of it
	for _, at := range []int{100, 300, 500, 700} {
		copy(x[at:], bitsOf(word))
	}
	for _, at := range []int{300, 331, 500, 510, 520, 705} {
		x[at] ^= 1
	}
	for i := range 32 {
		x[700+i] ^= 1
	}
	match := func(end uint64, errors int, inverted bool) flow.Label {
		return flow.Label{Index: end, Key: "sync", Value: map[string]any{"errors": errors, "inverted": inverted}}
	}
	for _, c := range []struct {
		v    values
		want []flow.Label
	}{
		{values{"word": "0x1acf_fc1d"}, []flow.Label{match(131, 0, false)}},
		{values{"word": word, "errors": 2}, []flow.Label{match(131, 0, false), match(331, 2, false)}},
		{values{"word": "0B" + word, "errors": 1, "inverted": true}, []flow.Label{match(131, 0, false), match(731, 1, true)}},
		{values{"word": "0x55555555 1ACFFC1D"}, []flow.Label{match(131, 0, false)}},
	} {
		flowtest.Check(t, flowtest.Case[uint8, uint8]{New: maker(t, "sync_word", c.v), In: [][]uint8{x}, Want: [][]uint8{x}, WantLabels: c.want})
	}
}
