package edge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/internal/cluster/bus"
	"github.com/flowrun/flowrun/values"
	"github.com/flowrun/flowrun/values/valuepb"
)

// Reader is an edge's receiving end. One goroutine reads from it.
type Reader struct {
	Spec
	bus     *bus.Bus
	arrived chan []byte // frames, in order
	over    <-chan struct{}
	used    atomic.Uint64
	closed  atomic.Bool

	frame frame
	notes bytes.Buffer
	owed  int // bytes used since the last credit
}

// NewReader starts the receiving end, which lasts until ctx ends.
func NewReader(ctx context.Context, b *bus.Bus, spec Spec) *Reader {
	r := &Reader{Spec: spec, bus: b, arrived: make(chan []byte, 4096), over: ctx.Done()}
	go func() {
		for next := uint64(1); ctx.Err() == nil; {
			if next = r.follow(ctx, next); ctx.Err() == nil {
				time.Sleep(tick / 4)
			}
		}
	}()
	go func() {
		for ticks := time.Tick(tick); ctx.Err() == nil; <-ticks {
			r.credit()
		}
	}()
	return r
}

// follow takes frames from a new consumer, from next until anything is amiss,
// and returns the one that is then due. So every recovery is the same.
func (r *Reader) follow(ctx context.Context, next uint64) uint64 {
	const heartbeat = time.Second
	inbox, connection := r.bus.NewInbox(), r.bus.Stats().Reconnects
	sub, err := r.bus.SubscribeSync(inbox)
	if err != nil {
		return next
	}
	defer sub.Unsubscribe()          //nolint:errcheck // the consumer then expires
	_ = sub.SetPendingLimits(-1, -1) // the window bounds it
	asking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := r.bus.JetStream.CreatePushConsumer(asking, r.stream(), jetstream.ConsumerConfig{
		DeliverSubject: inbox, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: next, AckPolicy: jetstream.AckNonePolicy,
		FlowControl: true, IdleHeartbeat: heartbeat, MemoryStorage: true, InactiveThreshold: 5 * heartbeat,
	}); err != nil {
		return next
	}
	for heard := time.Now(); ctx.Err() == nil && time.Since(heard) < 5*heartbeat && r.bus.Stats().Reconnects == connection; {
		m, err := sub.NextMsg(tick / 2)
		if err != nil && sub.IsValid() {
			continue
		} else if err != nil {
			break
		}
		if len(m.Data) == 0 {
			r.answer(m)
		} else if about, err := m.Metadata(); err != nil || about.Sequence.Stream != next {
			break
		} else {
			select {
			case r.arrived <- m.Data:
				next++
			case <-ctx.Done():
			}
		}
		heard = time.Now()
	}
	return next
}

// answer keeps the server's flow control going. If an answer is lost, the
// next heartbeat asks again.
func (r *Reader) answer(m *nats.Msg) {
	for _, subject := range []string{m.Reply, m.Header.Get("Nats-Consumer-Stalled")} {
		if subject != "" {
			_ = r.bus.Publish(subject, nil)
		}
	}
}

func (r *Reader) credit() {
	data := appendNumber(nil, sequenceField, r.used.Load())
	if r.closed.Load() {
		data = appendNumber(data, endField, 1)
	}
	_ = r.bus.Publish(r.credits(), data) // the next tick repeats it
}

// Close tells the writer that nothing more is wanted.
func (r *Reader) Close() {
	r.closed.Store(true)
	r.credit()
}

// Read fills room with what has arrived, and appends the labels or messages
// that came with it to notes. It waits only while it has nothing, and only
// until wait ends. It returns io.EOF with the last of the stream.
func (r *Reader) Read(wait context.Context, room []byte, notes []any) (n int, _ []any, err error) {
	for {
		for len(r.frame.items) > 0 && n < len(room) {
			copied := copy(room[n:], r.frame.items[0])
			if n, r.frame.items[0] = n+copied, r.frame.items[0][copied:]; len(r.frame.items[0]) == 0 {
				r.frame.items = r.frame.items[1:]
			}
		}
		if len(r.frame.items) > 0 {
			return n, notes, nil
		}
		if r.used.Store(r.frame.sequence); r.owed >= r.Window/8 {
			r.credit()
			r.owed = 0
		}
		if r.frame.end {
			return n, notes, io.EOF
		}
		const mostNotes = 4096
		if len(notes) >= mostNotes || len(r.arrived) == 0 && n+len(notes) > 0 {
			return n, notes, nil
		}
		select {
		case data := <-r.arrived:
			if notes, err = r.take(data, notes); err != nil {
				return n, notes, fmt.Errorf("a frame is damaged: %w", err)
			}
		case <-wait.Done():
			return n, notes, nil
		case <-r.over:
			return n, notes, io.EOF
		}
	}
}

// Whole reports, after io.EOF, whether the writer ended the stream with End.
func (r *Reader) Whole() bool { return r.frame.whole }

func (r *Reader) take(data []byte, notes []any) ([]any, error) {
	due := r.frame.sequence + 1
	if err := r.frame.parse(data, &r.notes); err != nil {
		return notes, err
	}
	if r.owed += len(data) + overhead; r.frame.sequence != due {
		return notes, fmt.Errorf("it is number %d, and %d is due", r.frame.sequence, due)
	}
	for {
		encoded, size := protowire.ConsumeBytes(r.notes.Bytes())
		if size < 0 { // the rest of it is still to come
			return notes, nil
		}
		var m valuepb.Value
		if err := proto.Unmarshal(encoded, &m); err != nil {
			return notes, err
		}
		value, err := values.Decode(&m)
		if err != nil {
			return notes, err
		}
		notes = append(notes, value)
		r.notes.Next(size)
	}
}
