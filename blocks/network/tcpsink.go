package network

import (
	"errors"
	"net"

	"github.com/flowrun/flowrun/flow"
)

// TCPSink writes raw items to a TCP server, or to every client.
type TCPSink struct {
	In flow.Input

	Address string `param:"address,required" doc:"HOST:PORT. No host is loopback, and * every interface."`
	Listen  bool   `param:"listen" default:"false" doc:"Serve clients, and wait while there is none, rather than connect to a server."`

	address string
	peers   *peers
	server  *net.TCPConn
}

// Setup checks the address.
func (s *TCPSink) Setup(*flow.Setup) (err error) {
	s.address, err = hostPort(s.Address)
	return err
}

// Open connects or listens.
func (s *TCPSink) Open(env *flow.Env) error {
	s.peers = newPeers(env)
	if s.Listen {
		return s.peers.gather(s.address, true, nil)
	}
	conn, err := dial(env.Context, s.address)
	if err != nil {
		return errors.Join(err, s.peers.close())
	}
	s.server = conn
	s.peers.join(conn)
	return nil
}

// Work writes the items.
func (s *TCPSink) Work(env *flow.Env) error {
	if s.Listen {
		s.peers.send(env, toAll, s.In.Len(), s.In.Bytes())
		return nil
	}
	if err := s.peers.write(env, s.server, s.In.Bytes()); !errors.Is(err, errStopped) {
		return err
	}
	s.peers.abandon(env, s.In.Len())
	return nil
}

// Close closes the sockets.
func (s *TCPSink) Close() error { return s.peers.close() }
