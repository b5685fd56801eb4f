package network

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/live"
	"github.com/flowrun/flowrun/flow"
)

// TCPSource reads raw items from one TCP connection, and ends with it.
type TCPSource struct {
	Out flow.Output

	Address   string    `param:"address,required" doc:"HOST:PORT. No host is loopback, and * every interface."`
	Listen    bool      `param:"listen" default:"false" doc:"Wait for the sender to connect, rather than connect to it."`
	Format    flow.Type `param:"format" doc:"Item type."`
	Rate      float64   `param:"rate" unit:"Hz" min:"0" doc:"Sample rate."`
	Frequency float64   `param:"frequency" unit:"Hz" doc:"Centre frequency."`
	Drop      bool      `param:"drop" default:"false" doc:"When the buffer is full, drop items rather than hold the sender up. For a radio."`
	Buffer    int       `param:"buffer" min:"0" doc:"With drop: items that are kept while the graph is behind; by default about two seconds."`

	source
}

// Setup states the stream.
func (s *TCPSource) Setup(setup *flow.Setup) error {
	tuning := live.Tuning{Rate: s.Rate, Frequency: s.Frequency}
	return s.declare(setup, s.Address, live.Config{Type: s.Format, Tuning: tuning, Buffer: s.Buffer, Lossless: !s.Drop})
}

// Open connects or listens.
func (s *TCPSource) Open(env *flow.Env) (err error) {
	stream := &byteStream{size: s.Format.Size(), log: env.Log}
	if s.Listen {
		stream.listener, err = listen(env.Context, s.address)
	} else {
		stream.conn, err = dial(env.Context, s.address)
	}
	if err != nil {
		return err
	}
	return s.receive(env, &s.Out, stream, stream.close)
}

// byteStream is a TCP connection as a [live.Device].
type byteStream struct {
	listener *net.TCPListener // until the sender has connected
	conn     *net.TCPConn
	size     int
	partial  []byte // the start of an item whose end has not arrived
	log      *slog.Logger
}

func (s *byteStream) Read(room []byte, wait time.Duration) (b live.Batch, err error) {
	if s.conn == nil {
		return b, s.accept(wait)
	}
	if err := s.conn.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return b, err
	}
	have := copy(room, s.partial)
	n, err := s.conn.Read(room[have:])
	b.Items = (have + n) / s.size
	s.partial = append(s.partial[:0], room[b.Items*s.size:have+n]...)
	if timedOut(err) {
		return b, nil
	}
	if errors.Is(err, io.EOF) && len(s.partial) > 0 {
		s.log.Warn(fmt.Sprintf("ignored the last %d of the sender's bytes, less than one item; check the format", len(s.partial)))
	}
	return b, err
}

func (s *byteStream) accept(wait time.Duration) (err error) {
	if err := s.listener.SetDeadline(time.Now().Add(wait)); err != nil {
		return err
	}
	if s.conn, err = s.listener.AcceptTCP(); err == nil {
		return s.listener.Close()
	} else if timedOut(err) {
		return nil
	}
	return err
}

func (s *byteStream) close() error {
	if s.conn == nil {
		return s.listener.Close()
	}
	return s.conn.Close()
}
