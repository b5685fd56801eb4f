package network

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/leaks"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ramp(n int) []byte { return flow.Cast[byte](livetest.Ramp(n)) }

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"2000": "127.0.0.1:2000", ":2000": "127.0.0.1:2000", "TCP://*:5/": "0.0.0.0:5", " [::1]:9 ": "[::1]:9",
		"": "", "host": "", ":0": "", ":70000": "", "ipc:///tmp/x": "",
	} {
		if got, err := hostPort(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestTCPSourceHoldsTheSenderUpAndJoinsSplitItems(t *testing.T) {
	leaks.Check(t)
	address := livetest.FreeAddress(t, "tcp")
	r := livetest.Held(t, &TCPSource{Address: address, Listen: true, Format: flow.U32, Buffer: 10}, nil, 1000)
	conn := must(net.Dial("tcp", address))
	go func() {
		defer conn.Close()
		for piece := range slices.Chunk(append(ramp(300_000), 1, 2, 3), 4099) {
			must(conn.Write(piece))
		}
	}()
	time.Sleep(20 * time.Millisecond)
	r.Release()
	r.Finish()
	if kept, _ := r.Kept(); !bytes.Equal(kept, ramp(300_000)) || !strings.Contains(r.Log(), "the last 3 of") {
		t.Errorf("kept %d bytes, and logged %s", len(kept), r.Log())
	}
}

func TestTCPSourceWithDropNeverHoldsTheSenderUp(t *testing.T) {
	server := livetest.Listen(t)
	r := livetest.Held(t, &TCPSource{Address: server.Addr().String(), Format: flow.U32, Drop: true, Buffer: 1000}, nil, 100)
	conn := must(server.Accept())
	must(conn.Write(ramp(8 << 20))) // more than the system's buffers hold
	conn.Close()
	r.Release()
	r.Finish()
	if r.CheckGaps(8 << 20); r.Counter("in", "items_lost") == 0 {
		t.Error("nothing was dropped")
	}
}

func TestTCPSinkEitherWayRound(t *testing.T) {
	leaks.Check(t)
	for _, listens := range []bool{false, true} {
		server := livetest.Listen(t)
		address, connect := server.Addr().String(), server.Accept
		if listens {
			server.Close()
			connect = func() (net.Conn, error) { return net.Dial("tcp", address) }
		}
		r := livetest.Start(t, &flowtest.Source[uint32]{Items: livetest.Ramp(1 << 20), Seed: 1}, &TCPSink{Address: address, Listen: listens})
		conn := must(connect())
		must(conn.Write([]byte("chatter")))
		if got := must(io.ReadAll(conn)); !bytes.Equal(got, ramp(1<<20)) {
			t.Errorf("got %d bytes, or the wrong ones", len(got))
		}
		conn.Close()
		r.Finish()
	}
}

func TestStopEndsASinkThatNobodyReads(t *testing.T) {
	shortenStall(t)
	for _, sink := range []*TCPSink{{Address: livetest.FreeAddress(t, "tcp"), Listen: true}, {Address: livetest.Listen(t).Addr().String()}} {
		r := livetest.Start(t, &flowtest.Source[uint32]{Items: make([]uint32, 16<<20)}, sink)
		for last := uint64(0); ; time.Sleep(100 * time.Millisecond) {
			made := r.Stats().Blocks["in"].ItemsOut
			if made > 0 && made == last {
				break
			}
			last = made
		}
		r.Stop()
		if err := r.Wait(); err == nil || !strings.Contains(err.Error(), "were not sent") {
			t.Errorf("the run gave %v", err)
		}
		if sink.Listen && r.Counter("out", "items_unsent") != r.Stats().Blocks["in"].ItemsOut {
			t.Errorf("the counters are %v, and the log %s", r.Stats().Blocks, r.Log())
		}
	}
}

func TestRTLTCP(t *testing.T) {
	leaks.Check(t)
	server, conns := livetest.Listen(t), make(chan net.Conn)
	go func() {
		conn := must(server.Accept())
		must(conn.Write(append([]byte("RTL0\x00\x00\x00\x05\x00\x00\x00\x1d"), 1, 2, 3)))
		conns <- conn
	}()
	r := livetest.Start(t, &RTLTCPSource{Address: server.Addr().String(), Rate: 2.4e6, Frequency: 1090e6, PPM: -3}, nil)
	conn := <-conns
	expect := func(want string) {
		t.Helper()
		got := make([]byte, len(want))
		if must(io.ReadFull(conn, got)); string(got) != want {
			t.Errorf("the commands are %x, want %x", got, want)
		}
	}
	expect("\x05\xff\xff\xff\xfd" + "\x0e\x00\x00\x00\x00" + "\x02\x00\x24\x9f\x00" + "\x01\x40\xf8\x14\x80" + "\x03\x00\x00\x00\x00")
	r.Await(2)
	must(0, r.Set("in", "frequency", "100M"))
	expect("\x01\x05\xf5\xe1\x00")
	must(0, r.Set("in", "gain", 49.6))
	expect("\x03\x00\x00\x00\x01" + "\x04\x00\x00\x01\xf0")
	must(conn.Write([]byte{4, 5, 6}))
	r.Await(6)
	conn.Close()
	fails(t, r, "has closed the connection")
	kept, labels := r.Kept(flow.LabelFrequency)
	if !bytes.Equal(kept, []byte{1, 2, 3, 4, 5, 6}) || !slices.Equal(labels, []flow.Label{{Index: 1, Key: flow.LabelFrequency, Value: 100e6}}) || r.Stream().Type != flow.CU8 {
		t.Errorf("got %v with %v", kept, labels)
	}
}

func TestRTLTCPRefusesAnotherServer(t *testing.T) {
	server := livetest.Listen(t)
	go func() {
		conn := must(server.Accept())
		defer conn.Close()
		must(conn.Write(ramp(10)))
	}()
	if _, err := livetest.Try(t, &RTLTCPSource{Address: server.Addr().String(), Rate: 1e6}, nil, 0); err == nil || !strings.Contains(err.Error(), "does not answer as rtl_tcp") {
		t.Errorf("got %v", err)
	}
}

func TestUDPSinkToSource(t *testing.T) {
	leaks.Check(t)
	for _, numbered := range []bool{false, true} {
		address := livetest.FreeAddress(t, "udp")
		r := livetest.Start(t, &UDPSource{Address: address, Format: flow.U32, Sequence: numbered}, nil)
		livetest.Start(t, &flowtest.Source[uint32]{Items: livetest.Ramp(10_001), Seed: 3}, &UDPSink{Address: address, Sequence: numbered, SendEOF: true}).Finish()
		r.Finish()
		if kept, _ := r.Kept(); !bytes.Equal(kept, ramp(10_001)) {
			t.Errorf("kept %d bytes, or the wrong ones", len(kept))
		}
	}
}

func TestUDPItemsMaySpanDatagrams(t *testing.T) {
	for _, chunk := range []int{7, 1 << 16} {
		address := livetest.FreeAddress(t, "udp")
		r := livetest.Held(t, &UDPSource{Address: address, Format: flow.U32}, nil, chunk)
		r.Release()
		conn := must(net.Dial("udp", address))
		for _, piece := range append(slices.Collect(slices.Chunk(ramp(1000), 333)), nil) {
			must(conn.Write(piece))
		}
		conn.Close()
		r.Finish()
		if kept, _ := r.Kept(); !bytes.Equal(kept, ramp(1000)) {
			t.Errorf("kept %d bytes, or the wrong ones", len(kept))
		}
	}
}

func TestUDPSequenceShowsLosses(t *testing.T) {
	address := livetest.FreeAddress(t, "udp")
	r := livetest.Start(t, &UDPSource{Address: address, Format: flow.U32, Sequence: true}, nil)
	conn := must(net.Dial("udp", address))
	defer conn.Close()
	for _, n := range []uint64{0, 1, 4, 3, 3, 5, 9} {
		must(conn.Write(append(binary.LittleEndian.AppendUint64(nil, n+1), ramp(100)[40*n:][:40]...)))
	}
	must(conn.Write(nil))
	r.Finish()
	if r.CheckGaps(100) != 2 || r.Counter("in", "datagrams_repeated") != 1 {
		t.Errorf("the counters are %v", r.Stats().Blocks["in"].Counters)
	}
}

func TestUDPCountsWhatTheSystemDrops(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts them")
	}
	socket := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer socket.Close()
	must(0, socket.SetReadBuffer(8192))
	if err := countDrops(socket); err != nil {
		t.Skip("this system does not count them: ", err)
	}
	conn := must(net.Dial("udp", socket.LocalAddr().String()))
	defer conn.Close()
	d := newDatagrams(socket, 4, false, nil)
	room, given, lost := make([]byte, 1<<17), 0, 0
	for _, burst := range []int{200, 1} {
		for range burst {
			must(conn.Write(ramp(250)))
		}
		for b := must(d.Read(room, time.Second)); b.Items > 0; b = must(d.Read(room, 20*time.Millisecond)) {
			given, lost = given+b.Items, lost+int(b.Lost)
		}
	}
	if lost == 0 || given+lost != 201*250 {
		t.Errorf("%d items were given and %d counted as lost, of %d", given, lost, 201*250)
	}
}
