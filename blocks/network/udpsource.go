package network

import (
	"errors"
	"net"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/flow"
)

const (
	largestDatagram = 1 << 16
	sequenceBytes   = 8
	socketBuffer    = 8 << 20
)

// UDPSource reads raw items from datagrams, and ends at an empty one.
type UDPSource struct {
	Out flow.Output

	Address   string    `param:"address,required" doc:"Where to listen, as HOST:PORT. No host is loopback, and * every interface."`
	Format    flow.Type `param:"format" doc:"Item type."`
	Rate      float64   `param:"rate" unit:"Hz" min:"0" doc:"Sample rate."`
	Frequency float64   `param:"frequency" unit:"Hz" doc:"Centre frequency."`
	Sequence  bool      `param:"sequence" default:"false" doc:"Each datagram starts with a 64-bit sequence number, by which they are put in order and losses show."`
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
	device := newDatagrams(s.conn, s.Format.Size(), s.Sequence, env.Count)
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

// Flush gives what had been received when the run was stopped.
func (s *UDPSource) Flush(*flow.Env) error { return s.receiver.Flush(&s.Out) }

// Close closes the socket.
func (s *UDPSource) Close() error {
	s.receiver.Close()
	return s.conn.Close()
}
