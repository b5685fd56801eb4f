package network

import (
	"context"
	"net"

	"github.com/go-zeromq/zmq4"

	"github.com/flowrun/flowrun/blocks/network/internal/grtags"
	"github.com/flowrun/flowrun/flow"
)

// messageBytes bounds a message, since receivers queue them by number.
const messageBytes = 256 << 10

// ZMQSink sends a stream to GNU Radio's ZeroMQ sources, or to a [ZMQSource].
type ZMQSink struct {
	In flow.Input

	Address string `param:"address,required" doc:"HOST:PORT or tcp://HOST:PORT. No host is loopback, and * every interface."`
	Pattern string `param:"pattern" default:"push" choices:"push|pub" doc:"push waits for a receiver; pub sends to all that are there, and discards while there is none."`
	Listen  *bool  `param:"listen" default:"true" doc:"Bind, rather than connect."`
	Topic   string `param:"topic" doc:"With pub: the key by which receivers filter."`
	Tags    bool   `param:"tags" default:"false" doc:"Pass labels as tags."`
	Persist bool   `param:"persist" default:"false" doc:"With push, wait for another when the last receiver leaves early. The run still fails at its end."`

	address    string
	size       int
	peers      *peers
	head, tags []byte
}

// Setup checks the address.
func (s *ZMQSink) Setup(setup *flow.Setup) (err error) {
	s.size = setup.In[0].Type.Size()
	s.address, err = hostPort(s.Address)
	return err
}

// Open starts to take on receivers.
func (s *ZMQSink) Open(env *flow.Env) error {
	as, how := zmq4.Push, toNext
	if s.Pattern == "pub" {
		as, how = zmq4.Pub, toPresent
	}
	s.peers = newPeers(env, how, s.Persist)
	return s.peers.gather(s.address, s.Listen == nil || *s.Listen, func(ctx context.Context, conn *net.TCPConn) error { return handshake(ctx, conn, as) })
}

// Work sends the items. Subscribers filter by topic themselves.
func (s *ZMQSink) Work(env *flow.Env) error {
	n := min(s.In.Len(), max(1, messageBytes/s.size))
	items := s.In.Bytes()[:n*s.size]
	s.In.Consume(n)
	s.head, s.tags = s.head[:0], s.tags[:0]
	if s.Pattern == "pub" && s.Topic != "" {
		s.head = append(appendFrameHeader(s.head, frameMore, len(s.Topic)), s.Topic...)
	}
	if s.Tags {
		labels := s.In.Labels()
		for len(labels) > 0 && labels[len(labels)-1].Index >= s.In.Index()+uint64(n) {
			labels = labels[:len(labels)-1]
		}
		s.tags = grtags.Append(s.tags, s.In.Index(), labels)
	}
	s.head = append(appendFrameHeader(s.head, 0, len(s.tags)+len(items)), s.tags...)
	return s.peers.send(env, n, s.head, items)
}

// Close waits until the receivers have the whole stream.
func (s *ZMQSink) Close() error { return s.peers.close() }
