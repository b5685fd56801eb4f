package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/values"
	"github.com/flowrun/flowrun/values/valuepb"
)

const (
	objectHeader = "Flowrun-Object" // names a body that is too long for a message
	objectBucket = "flowrun"
	heartbeat    = 200 * time.Millisecond
	repeatAfter  = time.Second
)

func encodeValue(value any) ([]byte, error) {
	m, err := values.Encode(value)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(m)
}

func decodeValue(data []byte) (any, error) {
	var m valuepb.Value
	if err := proto.Unmarshal(data, &m); err != nil {
		return nil, err
	}
	return values.Decode(&m)
}

// pack makes a message of a request or a reply.
func pack(ctx context.Context, b *bus.Bus, body any) (*nats.Msg, error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(body); err != nil {
		return nil, err
	}
	m := &nats.Msg{Header: nats.Header{}}
	room := int(b.MaxPayload()) - 256
	if data.Len() <= room {
		m.Data = data.Bytes()
		return m, nil
	}
	store, err := b.JetStream.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: objectBucket, TTL: 2 * time.Minute})
	if err != nil {
		return nil, err
	}
	name := rand.Text()
	m.Header.Set(objectHeader, name)
	_, err = store.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(room, 128<<10))}}, &data)
	return m, err
}

func unpack(ctx context.Context, b *bus.Bus, m *nats.Msg, body any) error {
	data := m.Data
	if name := m.Header.Get(objectHeader); name != "" {
		store, err := b.JetStream.ObjectStore(ctx, objectBucket)
		if err != nil {
			return err
		}
		if data, err = store.GetBytes(ctx, name); err != nil {
			return err
		}
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(body)
}

// ask repeats a request until it is answered or ctx ends. A reply to any of
// the repeats will do.
func ask(ctx context.Context, b *bus.Bus, subject string, q *request) (*reply, error) {
	m, err := pack(ctx, b, q)
	if err != nil {
		return nil, err
	}
	m.Subject, m.Reply = subject, b.NewInbox()
	replies := make(chan *nats.Msg, 8)
	sub, err := b.ChanSubscribe(m.Reply, replies)
	if err != nil {
		return nil, err
	}
	defer sub.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	for repeat := time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-repeat.C:
			if repeat.Reset(repeatAfter); b.PublishMsg(m) != nil {
				repeat.Reset(heartbeat)
			}
		case answer := <-replies:
			if len(answer.Data) > 0 || answer.Header.Get(objectHeader) != "" {
				a := new(reply)
				return a, unpack(ctx, b, answer, a)
			}
			repeat.Reset(heartbeat) // the server knows of nobody who listens, yet
		}
	}
}

// answerer serves each request once, however often it is repeated.
type answerer struct {
	bus    *bus.Bus
	handle func(context.Context, *request) *reply
	calls  sync.Map // by reply subject: a *call
}

type call struct {
	done   chan struct{}
	answer *nats.Msg
}

func (a *answerer) serve(ctx context.Context, m *nats.Msg) {
	id := m.Reply // the same in each repeat
	found, repeated := a.calls.LoadOrStore(id, &call{done: make(chan struct{})})
	c := found.(*call)
	if !repeated {
		var q request
		err := unpack(ctx, a.bus, m, &q)
		if err == nil {
			c.answer, err = pack(ctx, a.bus, a.handle(ctx, &q))
		}
		if err != nil {
			c.answer, _ = pack(ctx, a.bus, &reply{Faults: toFaults(errors.Join(errors.New("a call was lost"), err))})
		}
		close(c.done)
		time.AfterFunc(3*repeatAfter, func() { a.calls.Delete(id) })
	}
	select {
	case <-c.done:
		if c.answer != nil {
			_ = a.bus.PublishMsg(&nats.Msg{Subject: m.Reply, Header: c.answer.Header, Data: c.answer.Data}) // it will be asked for again
		}
	default: // the first of its kind will answer
	}
}
