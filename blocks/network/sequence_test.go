package network

import (
	"encoding/binary"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/live/livetest"
	"github.com/flowrun/flowrun/flow"
)

func given(s *sequencer) (numbers []uint64, missed uint64, restarts int) {
	s.flush()
	for d, ok := s.take(); ok; d, ok = s.take() {
		numbers, missed = append(numbers, d.number), missed+d.missed
		if d.restart {
			restarts++
		}
	}
	return numbers, missed, restarts
}

func TestWhateverTheNetworkDoesEachDatagramIsGivenOnceInOrder(t *testing.T) {
	for seed := range uint64(50) {
		random, start := rand.New(rand.NewPCG(seed, 1)), time.Now()
		var sent []uint64
		var arrivals []datagram
		for i := range 2000 {
			copies, number := []int{0, 1, 1, 1, 1, 2, 3}[random.IntN(7)], []uint64{0, 1, 1 << 40}[seed%3]+uint64(i)
			if copies > 0 {
				sent = append(sent, number)
			}
			for range copies {
				came := start.Add(time.Duration(i+random.IntN(400)) * time.Millisecond)
				arrivals = append(arrivals, datagram{number: number, payload: []byte{byte(i)}, came: came})
			}
		}
		slices.SortFunc(arrivals, func(a, b datagram) int { return a.came.Compare(b.came) })
		s := newSequencer(func(string, uint64) {})
		for _, d := range arrivals {
			s.add(d, netip.AddrPort{})
		}
		numbers, missed, restarts := given(s)
		if !slices.Equal(numbers, sent) || int(missed) != int(sent[len(sent)-1]-sent[0])+1-len(sent) || restarts != 0 {
			t.Errorf("seed %d: %d of %d were given, with %d missed and %d restarts", seed, len(numbers), len(sent), missed, restarts)
		}
	}
}

func TestASendersNewStartIsNoCopy(t *testing.T) {
	for name, again := range map[string]struct {
		port    uint16
		pause   time.Duration
		payload byte
	}{"new port": {port: 1}, "pause": {pause: time.Minute}, "other items": {payload: 1}} {
		s, now := newSequencer(func(string, uint64) {}), time.Now()
		for n := range uint64(3) {
			s.add(datagram{number: n + 1, payload: []byte{0}, came: now}, netip.AddrPortFrom(netip.Addr{}, 0))
		}
		for n := range uint64(3) {
			d := datagram{number: n + 1, payload: []byte{again.payload}, came: now.Add(again.pause)}
			s.add(d, netip.AddrPortFrom(netip.Addr{}, again.port))
		}
		if numbers, _, restarts := given(s); !slices.Equal(numbers, []uint64{1, 2, 3, 1, 2, 3}) || restarts != 1 {
			t.Errorf("%s: %v were given, with %d restarts", name, numbers, restarts)
		}
	}
}

// Items span these datagrams, and the empty one overtakes the last.
func TestItemsStayWholeAcrossALoss(t *testing.T) {
	address := livetest.FreeAddress(t, "udp")
	r := livetest.Start(t, &UDPSource{Address: address, Format: flow.U32, Sequence: true}, nil)
	conn := must(net.Dial("udp", address))
	defer conn.Close()
	for _, n := range []int{1, 0, 2, 4, 5, 8, 9, 10, -1, 11} {
		var wire []byte
		if n >= 0 {
			wire = append(binary.LittleEndian.AppendUint64(nil, uint64(n)), ramp(99)[33*n:][:33]...)
		}
		must(conn.Write(wire))
	}
	r.Finish()
	if r.CheckGaps(99) != 2 {
		t.Error("there are not two gaps")
	}
}
