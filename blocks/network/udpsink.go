package network

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"

	"github.com/flowrun/flowrun/flow"
)

// UDPSink sends raw items in datagrams of one size.
type UDPSink struct {
	In flow.Input

	Address  string `param:"address,required" doc:"The receiver, as HOST:PORT. No host is loopback."`
	Payload  int    `param:"payload" default:"1472" min:"1" max:"65507" doc:"The most bytes in a datagram, with any sequence number."`
	Sequence bool   `param:"sequence" default:"false" doc:"Start each datagram with a 64-bit sequence number."`
	SendEOF  bool   `param:"send_eof" default:"false" doc:"End the stream with an empty datagram."`

	address      string
	header, full int // bytes before the items, and with them
	conn         *net.UDPConn
	to           netip.AddrPort
	datagram     []byte
	number       uint64
}

// Setup works out how many items fill a datagram.
func (s *UDPSink) Setup(setup *flow.Setup) (err error) {
	if s.header = 0; s.Sequence {
		s.header = sequenceBytes
	}
	t := setup.In[0].Type
	if s.full = s.header + (s.Payload-s.header)/t.Size()*t.Size(); s.full <= s.header {
		return &flow.Error{Param: "payload", Message: fmt.Sprintf("a datagram of %d bytes has no room for one %s item", s.Payload, t), Hint: "raise payload, or use tcp_sink"}
	}
	s.address, err = hostPort(s.Address)
	return err
}

// Open makes a socket. It is not connected, so that an absent receiver is no error.
func (s *UDPSink) Open(*flow.Env) error {
	to, err := net.ResolveUDPAddr("udp", s.address)
	if err == nil {
		var local net.UDPAddr
		if to.IP.IsLoopback() {
			local.IP = to.IP
		}
		s.to = netip.AddrPortFrom(to.AddrPort().Addr().Unmap(), uint16(to.Port))
		s.conn, err = net.ListenUDP("udp", &local)
	}
	if err != nil {
		return &flow.Error{Param: "address", Err: err}
	}
	s.datagram = make([]byte, s.header, s.Payload)
	return nil
}

// Work sends each datagram that the items fill.
func (s *UDPSink) Work(*flow.Env) (err error) {
	for items := s.In.Bytes(); len(items) > 0 && err == nil; {
		n := min(len(items), max(0, s.full-len(s.datagram)))
		if n == s.full {
			_, err = s.conn.WriteToUDPAddrPort(items[:n], s.to)
		} else if s.datagram = append(s.datagram, items[:n]...); len(s.datagram) >= s.full {
			err = s.send()
		}
		items = items[n:]
	}
	return err
}

func (s *UDPSink) send() error {
	if s.Sequence {
		s.number++
		binary.LittleEndian.PutUint64(s.datagram, s.number)
	}
	_, err := s.conn.WriteToUDPAddrPort(s.datagram, s.to)
	s.datagram = s.datagram[:s.header]
	return err
}

// Flush sends the last, shorter datagram.
func (s *UDPSink) Flush(*flow.Env) (err error) {
	if len(s.datagram) > s.header {
		err = s.send()
	}
	if err == nil && s.SendEOF {
		_, err = s.conn.WriteToUDPAddrPort(nil, s.to)
	}
	return err
}

// Close closes the socket.
func (s *UDPSink) Close() error { return s.conn.Close() }
