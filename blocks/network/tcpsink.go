package network

import (
	"errors"

	"github.com/flowrun/flowrun/flow"
)

// TCPSink writes raw items to a TCP server, or to every client.
type TCPSink struct {
	In flow.Input

	Address string `param:"address,required" doc:"HOST:PORT. No host is loopback, and * every interface."`
	Listen  bool   `param:"listen" default:"false" doc:"Serve clients, and wait while there is none, rather than connect to a server."`
	Persist bool   `param:"persist" default:"false" doc:"With listen, wait for another when the last receiver leaves early. The run still fails at its end."`

	address string
	peers   *peers
}

// Setup checks the address.
func (s *TCPSink) Setup(*flow.Setup) (err error) {
	s.address, err = hostPort(s.Address)
	return err
}

// Open connects or listens.
func (s *TCPSink) Open(env *flow.Env) error {
	s.peers = newPeers(env, toAll, s.Persist && s.Listen)
	if s.Listen {
		return s.peers.gather(s.address, true, nil)
	}
	conn, err := dial(env.Context, s.address)
	if err != nil {
		return errors.Join(err, s.peers.close())
	}
	s.peers.join(conn, true).served = true // no other receiver can come
	return nil
}

// Work writes the items.
func (s *TCPSink) Work(env *flow.Env) error { return s.peers.send(env, s.In.Len(), s.In.Bytes()) }

// Close waits until the receivers have the whole stream.
func (s *TCPSink) Close() error { return s.peers.close() }
