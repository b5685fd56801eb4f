package network

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/live"
)

const (
	largestDatagram = 1 << 16
	sequenceBytes   = 8
	socketBuffer    = 8 << 20
	// A datagram up to this far behind is late; one further back is a sender's new start.
	mostLate = 64
)

// UDPSource reads raw items from datagrams, and ends at an empty one.
type UDPSource struct {
	Out flow.Output

	Address   string    `param:"address,required" doc:"Where to listen, as HOST:PORT. No host is loopback, and * every interface."`
	Format    flow.Type `param:"format" doc:"Item type."`
	Rate      float64   `param:"rate" unit:"Hz" min:"0" doc:"Sample rate."`
	Frequency float64   `param:"frequency" unit:"Hz" doc:"Centre frequency."`
	Sequence  bool      `param:"sequence" default:"false" doc:"Each datagram starts with a 64-bit sequence number, which shows what the network lost."`
	Buffer    int       `param:"buffer" min:"0" doc:"Items that are kept while the graph is behind; by default about two seconds."`

	address  string
	conn     *net.UDPConn
	receiver *live.Receiver
}

// Setup states the stream.
func (s *UDPSource) Setup(setup *flow.Setup) (err error) {
	s.address, err = declare(setup, s.Address, flow.Stream{Type: s.Format, Rate: s.Rate, Frequency: s.Frequency})
	return errors.Join(err, live.CheckBuffer(s.Buffer, s.Format))
}

// Open listens.
func (s *UDPSource) Open(env *flow.Env) error {
	conn, err := (&net.ListenConfig{}).ListenPacket(env.Context, "udp", s.address)
	if err != nil {
		return cannotListen(err)
	}
	s.conn = conn.(*net.UDPConn)
	_ = s.conn.SetReadBuffer(socketBuffer) // the system's limit, or its default, also works
	if err := countDrops(s.conn); err != nil && !s.Sequence {
		env.Log.Warn("datagrams that the system drops show only with sequence: " + err.Error())
	}
	size := s.Format.Size()
	device := &datagrams{
		conn: s.conn, size: size, numbered: s.Sequence, count: env.Count,
		spare: make([]byte, size+largestDatagram), control: make([]byte, 64),
	}
	tuning := live.Tuning{Rate: s.Rate, Frequency: s.Frequency}
	if s.receiver, err = receive(env, device, live.Config{Type: s.Format, Tuning: tuning, Buffer: s.Buffer}); err != nil {
		return errors.Join(err, conn.Close())
	}
	return nil
}

// Work reads the next items.
func (s *UDPSource) Work(env *flow.Env) error {
	return s.receiver.Work(env, &s.Out, live.Tuning{Rate: s.Rate, Frequency: s.Frequency})
}

// Close closes the socket.
func (s *UDPSource) Close() error {
	s.receiver.Close()
	return s.conn.Close()
}

// datagrams is a UDP socket as a [live.Device]. An item may span datagrams.
type datagrams struct {
	conn           *net.UDPConn
	size           int
	count          func(string, uint64)
	spare, control []byte
	rest           []byte // in spare: received, but not yet given

	numbered, started bool
	next              uint64 // sequence number
	drops             uint32 // by the system, so far
	length            int    // of every payload so far, or -1 if they differ
}

// Read receives straight into room if any datagram would fit there.
func (d *datagrams) Read(room []byte, wait time.Duration) (b live.Batch, err error) {
	if len(d.rest) < d.size {
		into := d.spare
		if len(room) >= len(d.spare) && !d.numbered {
			into = room
		}
		if b, err = d.receive(into, wait); &into[0] == &room[0] {
			b.Items = len(d.rest) / d.size
			d.rest = d.spare[:copy(d.spare, d.rest[b.Items*d.size:])]
			return b, err
		}
	}
	b.Items = min(len(d.rest), len(room)) / d.size
	d.rest = d.rest[copy(room, d.rest[:b.Items*d.size]):]
	return b, err
}

// receive moves rest to the start of into, and adds a datagram's payload to it.
func (d *datagrams) receive(into []byte, wait time.Duration) (b live.Batch, err error) {
	have := copy(into, d.rest)
	d.rest = into[:have]
	if err := d.conn.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return b, err
	}
	n, controls, _, _, err := d.conn.ReadMsgUDPAddrPort(into[have:], d.control)
	if timedOut(err) {
		return b, nil
	} else if err != nil {
		return b, err
	}
	payload, missed := into[have:have+n], uint64(0)
	if drops, ok := dropsIn(d.control[:controls]); ok {
		missed, d.drops = uint64(drops-d.drops), drops
	}
	if d.numbered && n > 0 {
		if n < sequenceBytes {
			return b, &flow.Error{Param: "sequence", Message: fmt.Sprintf("a datagram of %d bytes has no sequence number", n), Hint: "set sequence at both ends, or at neither"}
		}
		number := binary.LittleEndian.Uint64(payload)
		ahead := int64(number - d.next)
		if payload, missed = payload[sequenceBytes:], 0; d.started && ahead < 0 && ahead >= -mostLate && number > 1 {
			d.count("datagrams_late", 1)
			return b, nil
		} else if d.started {
			missed, b.Overflow = uint64(max(0, ahead)), ahead < 0
		}
		d.next, d.started = number+1, true
	}
	if b.Overflow = b.Overflow || missed > 0; b.Overflow {
		if have = 0; d.length > 0 && d.length%d.size == 0 {
			b.Lost = missed * uint64(d.length/d.size)
		}
	}
	if d.length == 0 {
		d.length = len(payload)
	} else if d.length != len(payload) {
		d.length = -1
	}
	if len(payload) > 0 && &payload[0] != &into[have] {
		copy(into[have:], payload)
	}
	if d.rest = into[:have+len(payload)]; n == 0 {
		return b, io.EOF
	}
	return b, nil
}
