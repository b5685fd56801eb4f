package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

// ALSA's file plugin writes what it is given, here with a header that says how it was set.
func TestPlaysEveryItem(t *testing.T) {
	ramp := livetest.Ramp(300_001)
	for _, c := range []struct {
		source         flow.Block
		channels, bits uint16
	}{
		{&flowtest.Source[int16]{Items: flow.Cast[int16](ramp), Frame: 2, Rate: 44100, Seed: 1}, 2, 16},
		{&flowtest.Source[float32]{Items: flow.Cast[float32](ramp), Rate: 44100}, 1, 32},
	} {
		path := filepath.Join(t.TempDir(), "played.wav")
		livetest.Start(t, c.source, &Sink{Card: fmt.Sprintf("file:FILE=%q,FORMAT=wav", path)}).Finish()
		wav, err := os.ReadFile(path)
		if err != nil || len(wav) < 44 {
			t.Fatal(len(wav), err)
		}
		le := binary.LittleEndian
		if le.Uint16(wav[22:]) != c.channels || le.Uint32(wav[24:]) != 44100 || le.Uint16(wav[34:]) != c.bits || !bytes.Equal(wav[44:], flow.Cast[byte](ramp)) {
			t.Errorf("played %d bytes under the header %x", len(wav)-44, wav[:44])
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, source := range map[string]flow.Block{
		"cannot open the sound card": &flowtest.Source[float32]{Rate: 48e3},
		"needs a sample rate":        &flowtest.Source[float32]{},
		"resample":                   &flowtest.Source[float32]{Rate: 2.4e6},
		"cannot play u64":            &flowtest.Source[uint64]{Rate: 48e3},
	} {
		if _, err := livetest.Try(t, source, &Sink{Card: "absent"}, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := bind("libAbsent.so"); err == nil || !strings.Contains(err.Error(), "needs ALSA") {
		t.Errorf("a missing library gives %v", err)
	}
}
