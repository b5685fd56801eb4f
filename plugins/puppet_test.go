//go:build linux

package plugins_test

// This file is a plugin as version 1 of the protocol has it, with every number
// written out. It uses nothing of flowrun's, and stands for the plugins that
// users have built: change the host until it works, never this.

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
)

// script is how the puppet departs from the plain protocol.
type script struct {
	Handshake      string // a format, for the socket's path
	Spins          bool
	Type, Resolved []byte // more fields for its BlockType and for each Resolved
	Deaf           bool   // it spins, and claims to sleep without ever reading its socket
	// The second reply has these, if Lies is set. A NotesSize of 0 is the true one.
	Lies              bool
	Status, NotesSize uint64
	Counts            [3]int64
	Notes             []byte
}

// frame is a protobuf message.
type frame []byte

// fields makes a frame of numbers and values, in pairs.
func fields(pairs ...any) (f frame) {
	for pair := range slices.Chunk(pairs, 2) {
		switch number := protowire.Number(pair[0].(int)); v := pair[1].(type) {
		case int:
			f = protowire.AppendVarint(protowire.AppendTag(f, number, protowire.VarintType), uint64(v))
		case float64:
			f = protowire.AppendFixed64(protowire.AppendTag(f, number, protowire.Fixed64Type), math.Float64bits(v))
		case string:
			f = protowire.AppendString(protowire.AppendTag(f, number, protowire.BytesType), v)
		case frame:
			f = protowire.AppendBytes(protowire.AppendTag(f, number, protowire.BytesType), v)
		}
	}
	return f
}

// all returns the contents of each field of this number.
func (f frame) all(number protowire.Number) (found []frame) {
	for len(f) > 0 {
		n, kind, size := protowire.ConsumeField(f)
		_, _, tag := protowire.ConsumeTag(f)
		content := f[tag:size]
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		if f = f[size:]; n == number {
			found = append(found, content)
		}
	}
	return found
}

func (f frame) one(number protowire.Number) frame { return append(f.all(number), nil)[0] }

func (f frame) integer(number protowire.Number) int {
	n, _ := protowire.ConsumeVarint(f.one(number))
	return int(n)
}

func (f frame) double(number protowire.Number) float64 {
	bits, _ := protowire.ConsumeFixed64(f.one(number))
	return math.Float64frombits(bits)
}

type frames struct{}

func (frames) Name() string                  { return "proto" }
func (frames) Marshal(m any) ([]byte, error) { return m.(frame), nil }
func (frames) Unmarshal(data []byte, m any) error {
	*m.(*frame) = slices.Clone(data)
	return nil
}

// puppet has the block v1: y[n] = gain·(x[n] + x[n−1]) at twice the frequency,
// and −1 at the end. It repeats each label as "seen", and passes messages on.
type puppet struct {
	script
	gain     atomic.Uint64
	area     []byte
	segments map[int][]byte
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func servePuppet() {
	p := &puppet{segments: map[int][]byte{}}
	text, err := os.ReadFile(filepath.Join(filepath.Dir(os.Args[0]), ".script"))
	check(err)
	check(json.Unmarshal(text, &p.script))
	if os.Getenv("FLOWRUN_PLUGIN") != "blocks" || !slices.Contains(strings.Split(os.Getenv("PLUGIN_PROTOCOL_VERSIONS"), ","), "1") {
		log.Fatal("the host does not offer version 1")
	}
	path := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "s")
	listener, err := net.Listen("unix", path)
	check(err)
	fmt.Printf(cmp.Or(p.Handshake, "1|1|unix|%s|grpc")+"\n", path)
	check(grpc.NewServer(grpc.ForceServerCodec(frames{}), grpc.UnknownServiceHandler(p.answer)).Serve(listener))
}

func puppetPorts(number int) frame {
	return fields(
		number, fields(1, "in", 2, "f32"), number, fields(1, "out", 2, "f32", 3, 1),
		number, fields(1, "ask", 4, 1), number, fields(1, "tell", 3, 1, 4, 1),
	)
}

func (p *puppet) answer(_ any, stream grpc.ServerStream) error {
	var question, answer frame
	if err := stream.RecvMsg(&question); err != nil {
		return err
	}
	switch method, _ := grpc.MethodFromServerStream(stream); method {
	case "/flowrun.plugin.v1.Plugin/Describe":
		gain := fields(1, "gain", 2, "number", 4, "1", 9, 1, 10, "Linear gain.")
		answer = fields(1, slices.Concat(fields(1, "v1", 2, "Sums pairs.", 3, gain, 5, 1, 6, 1), puppetPorts(4), p.Type))
	case "/flowrun.plugin.v1.Plugin/Resolve", "/flowrun.plugin.v1.Plugin/Change":
		answer = p.resolve(question)
	case "/flowrun.plugin.v1.Plugin/Open":
		if answer = fields(1, p.resolve(question.one(1))); p.Spins {
			answer = append(answer, fields(2, 1)...)
		}
		go p.serveCalls()
	case "/flowrun.plugin.v1.Plugin/Interrupt":
	case "/flowrun.plugin.v1.Plugin/Close":
		answer = fields(3, fields(1, "closed", 2, 1))
	default:
		return status.Error(codes.Unimplemented, method)
	}
	return stream.SendMsg(answer)
}

