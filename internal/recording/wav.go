package recording

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/flowrun/flowrun/flow"
)

const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xFFFE
	unknownSize   = 0xFFFFFFFF // in a pipe; in RF64, "see ds64"
	mostWAVChunks = 4096
	// Fewer stray bytes than this after the data are padding, and more are
	// samples that a recorder did not live to count.
	mostPadding = 1024
)

// wavParser walks the chunks of a RIFF, RIFX, RF64 or BW64 file.
type wavParser struct {
	Layout
	file     *io.SectionReader
	order    binary.ByteOrder
	riffEnd  int64
	longSize uint64 // of the data, from ds64
	data     *Span
}

func parseWAV(file *io.SectionReader) (*Layout, error) {
	p := &wavParser{Layout: Layout{Container: "WAV"}, file: file, order: binary.LittleEndian}
	head := p.read(0, 12)
	switch string(head[:4]) + string(head[8:]) {
	case "RIFFWAVE":
	case "RIFXWAVE":
		p.order, p.Encoding.BigEndian = binary.BigEndian, true
	case "RF64WAVE", "BW64WAVE":
		p.Container = "RF64"
	default:
		return nil, fault("", "if it holds raw samples, give it their extension, such as .cs16", "not a WAV file: it does not begin with RIFF, RIFX or RF64 and WAVE")
	}
	p.riffEnd = 8 + int64(p.order.Uint32(head[4:]))
	for at, count := int64(12), 0; at+8 <= file.Size(); count++ {
		if count == mostWAVChunks {
			return nil, fault("", "the file is damaged", "more than %d chunks", mostWAVChunks)
		}
		size, err := p.chunk(at)
		if err != nil {
			return nil, err
		}
		if at = p.after(at+8, size); p.data != nil && !p.isChunk(at) {
			break
		}
	}
	switch {
	case p.Encoding.Type == 0:
		return nil, errors.New("the WAV header has no fmt chunk; the file is damaged or cut short")
	case p.data == nil:
		return nil, errors.New("the WAV file has no data chunk; it is damaged or cut short")
	}
	p.addSpan(p.data.Offset, p.data.Size)
	return &p.Layout, nil
}

// read returns n bytes, with zeros past the end of the file, which no header accepts.
func (p *wavParser) read(at int64, n int) []byte {
	b := make([]byte, n)
	_, _ = p.file.ReadAt(b, at)
	return b
}

// chunk reads the chunk at an offset and returns the size of its body.
func (p *wavParser) chunk(at int64) (int64, error) {
	head := p.read(at, 8+40)
	size, body := int64(p.order.Uint32(head[4:])), head[8:]
	switch id := string(head[:4]); {
	case id == "fmt " && size >= 16:
		return size, p.readFormat(body)
	case id == "ds64" && size >= 16:
		p.riffEnd, p.longSize = 8+int64(p.order.Uint64(body)), p.order.Uint64(body[8:])
	case id == "auxi" && size >= 36:
		// Two Windows SYSTEMTIMEs and the centre frequency. SDR Console puts XML here instead.
		if year := p.order.Uint16(body); year == 0 || year >= 1970 && year < 2200 {
			p.Frequency = float64(p.order.Uint32(body[32:]))
		}
	case id == "data" && p.data == nil:
		p.data = &Span{at + 8, p.dataSize(at+8, uint64(size))}
		return p.data.Size, nil
	}
	return size, nil
}

// after returns where the next chunk begins. An odd body should be followed by
// a byte of padding, which some writers leave out.
func (p *wavParser) after(body, size int64) int64 {
	if end := body + size; size%2 == 0 || !p.isChunk(end+1) && isChunkName(p.read(end, 4)) {
		return end
	}
	return body + size + 1
}

func (p *wavParser) isChunk(at int64) bool {
	head := p.read(at, 8)
	return isChunkName(head[:4]) && at+8+int64(p.order.Uint32(head[4:])) <= p.file.Size()
}

func isChunkName(b []byte) bool {
	return !bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' || r > '~' })
}

// dataSize decides between the header's size and the file's.
func (p *wavParser) dataSize(body int64, said uint64) int64 {
	if said == unknownSize && p.Container == "RF64" {
		said = p.longSize
	}
	there := p.file.Size() - body
	if said <= uint64(there) {
		size := int64(said)
		next := p.after(body, size)
		stray, tag := p.file.Size()-next, string(p.read(next, 3))
		switch {
		case stray <= 0 || p.isChunk(next) || tag == "ID3" || tag == "TAG" && stray == 128:
			return size
		case size > 0 && (stray < mostPadding || p.riffEnd == p.file.Size()):
			p.warn("ignored %d bytes after the WAV data", stray)
			return size
		}
	}
	p.warn("the WAV header says %d bytes of data, but %d follow, and those are read; the recording was not finished", said, there)
	return there
}

func (p *wavParser) readFormat(body []byte) error {
	code, channels := uint32(p.order.Uint16(body)), int(p.order.Uint16(body[2:]))
	frame, bits := int(p.order.Uint16(body[12:])), int(p.order.Uint16(body[14:]))
	if code == wavExtensible {
		code = p.order.Uint32(body[24:]) // the first field of the sub-format's GUID
	}
	if channels == 0 {
		return errors.New("the WAV header says 0 channels")
	}
	// Samples are left-justified in their share of a frame, which may be wider than their bits.
	width := (bits + 7) / 8
	if frame%channels == 0 && frame/channels > width {
		width = frame / channels
	}
	element := map[[2]int]flow.Type{
		{wavPCM, 1}: flow.U8, {wavPCM, 2}: flow.I16, {wavPCM, 3}: flow.I32, {wavPCM, 4}: flow.I32, {wavPCM, 8}: flow.I64,
		{wavFloat, 4}: flow.F32, {wavFloat, 8}: flow.F64,
	}[[2]int{int(code), width}]
	if element == 0 {
		return fault("", "convert it first, as with: sox IN.wav -e signed -b 16 OUT.wav", "WAV encoding %#x with %d bits is not plain integers or floats", code, bits)
	}
	p.Encoding.Type, p.Encoding.Packed24 = element.Vector(channels), width == 3
	p.Rate = float64(p.order.Uint32(body[4:]))
	return nil
}
