package adsb

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// appendJSON adds a line that describes a good frame. No field can hold a
// character that JSON would escape.
func appendJSON(text, frame []byte, seconds float64, mended int) []byte {
	format, address := frame[0]>>3, uint24(frame[1:])
	if format != 11 && format != 17 && format != 18 {
		address = overlay(frame)
	}
	text = fmt.Appendf(text, `{"time":%.6f,"frame":"%x","format":%d,"address":"%06x"`, seconds, frame, format, address)

	var code uint32
	switch kind, control := frame[4]>>3, frame[0]&7; {
	case format == 0 || format == 4 || format == 16 || format == 20:
		code = uint24(frame[1:]) & 0x1FFF
	case format != 17 && format != 18, format == 18 && (control == 3 || control == 4 || control == 7):
		// These have no type code.
	case kind >= 1 && kind <= 4:
		text = fmt.Appendf(text, `,"callsign":"%s"`, callsign(frame))
	case kind >= 9 && kind <= 18: // a position, whose altitude lacks the M bit
		short := uint24(frame[4:]) >> 4 & 0xFFF
		code = short>>6<<7 | short&0x3F
	}
	if feet, ok := altitude(code); ok {
		text = fmt.Appendf(text, `,"altitude":%d`, feet)
	}
	if mended > 0 {
		text = fmt.Appendf(text, `,"mended":%d`, mended)
	}
	return append(text, '}', '\n')
}

// callsign reads eight characters, each the low six bits of its ASCII code.
func callsign(frame []byte) string {
	var name [8]byte
	for i, field := 0, binary.BigEndian.Uint64(frame[3:]); i < len(name); i++ {
		switch c := byte(field>>(42-6*i)) & 0x3F; {
		case c >= 1 && c <= 26:
			name[i] = '@' + c
		case c == ' ' || c >= '0' && c <= '9':
			name[i] = c
		default:
			name[i] = '?'
		}
	}
	return strings.TrimRight(string(name[:]), " ")
}

// altitude reads the bits C1 A1 C2 A2 C4 A4 M B1 Q B2 D2 B4 D4. With Q they
// count steps of 25 feet. Without, they are Gillham's code: D, A and B count
// steps of 500 feet in Gray code, and C steps of 100, up and down by turns.
func altitude(code uint32) (feet int, ok bool) {
	const metric, fine = 1 << 6, 1 << 4
	if code&metric != 0 {
		return 0, false
	}
	if code&fine != 0 {
		return 25*int(code>>7<<5|code>>1&0x10|code&0xF) - 1000, true
	}
	gray := func(places ...int) (n int) {
		for _, place := range places {
			n = n<<1 | (n^int(code>>place))&1
		}
		return n
	}
	coarse, hundreds := gray(2, 0, 11, 9, 7, 5, 3, 1), gray(12, 10, 8)
	switch hundreds {
	case 0, 5, 6:
		return 0, false
	case 7:
		hundreds = 5
	}
	if coarse%2 == 1 {
		hundreds = 6 - hundreds
	}
	return 500*coarse + 100*hundreds - 1300, true
}