func (p *puppet) resolve(config frame) frame {
	gain := 1.0
	for _, setting := range config.all(2) {
		if gain = setting.one(2).double(4); string(setting.one(1)) != "gain" || gain <= 0 {
			return fields(1, fields(1, string(setting.one(1)), 2, "it must be above 0", 3, "try 1"))
		}
	}
	p.gain.Store(math.Float64bits(gain))
	resolved := puppetPorts(3)
	if string(config.one(1)) == "v1" && config.integer(4) == 0 {
		in := config.one(3)
		resolved = append(resolved, fields(4, fields(1, string(in.one(1)), 3, 2*in.double(3)), 5, fields(1, 1, 2, 1, 3, 1))...)
	}
	return append(resolved, p.Resolved...)
}

func (p *puppet) word(at int) *atomic.Uint64 { return (*atomic.Uint64)(unsafe.Pointer(&p.area[at])) }
func (p *puppet) get(at int) int             { return int(binary.LittleEndian.Uint64(p.area[at:])) }
func (p *puppet) put(at, n int)              { binary.LittleEndian.PutUint64(p.area[at:], uint64(n)) }

// receive reads a byte, and returns what came with it.
func receive() []syscall.SocketControlMessage {
	control := make([]byte, syscall.CmsgSpace(4))
	n, size, _, _, err := syscall.Recvmsg(3, make([]byte, 1), control, 0)
	if err == syscall.EINTR {
		return receive()
	} else if n <= 0 {
		log.Fatal("the host has gone: ", err)
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:size])
	return messages
}

func (p *puppet) serveCalls() {
	var err error
	p.area, err = syscall.Mmap(4, 0, 256<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	check(err)
	for p.Deaf {
		if time.Sleep(time.Microsecond); p.word(0).Swap(2) == 1 {
			p.put(152, 0)
			p.ring()
		}
	}
	for call := 1; ; call++ {
		if !p.Spins || p.word(0).CompareAndSwap(0, 2) {
			receive()
		}
		p.word(0).Store(0)
		notes := p.work(slices.Clone(p.area[65536:][:p.get(152)]))
		p.put(144, 0)
		if p.get(128) == 2 {
			p.put(144, 1)
		}
		if p.put(152, copy(p.area[65536:], notes)); p.Lies && call == 2 {
			p.lie()
		}
		p.ring()
	}
}

func (p *puppet) ring() {
	if !p.Spins || p.word(64).Swap(1) == 2 {
		_, _ = syscall.Write(3, []byte{0})
	}
}

func (p *puppet) lie() {
	p.put(144, int(p.Status))
	if p.put(152, copy(p.area[65536:], p.Notes)); p.NotesSize != 0 {
		p.put(152, int(p.NotesSize))
	}
	for i, count := range p.Counts {
		if count != 0 {
			p.put(256+64*i+40, int(count))
			p.put(256+64*i+48, 1)
		}
	}
}

func (p *puppet) items(row int) []float32 {
	if p.get(row) == 0 {
		return nil
	}
	bytes := p.segments[p.get(row)][p.get(row+8):][:p.get(row+16)]
	return unsafe.Slice((*float32)(unsafe.Pointer(&bytes[0])), len(bytes)/4)
}

func (p *puppet) work(call frame) (reply frame) {
	const in, out, ask = 256, 320, 384
	for _, segment := range call.all(2) {
		fds, err := syscall.ParseUnixRights(&receive()[0])
		check(err)
		p.segments[segment.integer(1)], err = syscall.Mmap(fds[0], 0, segment.integer(2), syscall.PROT_READ|segment.integer(3)*syscall.PROT_WRITE, syscall.MAP_SHARED)
		check(err)
	}
	for _, post := range call.all(3) {
		for _, label := range post.all(2) {
			reply = append(reply, fields(2, fields(1, 1, 2, fields(1, label.integer(1), 2, "seen", 3, label.one(3))))...)
		}
		for _, message := range post.all(3) {
			reply = append(reply, fields(2, fields(1, 3, 3, message))...)
			p.put(ask+40, p.get(ask+40)+1)
		}
	}
	x, y := p.items(in), p.items(out)
	switch {
	case p.get(136) < 1 || p.get(in+32) != p.get(out+32):
		log.Fatalf("the epoch is %d, and the indices are %d and %d", p.get(136), p.get(in+32), p.get(out+32))
	case p.get(128) == 2:
		y[0] = -1
		p.put(out+40, 1)
		p.put(out+48, 1)
	case p.get(128) == 1:
		for i := range p.get(in + 24) {
			y[i] = float32(math.Float64frombits(p.gain.Load())) * (x[i] + x[i+1])
		}
	default:
		log.Fatalf("operation %d is not of version 1", p.get(128))
	}
	return append(reply, fields(3, fields(1, "items", 2, p.get(in+24)))...)
}
