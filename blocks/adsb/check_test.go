package adsb_test

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/adsb"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// frame adds the parity to body by long division, a bit at a time.
func frame(body string, overlay uint32) string {
	b, _ := hex.DecodeString(body + "000000")
	var r uint32
	for i := range 8 * len(b) {
		if r = r<<1 | uint32(b[i/8]>>(7-i%8)&1); r>>24 == 1 {
			r ^= 0x1FFF409
		}
	}
	r ^= overlay
	return body + hex.EncodeToString([]byte{byte(r >> 16), byte(r >> 8), byte(r)})
}

func record(frame string, last byte) []byte {
	b, _ := hex.DecodeString(frame)
	return slices.Concat(b, make([]byte, 14-len(b)), []byte{byte(len(b)), last})
}

func lines(frames ...string) []byte { return []byte("*" + strings.Join(frames, ";\n*") + ";\n") }

func check(t *testing.T, replies bool, want []byte, records ...[]byte) {
	t.Helper()
	flowtest.Check(t, flowtest.Case[uint8, uint8]{
		New: func() flow.Block { return &adsb.Check{Replies: replies} },
		In:  [][]byte{slices.Concat(records...)}, Want: [][]byte{want},
	})
}

var (
	squitter = frame("8dabc123112233445566ff", 0)
	allCall  = frame("5dabc123", 0)
	altitude = frame("20000f00", 0xabc123)
)

func TestEveryWrongBitIsCaught(t *testing.T) {
	records := [][]byte{record(squitter, 0), record("", 0), record(altitude, 0), record(allCall, 0)}
	for bit := range 112 {
		r := record(squitter, 0)
		r[bit/8] ^= 1 << (bit % 8)
		records = append(records, r)
	}
	check(t, false, lines(squitter, allCall), records...)
}

func TestAFrameSlicedTwiceIsGivenOnceAndARepeatAgain(t *testing.T) {
	check(t, false, lines(allCall, allCall), record(allCall, 127), record(allCall, 0), record(allCall, 0))
}

func TestRepliesNeedAnAircraftHeardInTheLastMinute(t *testing.T) {
	coded := frame("5dabc123", 0x3c)
	check(t, true, lines(squitter, altitude, coded),
		record(altitude, 0), record(coded, 0), record(squitter, 0),
		record(altitude, 0), record(coded, 0), record(frame("20000f00", 0xabc124), 0))

	silence := make([]byte, 61*2_000_000/128*16)
	got := flowtest.Run(t, flowtest.Case[uint8, uint8]{
		New: func() flow.Block { return &adsb.Check{Replies: true} },
		In:  [][]byte{slices.Concat(record(squitter, 0), silence, record(altitude, 0))}, Want: [][]byte{nil},
	}, scheduler.Options{Device: "cpu"}, 0)[0].Items
	if string(got) != string(lines(squitter)) {
		t.Errorf("after 61 s, got %q", got)
	}
}
