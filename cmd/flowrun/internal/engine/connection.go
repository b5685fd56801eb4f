package engine

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/flowrun/flowrun/dma/shm"
	"github.com/flowrun/flowrun/internal/diag/faults"
	"github.com/flowrun/flowrun/values"
	"github.com/flowrun/flowrun/values/valuepb"
)

// The area is small enough to stay in the shared cache while both sides work on it.
const (
	slotBytes = 1 << 20
	slots     = 8
	areaBytes = 2 * slots * slotBytes
)

// request is a frame from the interpreter. Each op uses a few of the fields.
type request struct {
	Op      string
	Run     int
	Folder  string // the interpreter's working directory, or empty if that has been removed
	Graph   graphSpec
	Options runOptions
	Inputs  []inputSpec

	Port         int
	Offset, Size int
	Address      uintptr // of the items in the interpreter, in the place of Offset
	Direct       bool    // they are nowhere: their reader, a block in Python, has the array
	More         bool    // further items follow at once

	Process      int
	Block, Param string

	value any   // of the payload
	err   error // in decoding either
}

// frame is the JSON object of a frame to the interpreter.
type frame map[string]any

type connection struct {
	conn   net.Conn
	reader *bufio.Reader
	area   *shm.Segment
	// process is the interpreter, once the engine has found that it can read its memory.
	process int

	writing sync.Mutex
	corked  bool // frames gather in held
	held    []byte
}

func newConnection(conn net.Conn) (*connection, error) {
	area, err := shm.New(areaBytes)
	if err != nil {
		return nil, err
	}
	greeting := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, protocol), areaBytes)
	if err := share(conn, greeting, area); err != nil {
		return nil, errors.Join(err, area.Close())
	}
	return &connection{conn: conn, reader: bufio.NewReader(conn), area: area}, nil
}

func (c *connection) receive() (*request, error) {
	var sizes [16]byte
	if _, err := io.ReadFull(c.reader, sizes[:]); err != nil {
		return nil, err
	}
	object := binary.LittleEndian.Uint64(sizes[:])
	body := make([]byte, object+binary.LittleEndian.Uint64(sizes[8:]))
	if _, err := io.ReadFull(c.reader, body); err != nil {
		return nil, err
	}
	q := &request{}
	q.err = json.Unmarshal(body[:object], q)
	if payload := body[object:]; len(payload) > 0 && q.err == nil {
		var m valuepb.Value
		if q.err = proto.Unmarshal(payload, &m); q.err == nil {
			q.value, q.err = values.Decode(&m)
		}
	}
	return q, nil
}

// send fails only for what cannot be encoded. A connection that has closed is for its reader to notice.
func (c *connection) send(f frame, value any) error {
	object, err := json.Marshal(f)
	if err != nil {
		return err
	}
	data := append(make([]byte, 16, 16+len(object)), object...)
	if value != nil {
		m, err := values.Encode(value)
		if err != nil {
			return err
		}
		if data, err = (proto.MarshalOptions{}).MarshalAppend(data, m); err != nil {
			return err
		}
	}
	binary.LittleEndian.PutUint64(data, uint64(len(object)))
	binary.LittleEndian.PutUint64(data[8:], uint64(len(data)-16-len(object)))
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.corked {
		c.held = append(c.held, data...)
	} else {
		_, _ = c.conn.Write(data)
	}
	return nil
}

// cork holds frames back until uncork, or for a moment. A short run then wakes the interpreter only once.
func (c *connection) cork() (uncork func()) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.corked = true
	release := sync.OnceFunc(func() {
		c.writing.Lock()
		defer c.writing.Unlock()
		if len(c.held) > 0 {
			_, _ = c.conn.Write(c.held)
		}
		c.corked, c.held = false, nil
	})
	timer := time.AfterFunc(5*time.Millisecond, release)
	return func() {
		timer.Stop()
		release()
	}
}

// tell sends a frame of plain numbers and texts, which can always be encoded.
func (c *connection) tell(f frame) { _ = c.send(f, nil) }

// reply answers a request with a frame that has "answer" or "error", and perhaps a payload.
func (c *connection) reply(answer, payload any, err error) {
	if err == nil {
		err = c.send(frame{"op": "answer", "answer": answer}, payload)
	}
	if err != nil {
		c.tell(frame{"op": "answer", "error": faults.Join(err).Error()})
	}
}
