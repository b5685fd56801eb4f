package edge

import (
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/flowrun/flowrun/flow"
)

// The names and bytes in this file are those of version 1 of the cluster's protocol.
const (
	framesSubject  = "flowrun.edge.test.frames"
	creditsSubject = "flowrun.edge.test.credits"

	note       = "\x0e" + "\x82\x01\x0b\x08\x02\x12\x03gap\x1a\x02\x18\x04"
	firstFrame = "\x12\x0f" + note + "\x1a\x05items" + "\x08\x01"
	lastFrame  = "\x20\x01" + "\x08\x02"
	lastCredit = "\x08\x02" + "\x20\x01"
)

var noted = flow.Label{Index: 2, Key: "gap", Value: uint64(4)}

func TestFramesOfVersion1AreWritten(t *testing.T) {
	ctx, b, w, _ := open(t)
	frames := must(b.SubscribeSync(framesSubject))
	must(0, w.Write(must(AppendNote(nil, noted)), []byte("items")))
	w.End()
	for _, want := range []string{firstFrame, lastFrame} {
		if got := must(frames.NextMsgWithContext(ctx)).Data; string(got) != want {
			t.Errorf("a frame is %q, want %q", got, want)
		}
	}
	must(0, b.Publish(creditsSubject, []byte(lastCredit)))
	for over := false; !over; w.locked(func() { over = w.over }) {
		must(0, b.FlushWithContext(ctx))
	}
}

func TestFramesOfVersion1AreRead(t *testing.T) {
	const laterField = "\xc0\x3e\x01"
	ctx, b, w, _ := open(t)
	must(b.JetStream.Stream(ctx, "flowrun_edge_test"))
	for _, frame := range []string{"\x12\x03" + note[:3] + laterField + "\x08\x01", "\x12\x0c" + note[3:] + "\x1a\x02it\x1a\x03ems" + lastFrame} {
		must(b.JetStream.Publish(ctx, framesSubject, []byte(frame)))
	}
	r, room := NewReader(ctx, b, w.Spec), make([]byte, 100)
	n, notes, err := r.Read(ctx, room, nil)
	if string(room[:n]) != "items" || !reflect.DeepEqual(notes, []any{noted}) || !errors.Is(err, io.EOF) {
		t.Errorf("they are read as %q and %v (%v)", room[:n], notes, err)
	}
	credits := must(b.SubscribeSync(creditsSubject))
	r.Close()
	for credit := ""; credit != lastCredit; { // earlier ones may be on their way
		credit = string(must(credits.NextMsgWithContext(ctx)).Data)
	}
}
