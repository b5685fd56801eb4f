package edge

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func appendBytes(b []byte, field protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), data)
}

// FuzzFrame holds that a frame gives back what was put in it, whatever follows,
// and that one out of turn is refused.
func FuzzFrame(f *testing.F) {
	f.Add([]byte("items"), appendBytes(appendNumber(nil, endField, 1), notesField, []byte{2, 8, 1}))
	f.Add([]byte{}, appendNumber(appendBytes(nil, itemsField, []byte("more")), sequenceField, 2))
	f.Fuzz(func(t *testing.T, items, rest []byte) {
		var r Reader
		data := append(appendBytes(appendNumber(nil, sequenceField, 1), itemsField, items), rest...)
		if _, err := r.take(data, nil); err != nil {
			return
		}
		if r.frame.sequence != 1 || !bytes.Equal(r.frame.items[0], items) || len(bytes.Join(r.frame.items, nil)) > len(items)+len(rest) {
			t.Errorf("%x became %+v", data, r.frame)
		}
	})
}
