package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/scheduler"
)

// talker sends one packet over and over.
type talker struct{ Out flow.MessageOut }

func (t *talker) Work(*flow.Env) error {
	var packet any = flow.Packet{Type: flow.U8, Payload: []byte{0}, Metadata: values{"key": true}}
	for range 256 {
		t.Out.Send(packet)
	}
	return nil
}

// relay passes on the packets that have a key in their metadata, as GNU Radio's pdu_filter does.
type relay struct {
	In  flow.MessageIn
	Out flow.MessageOut
}

func (r *relay) Work(*flow.Env) error {
	for message, ok := r.In.Next(); ok; message, ok = r.In.Next() {
		if message.(flow.Packet).Metadata["key"] == true {
			r.Out.Send(message)
		}
	}
	return nil
}

type listener struct {
	In    flow.MessageIn
	heard uint64
}

func (l *listener) Work(*flow.Env) error {
	for _, ok := l.In.Next(); ok; _, ok = l.In.Next() {
		l.heard++
	}
	return nil
}

func (b *bench) passMessages(d time.Duration) (float64, error) {
	sink := &listener{}
	g, err := trial{
		source: made(func() *talker { return &talker{} }), sink: made(func() *listener { return sink }),
		stages: slices.Repeat([]stage{made(func() *relay { return &relay{} })}, relays),
	}.graph()
	if err != nil {
		return 0, err
	}
	running, err := scheduler.Start(context.Background(), g, b.options())
	if err != nil {
		return 0, err
	}
	time.Sleep(d)
	running.Stop()
	err, stats := running.Wait(), running.Stats()
	if err == nil && sink.heard != stats.Links[0].Messages {
		err = fmt.Errorf("%d of %d messages came", sink.heard, stats.Links[0].Messages)
	}
	return float64(sink.heard) / stats.Seconds / 1e6, err
}

func messageRate(b *bench) error {
	r, err := b.besideRadio(row{Unit: "M messages/s", Note: fmt.Sprintf("packets through %d relays", relays)}, b.passMessages, func(radio *peer) side {
		return func(d time.Duration) (rate float64, _ error) {
			err := radio.ask(values{"count": relays, "seconds": d.Seconds()}, &rate)
			return rate / 1e6, err
		}
	})
	if err == nil {
		b.report(r)
	}
	return err
}
