package files

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/recording"
	"github.com/flowrun/flowrun/internal/stdio"
)

// stopCheck is how often a silent pipe's reader looks whether to stop.
const stopCheck = 50 * time.Millisecond

// pipeReader reads items that arrive over time: a pipe, a socket or a device.
type pipeReader struct {
	pipe     *stdio.Reader
	name     string
	encoding recording.Encoding
	partial  []byte // the start of an item whose end has not arrived
}

func newPipeReader(file *os.File, name string, e recording.Encoding) (*pipeReader, error) {
	pipe, err := stdio.NewReader(file)
	return &pipeReader{pipe: pipe, name: name, encoding: e, partial: make([]byte, 0, e.Stored())}, err
}

// read fills room, but returns early once its first item has waited for the
// latency bound, or the run is told to stop.
func (r *pipeReader) read(env *flow.Env, room []byte) (n int, err error) {
	size, stored := r.encoding.Type.Size(), r.encoding.Stored()
	space := room[:len(room)/size*stored]
	have := copy(space, r.partial)
	var due time.Time
	for have < len(space) && err == nil {
		wait := stopCheck
		if have >= stored {
			if due.IsZero() {
				due = time.Now().Add(env.Latency)
			}
			if wait = min(wait, time.Until(due)); wait < time.Millisecond {
				break
			}
		}
		if env.Context.Err() != nil {
			err = io.EOF
			break
		}
		n, err = r.pipe.Read(space[have:], wait)
		have += n
	}
	n = have / stored
	r.partial = append(r.partial[:0], space[n*stored:have]...)
	r.encoding.Decode(room[:n*size])
	if errors.Is(err, io.EOF) && len(r.partial) > 0 && env.Context.Err() == nil {
		env.Log.Warn(r.name + ": " + r.encoding.Leftover(len(r.partial)))
	}
	return n, err
}

func (*pipeReader) close() error { return nil }
