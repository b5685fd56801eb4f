package adsb_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/bits"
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

func damaged(frame string, bits ...int) []byte {
	r := record(frame, 0)
	for _, bit := range bits {
		r[bit/8] ^= 0x80 >> (bit % 8)
	}
	return r
}

func TestOnlyFramesOfKnownAircraftAreMended(t *testing.T) {
	for fix, count := range []int{1, 1 + 112, 1 + 112 + 111} {
		records := [][]byte{damaged(squitter, 50), record(squitter, 0), damaged(frame("8dabc124112233445566ff", 0), 50)}
		for bit := range 112 {
			records = append(records, damaged(squitter, bit), damaged(squitter, bit, (bit+9)%112, (bit+40)%112))
			if bit > 0 {
				records = append(records, damaged(squitter, bit, bit/2))
			}
		}
		flowtest.Check(t, flowtest.Case[uint8, uint8]{
			New: func() flow.Block { return &adsb.Check{Fix: fix} },
			In:  [][]byte{slices.Concat(records...)}, Want: [][]byte{lines(slices.Repeat([]string{squitter}, count)...)},
		})
	}
}

func described(t *testing.T, frames ...string) (objects []map[string]any) {
	var records []byte
	for _, f := range frames {
		records = append(records, record(f, 0)...)
	}
	text := flowtest.Run(t, flowtest.Case[uint8, uint8]{
		New: func() flow.Block { return &adsb.Check{JSON: true, Replies: true} }, In: [][]byte{records}, Want: [][]byte{nil},
	}, scheduler.Options{Device: "cpu"}, 1)[0].Items
	for line := range bytes.Lines(text) {
		var object map[string]any
		if err := json.Unmarshal(line, &object); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		objects = append(objects, object)
	}
	return objects
}

func TestJSONHasAddressCallsignAndAltitude(t *testing.T) {
	got := fmt.Sprint(described(t, "8d4840d6202cc371c32ce0576098", "8d40621d58c382d690c8ac2863a7"))
	const want = "[map[address:4840d6 callsign:KLM1023 format:17 frame:8d4840d6202cc371c32ce0576098 time:0] " +
		"map[address:40621d altitude:38000 format:17 frame:8d40621d58c382d690c8ac2863a7 time:6.4e-05]]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

// Gillham's code has one word for each 100 feet, and neighbours differ in one bit.
func TestGillhamAltitudes(t *testing.T) {
	frames, codes := []string{squitter}, []int{0}
	for code := range 1 << 13 {
		if code&0x50 == 0 {
			frames, codes = append(frames, frame(fmt.Sprintf("2000%04x", code), 0xabc123)), append(codes, code)
		}
	}
	byFeet := map[float64]int{}
	for i, object := range described(t, frames...) {
		if feet, ok := object["altitude"].(float64); ok {
			byFeet[feet] = codes[i]
		}
	}
	const b2, b4, c2 = 1 << 3, 1 << 1, 1 << 10
	if len(byFeet) != 1280 || byFeet[-1000] != c2 || byFeet[0] != b2|b4|c2 {
		t.Errorf("%d altitudes; -1000 feet is %#x and 0 is %#x", len(byFeet), byFeet[-1000], byFeet[0])
	}
	for feet := -1200.0; feet < 126_700; feet += 100 {
		if bits.OnesCount(uint(byFeet[feet]^byFeet[feet+100])) != 1 {
			t.Fatalf("%g feet is %#x, and the next %#x", feet, byFeet[feet], byFeet[feet+100])
		}
	}
}
