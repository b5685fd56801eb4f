package rds

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A segment counts once its evidence reaches sure. Noise that comes in bursts makes a
// block seem surer than it is, so only a flawless group can give that much at once.
const sure, mostAtOnce, flawless = 10, 7, 14

// station gathers what groups say.
type station struct {
	code       field
	name, text field
	textKind   uint16 // the version, and the A/B flag that changes with each new text
	given      struct{ code, name, text string }

	lastGroup uint64 // the symbol at which it ended
}

// hear takes a group that ended at a symbol, and returns the lines that it completes.
func (s *station) hear(g group, now uint64) (lines []string) {
	weight := func(i int) float32 { return min(g[i].evidence, g[1].evidence, mostAtOnce) }
	if !slices.ContainsFunc(g[:], func(b block) bool { return b.mended || b.evidence < flawless }) {
		weight = func(int) float32 { return sure }
	}
	lost := (now - s.lastGroup - 1) / groupBits
	if g[1].evidence == 0 || now-s.lastGroup < groupBits {
		lost++
	}
	s.name.lose(lost)
	s.text.lose(lost)
	s.lastGroup = now

	s.code.set(0, g[0].data, weight(0), now)
	if code := s.code.segments[0]; code.evidence >= sure {
		if text := fmt.Sprintf("%04X", code.data); text != s.given.code {
			if s.given.code != "" {
				*s = station{code: s.code, lastGroup: now}
			}
			s.given.code = text
		}
	}

	const versionB, textFlag = 1 << 11, 1 << 4
	switch head := g[1].data; {
	case g[1].evidence == 0:
		return nil
	case head>>12 == 0:
		s.name.set(int(head&3), g[3].data, weight(3), now)
	case head>>12 == 2:
		if kind := head & (versionB | textFlag); kind != s.textKind {
			s.text, s.textKind = field{restless: s.text.restless}, kind
		}
		place := int(head & 15)
		if head&versionB == 0 {
			s.text.set(2*place, g[2].data, weight(2), now)
			place = 2*place + 1
		}
		s.text.set(place, g[3].data, weight(3), now)
	}
	if s.code.segments[0].evidence < sure {
		return nil
	}

	give := func(kind string, f *field, segments int, given *string) {
		if raw, ok := f.read(segments); ok && string(raw) != *given {
			*given = string(raw)
			if text := spell(raw); text != "" {
				lines = append(lines, fmt.Sprintf("%s %s: %s", s.given.code, kind, text))
			}
		}
	}
	s.name.restless, s.name.length = true, 0 // a name has no flag, and many stations scroll it
	give("name", &s.name, 4, &s.given.name)
	give("text", &s.text, 32>>(s.textKind/versionB), &s.given.text)
	return lines
}

// segment is two characters.
type segment struct {
	data        uint16
	evidence    float32
	first, last uint64 // when it was heard
	pass        int    // in which it was last heard
}

// field is a name or a text, which comes a segment at a time, over and over.
type field struct {
	segments [32]segment
	restless bool   // it changes without notice
	place    int    // of the last segment heard
	lost     uint64 // groups since then, which may have been its own
	pass     int    // counts the returns to an earlier place, seen or possible
	unbroken bool   // nothing has been lost since segment 0
	passed   int    // the segments of the last whole pass
	length   int    // in segments, if whole passes have shown it
	returns  int    // whole passes since reach was last judged
	reach    int    // the segments that were sent in that time
}

func (f *field) lose(groups uint64) {
	f.lost, f.unbroken = f.lost+groups, f.unbroken && groups == 0
}

func (f *field) set(place int, data uint16, evidence float32, now uint64) {
	const shortestPass = 4 // groups
	f.reach = max(f.reach, place+1)
	if evidence == 0 {
		f.lose(1)
		return
	}
	if place < f.place || f.lost >= shortestPass {
		f.pass++
	}
	s := &f.segments[place]
	switch {
	case s.evidence == 0:
		*s = segment{data: data, evidence: evidence, first: now}
	case s.data == data:
		s.evidence = min(s.evidence+evidence, sure)
		if place == 0 && f.unbroken {
			f.endPass()
		}
	case evidence < mostAtOnce && evidence < s.evidence:
		s.evidence -= evidence
		return
	default: // what was heard before may be of an older text
		*f = field{restless: true}
		*s = segment{data: data, evidence: evidence, first: now}
	}
	s.last, s.pass, f.lost = now, f.pass, 0
	f.place, f.unbroken = place, f.unbroken || place == 0
	if place >= f.length {
		f.length = 0
	}
}

// endPass learns the length of a text that has no end mark, from a pass of which nothing was lost.
func (f *field) endPass() {
	const group, manyPasses = 2, 8 // in segments; and more than an encoder repeats a group
	if n := f.place + 1; n > group {
		// An encoder that is given its text again starts over, so one short pass does not cut a longer text.
		if n == f.passed || n == len(f.segments) || f.segments[n].evidence == 0 {
			f.length = n
		}
		f.passed = n
	}
	// A shorter pass may be only the first group of a text, sent again before the next.
	if f.returns++; f.returns == manyPasses {
		if f.reach <= group {
			f.length = f.reach
		}
		f.returns, f.reach = 0, 0
	}
}

// read returns the characters up to a carriage return, if they are sure and belong together.
func (f *field) read(segments int) (raw []byte, ok bool) {
	if f.length > 0 {
		segments = f.length
	}
	var room [2 * len(f.segments)]byte
	raw = room[:0]
	onePass, allFrom, allUntil := true, uint64(0), ^uint64(0)
	for _, s := range f.segments[:segments] {
		if s.evidence < sure {
			return nil, false
		}
		onePass = onePass && s.pass == f.segments[0].pass
		allFrom, allUntil = max(allFrom, s.first), min(allUntil, s.last)
		var ended bool
		if raw, _, ended = bytes.Cut(append(raw, byte(s.data>>8), byte(s.data)), []byte{'\r'}); ended {
			break
		}
	}
	return raw, !f.restless || onePass || allFrom <= allUntil
}

// characters is the RDS character set from 0x20 on.
var characters = []rune(` !"#¤%&'()*+,-./0123456789:;<=>?` +
	`@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]―_` +
	`‖abcdefghijklmnopqrstuvwxyz{|}¯ ` +
	`áàéèíìóòúùÑÇŞß¡Ĳâäêëîïôöûüñçşğıĳ` +
	`ªα©‰Ğěňőπ€£$←↑→↓º¹²³±İńűµ¿÷°¼½¾§` +
	`ÁÀÉÈÍÌÓÒÚÙŘČŠŽÐĿÂÄÊËÎÏÔÖÛÜřčšžđŀ` +
	`ÃÅÆŒŷÝÕØÞŊŔĆŚŹŦðãåæœŵýõøþŋŕćśźŧ `)

// spell makes control codes spaces, so that a sender can neither steer a terminal nor forge a line.
func spell(raw []byte) string {
	text := make([]rune, len(raw))
	for i, c := range raw {
		text[i] = characters[max(c, ' ')-' ']
	}
	return strings.TrimSpace(string(text))
}
