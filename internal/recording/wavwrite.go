package recording

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/stdio"
)

// subFormat is what follows the format code in an extensible header's GUID.
const subFormat = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71"

func checkWAV(s flow.Stream) error {
	switch part := s.Type.Part(); {
	case part != flow.U8 && part != flow.I16 && part != flow.I32 && !part.IsFloat():
		to := flow.I16
		if s.Type.IsComplex() {
			to = flow.CI16
		}
		return fault("path", "put a block {type: convert, to: "+to.String()+"} before the sink", "WAV cannot hold %s items", s.Type)
	case s.Type.Size() > math.MaxUint16:
		return fault("path", "write a raw file", "a WAV frame has at most 65,535 bytes, and a %s item has %d", s.Type, s.Type.Size())
	case s.Rate == 0:
		return fault("path", "state rate at the source", "a WAV file needs a sample rate, and this stream has none")
	case math.Round(s.Rate) < 1 || math.Round(s.Rate) > math.MaxUint32:
		return fault("path", "write SigMF or a raw file", "WAV cannot hold a rate of %g Hz", s.Rate)
	}
	return nil
}

// wavWriter keeps the header in step with the data, so that the file opens
// however the run ends.
type wavWriter struct {
	out    *stdio.Output
	stream flow.Stream
	warn   func(string)
	size   int64
	header []byte
	warned bool
}

func newWAVWriter(out *stdio.Output, s flow.Stream, warn func(string)) (Writer, error) {
	if math.Abs(s.Rate-math.Round(s.Rate)) > 1e-9*s.Rate {
		warn("WAV holds a whole number of hertz, so the rate is rounded")
	}
	w := &wavWriter{out: out, stream: s, warn: warn}
	size := int64(-1)
	if out.Seekable {
		size = 0
	}
	w.header = appendWAVHeader(nil, s, size)
	_, err := out.Write(w.header)
	return w, err
}

// Write counts the items before it writes them: a header that claims too much
// hides nothing from a reader.
func (w *wavWriter) Write(items []byte) error {
	if err := w.claim(w.size + int64(len(items))); err != nil {
		return err
	}
	n, err := w.out.Write(items)
	w.size += int64(n)
	return err
}

func (w *wavWriter) claim(size int64) error {
	if !w.out.Seekable {
		return nil
	}
	w.header = appendWAVHeader(w.header[:0], w.stream, size)
	_, err := w.out.WriteAt(w.header, 0)
	return err
}

func (w *wavWriter) Label(l flow.Label) {
	if rate, ok := l.Value.(float64); !ok || l.Key != flow.LabelRate || sameRate(rate, w.stream.Rate) || w.warned {
		return
	}
	w.warned = true
	w.warn(rateChanged)
}

func (w *wavWriter) Close() error {
	size := w.size - w.size%int64(w.stream.Type.Size()) // a full disk may have cut an item
	err := w.claim(size)
	if w.out.Seekable && err == nil {
		err = w.out.Truncate(int64(len(w.header)) + size + size%2)
	}
	return errors.Join(err, w.out.Close())
}

// appendWAVHeader appends the header for size bytes of data, or -1 if that is
// unknown. Its length does not depend on size: a JUNK chunk keeps the place of
// the ds64 chunk that RF64 needs past 4 GiB (EBU Tech 3306).
func appendWAVHeader(b []byte, s flow.Stream, size int64) []byte {
	le := binary.LittleEndian
	frame, width, code := s.Type.Size(), s.Type.Part().Size(), uint16(wavPCM)
	if s.Type.IsFloat() {
		code = wavFloat
	}
	tag, formatSize := code, uint32(16)
	if frame/width > 2 {
		tag, formatSize = wavExtensible, 40
	} else if code == wavFloat {
		formatSize = 18
	}
	rate := math.Round(s.Rate)
	b = append(b, "RIFF....WAVEJUNK\x1c\x00\x00\x00"...)
	b = append(b, make([]byte, 28)...)
	b = le.AppendUint32(append(b, "fmt "...), formatSize)
	b = le.AppendUint16(le.AppendUint16(b, tag), uint16(frame/width))
	b = le.AppendUint32(le.AppendUint32(b, uint32(rate)), uint32(min(rate*float64(frame), math.MaxUint32)))
	b = le.AppendUint16(le.AppendUint16(b, uint16(frame)), uint16(8*width))
	if formatSize > 16 {
		b = le.AppendUint16(b, uint16(formatSize-18))
	}
	if tag == wavExtensible {
		b = le.AppendUint32(le.AppendUint16(b, uint16(8*width)), 0) // valid bits; no speaker positions
		b = append(le.AppendUint16(b, code), subFormat...)
	}
	frames := size / int64(frame)
	if code == wavFloat {
		b = le.AppendUint32(append(b, "fact\x04\x00\x00\x00"...), uint32(min(frames, unknownSize)))
	}
	b = append(b, "data...."...)

	riff := int64(len(b)) - 8 + size + size%2
	if riff >= unknownSize {
		copy(b, "RF64")
		copy(b[12:], "ds64")
		le.PutUint64(b[20:], uint64(riff))
		le.PutUint64(b[28:], uint64(size))
		le.PutUint64(b[36:], uint64(frames))
	}
	if riff >= unknownSize || size < 0 {
		riff, size = unknownSize, unknownSize
	}
	le.PutUint32(b[4:], uint32(riff))
	le.PutUint32(b[len(b)-4:], uint32(size))
	return b
}
