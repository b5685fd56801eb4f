package network

import (
	"io"
	"net"
	"reflect"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
)

// The bytes in this file are what version 1 sends and takes. They never change.

const threeItems = "\x01\x02\x03\x04\x05\x06"

func givesThreeItems(labels ...flow.Label) flow.Block {
	return &flowtest.Source[uint16]{Items: []uint16{0x0201, 0x0403, 0x0605}, Labels: labels}
}

func TestDatagramsOfVersion1(t *testing.T) {
	for numbered, datagrams := range map[bool][]string{
		false: {"\x01\x02\x03\x04", "\x05\x06", ""},
		true:  {"\x01\x00\x00\x00\x00\x00\x00\x00\x01\x02\x03\x04", "\x02\x00\x00\x00\x00\x00\x00\x00\x05\x06", ""},
	} {
		listener := must(net.ListenPacket("udp", "127.0.0.1:0"))
		defer listener.Close()
		must(0, listener.SetDeadline(time.Now().Add(time.Minute)))
		livetest.Start(t, givesThreeItems(), &UDPSink{Address: listener.LocalAddr().String(), Payload: len(datagrams[0]), Sequence: numbered, SendEOF: true}).Finish()

		address := livetest.FreeAddress(t, "udp")
		r := livetest.Start(t, &UDPSource{Address: address, Format: flow.U16, Sequence: numbered}, nil)
		for _, want := range datagrams {
			got := make([]byte, 100)
			if n, _, err := listener.ReadFrom(got); err != nil || string(got[:n]) != want {
				t.Errorf("it sends %q (%v), want %q", got[:n], err, want)
			}
			must(listener.WriteTo([]byte(want), must(net.ResolveUDPAddr("udp", address))))
		}
		r.Finish()
		if kept, gaps := r.Kept(flow.LabelGap); string(kept) != threeItems || len(gaps) > 0 {
			t.Errorf("%q are read as %q, with %v", datagrams, kept, gaps)
		}
	}
}

func TestATCPStreamOfVersion1IsBareItems(t *testing.T) {
	listener := livetest.Listen(t)
	defer livetest.Start(t, givesThreeItems(flow.Label{Key: "unsent"}), &TCPSink{Address: listener.Addr().String()}).Finish()
	conn := must(listener.Accept())
	defer conn.Close()
	if got := must(io.ReadAll(conn)); string(got) != threeItems {
		t.Errorf("it sends %q", got)
	}
}

func TestAZeroMQMessageOfVersion1(t *testing.T) {
	const (
		header  = "\xf0\x5f\x01" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00"
		tag     = "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x07rx_freq" + "\x04\x41\x97\xd7\x84\x00\x00\x00\x00" + "\x01"
		message = "\x02\x00\x00\x00\x00\x00\x00\x00\x35" + header + tag + threeItems
	)
	label, listener := flow.Label{Key: flow.LabelFrequency, Value: 100e6}, livetest.Listen(t)
	accept := func(as zmq4.SocketType) net.Conn {
		conn := must(listener.Accept()).(*net.TCPConn)
		t.Cleanup(func() { conn.Close() })
		must(0, handshake(t.Context(), conn, as))
		return conn
	}
	sender := livetest.Start(t, givesThreeItems(label), &ZMQSink{Address: listener.Addr().String(), Listen: new(false), Tags: true})
	puller := accept(zmq4.Pull)
	if got := must(io.ReadAll(puller)); string(got) != message {
		t.Errorf("it sends %q, want %q", got, message)
	}
	puller.Close()
	sender.Finish()

	r := livetest.Start(t, &ZMQSource{Address: listener.Addr().String(), Format: flow.U16, Tags: true}, nil)
	must(accept(zmq4.Push).Write([]byte(message)))
	r.Await(len(threeItems))
	r.Stop()
	r.Finish()
	if kept, labels := r.Kept(flow.LabelFrequency); string(kept) != threeItems || !reflect.DeepEqual(labels, []flow.Label{label}) {
		t.Errorf("it is read as %q, with %v", kept, labels)
	}
}
