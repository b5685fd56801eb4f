package recording

import (
	"bytes"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/flowrun/flowrun/flow"
)

const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xFFFE
	unknownSize   = 0xFFFFFFFF // in a pipe; in RF64, "see ds64"
	riffHeadBytes = 12
	// chunkPeek is a chunk's name and size, and as much of its body as readChunk needs.
	chunkPeek = 8 + 28
)

var (
	knownChunks = []string{
		"data", "kiwi", "RIFF", "LIST", "JUNK", "PAD ", "PEAK", "auxi", "bext", "iXML", "axml", "_PMX",
		"cue ", "smpl", "fact", "fmt ", "id3 ", "ID3 ",
	}
	consoleFrequency = regexp.MustCompile(`\bRadioCenterFreq="(\d+)"`)
	consoleStart     = regexp.MustCompile(`\bUTCSeconds="(\d{1,11})"`)
)

// wavHeader gathers what the chunks of a RIFF, RIFX, RF64 or BW64 file say.
type wavHeader struct {
	Layout
	order    binary.ByteOrder
	riffEnd  int64
	longSize int64 // of the data, from ds64
	hasData  bool
}

func newWAVHeader(head []byte) *wavHeader {
	h := &wavHeader{Layout: Layout{Container: "WAV"}, order: binary.LittleEndian, longSize: unknownSize}
	switch string(head[:4]) {
	case "RIFX":
		h.order, h.Encoding.BigEndian = binary.BigEndian, true
	case "RF64", "BW64":
		h.Container = "RF64"
	}
	h.riffEnd = 8 + int64(h.order.Uint32(head[4:]))
	return h
}

// readChunk takes in a chunk's first chunkPeek bytes, and returns the size of its body.
func (h *wavHeader) readChunk(head []byte) (int64, error) {
	size, body := int64(h.order.Uint32(head[4:])), head[8:]
	switch id := string(head[:4]); {
	case id == "RIFF": // another file was appended, whose chunks go on from here
		return 4, nil
	case id == "fmt " && size >= 16:
		return size, h.readFormat(body)
	case id == "ds64" && size >= 16:
		h.longSize = int64(min(h.order.Uint64(body[8:]), largestIndex))
	case id == "data":
		h.hasData = true
		if size == unknownSize {
			return h.longSize, nil
		}
	}
	return size, nil
}

func (h *wavHeader) readFormat(body []byte) error {
	code, channels := uint32(h.order.Uint16(body)), int(h.order.Uint16(body[2:]))
	frame, bits := int(h.order.Uint16(body[12:])), int(h.order.Uint16(body[14:]))
	if code == wavExtensible {
		code = h.order.Uint32(body[24:]) // the first field of the sub-format's GUID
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
		{wavPCM, 1}: flow.U8, {wavPCM, 2}: flow.I16, {wavPCM, 3}: flow.I32, {wavPCM, 4}: flow.I32,
		{wavPCM, 8}: flow.I64, {wavFloat, 4}: flow.F32, {wavFloat, 8}: flow.F64,
	}[[2]int{int(code), width}]
	if element == 0 {
		return fault("", "convert it first, as with: sox IN.wav -e signed -b 16 OUT.wav",
			"WAV encoding %#x with %d bits is not plain integers or floats", code, bits)
	}
	encoding := Encoding{Type: element.Vector(channels), BigEndian: h.Encoding.BigEndian, Packed24: width == 3}
	rate := float64(h.order.Uint32(body[4:]))
	if h.Encoding.Type != 0 && (encoding != h.Encoding || rate != h.Rate) {
		return fault("", "read them one by one", "WAV files of different types or rates are joined in it")
	}
	h.Encoding, h.Rate = encoding, rate
	return nil
}

// readAuxi takes the start and the centre frequency from SDR Console's XML, or
// from two Windows SYSTEMTIMEs and a number, as other recorders write them.
func (h *wavHeader) readAuxi(body []byte) {
	text := bytes.ReplaceAll(body, []byte{0}, nil) // UTF-16
	if m := consoleFrequency.FindSubmatch(text); m != nil {
		h.Frequency, _ = strconv.ParseFloat(string(m[1]), 64)
		if m := consoleStart.FindSubmatch(text); m != nil {
			seconds, _ := strconv.ParseInt(string(m[1]), 10, 64)
			h.label(0, flow.LabelTime, time.Unix(seconds, 0).UTC())
		}
		return
	}
	if len(body) < 36 {
		return
	}
	field := func(i int) int { return int(h.order.Uint16(body[2*i:])) }
	year, month := field(0), time.Month(field(1))
	if year >= 10_000 || month > time.December {
		return
	}
	h.Frequency = float64(h.order.Uint32(body[32:]))
	if year > 0 && month > 0 {
		start := time.Date(year, month, field(3), field(4), field(5), field(6), field(7)*1e6, time.UTC)
		h.label(0, flow.LabelTime, start)
	}
}

func isChunkName(b []byte) bool {
	return !bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' || r > '~' })
}

func isKnownChunk(b []byte) bool { return slices.Contains(knownChunks, string(b[:4])) }

// isTag reports whether the last bytes of a file, which begin with b, are an ID3 tag.
func isTag(b []byte, size int64) bool {
	isVersion1 := size == 128 && bytes.HasPrefix(b, []byte("TAG"))
	isVersion2 := len(b) > 4 && string(b[:3]) == "ID3" && b[3] >= 2 && b[3] <= 4 && b[4] == 0
	return isVersion1 || isVersion2
}
