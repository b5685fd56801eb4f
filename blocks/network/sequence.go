package network

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"net/netip"
	"slices"
	"time"
)

const (
	// A missing datagram is awaited this long, or until this many bytes have come after it.
	reorderTime  = 500 * time.Millisecond
	reorderBytes = 32 << 20
	// remembered is how many datagrams back a copy is told from a sender's new start.
	remembered = 1 << 16
	// A sender numbers from 0 or 1. That is a new start if it comes from another
	// port, after a pause of restartPause, or more than restartBehind too late.
	restartPause  = time.Second
	restartBehind = 64
)

type datagram struct {
	number  uint64
	payload []byte
	came    time.Time
	missed  uint64 // datagrams before it that never came
	restart bool   // it is the first of a sender's new start
}

// sequencer puts numbered datagrams in order, and gives each once.
type sequencer struct {
	count func(name string, n uint64)

	ready     []datagram // in order
	held      []datagram // by number: they wait for an earlier one
	heldBytes int
	next      uint64
	started   bool // next is known
	restarted bool

	seed   maphash.Seed
	seen   []fingerprint // by number, modulo its length
	sender netip.AddrPort
	last   time.Time
}

type fingerprint struct{ number, hash uint64 }

func newSequencer(count func(string, uint64)) *sequencer {
	return &sequencer{count: count, seed: maphash.MakeSeed(), seen: make([]fingerprint, remembered)}
}

// add takes a datagram. One that is ready at once keeps its payload's memory.
func (s *sequencer) add(d datagram, sender netip.AddrPort) {
	this, slot := fingerprint{d.number, maphash.Bytes(s.seed, d.payload) | 1}, &s.seen[d.number%remembered]
	known := slot.number == d.number && slot.hash != 0
	behind := s.started && d.number < s.next
	anew := sender != s.sender || d.came.Sub(s.last) > restartPause || !known && s.next-d.number > restartBehind
	s.sender, s.last = sender, d.came
	switch {
	case known && *slot != this, behind && s.next-d.number > remembered, (known || behind) && d.number <= 1 && anew:
		s.flush()
		clear(s.seen)
		s.started, s.restarted = false, true
	case known:
		s.count("datagrams_repeated", 1)
		return
	case behind:
		s.count("datagrams_late", 1)
		return
	}
	*slot = this
	if d.number == s.next && s.started || d.number == 0 {
		s.give(d)
	} else {
		d.payload = bytes.Clone(d.payload)
		at, found := slices.BinarySearchFunc(s.held, d.number, func(h datagram, number uint64) int {
			return cmp.Compare(h.number, number)
		})
		if !found {
			s.held, s.heldBytes = slices.Insert(s.held, at, d), s.heldBytes+len(d.payload)+sequenceBytes
		}
	}
	s.release(d.came)
}

// release makes ready what is in order, or has waited long enough.
func (s *sequencer) release(now time.Time) {
	for len(s.held) > 0 {
		d := s.held[0]
		inOrder := s.started && d.number == s.next
		if !inOrder && now.Sub(d.came) < reorderTime && s.heldBytes < reorderBytes {
			return
		}
		s.held, s.heldBytes = s.held[1:], s.heldBytes-len(d.payload)-sequenceBytes
		s.give(d)
	}
}

// flush waits for nothing more.
func (s *sequencer) flush() { s.release(s.last.Add(reorderTime)) }

func (s *sequencer) give(d datagram) {
	if s.started {
		d.missed = d.number - s.next
	}
	d.restart = s.restarted
	s.ready, s.next, s.started, s.restarted = append(s.ready, d), d.number+1, true, false
}

func (s *sequencer) take() (d datagram, ok bool) {
	if len(s.ready) == 0 {
		return d, false
	}
	if d = s.ready[0]; len(s.ready) == 1 {
		s.ready = s.ready[:0]
	} else {
		s.ready = s.ready[1:]
	}
	return d, true
}
