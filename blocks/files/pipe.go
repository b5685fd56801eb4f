package files

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/recording"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

const (
	// stopCheck is how often a silent pipe's reader looks whether to stop.
	stopCheck = 50 * time.Millisecond
	// aheadBytes is the room for the bytes that may be a header.
	aheadBytes = 4096
)

// pipeReader reads items that arrive over time: a pipe, a socket or a device.
type pipeReader struct {
	pipe    *stdio.Reader
	name    string
	partial []byte // the start of an item whose end has not arrived

	unwrapper     *recording.Unwrapper
	skip, samples int64  // the bytes that come next, as the unwrapper has said
	ahead         []byte // read from the pipe, and not yet used
	buffer        [aheadBytes]byte
	ended         bool // nothing comes after ahead
}

func newPipeReader(file *os.File, name string, layout *recording.Layout) (*pipeReader, error) {
	pipe, err := stdio.NewReader(file)
	return &pipeReader{pipe: pipe, name: name, unwrapper: recording.NewUnwrapper(layout)}, err
}

// read fills room, but returns early once its first item has waited for the
// latency bound, or the run is told to stop.
func (r *pipeReader) read(env *flow.Env, room []byte) (n int, err error) {
	for !r.unwrapper.Begun {
		if env.Context.Err() != nil {
			return 0, io.EOF
		}
		if err := r.advance(stopCheck); err != nil {
			return 0, err
		}
	}
	encoding := r.unwrapper.Encoding
	size, stored := encoding.Type.Size(), encoding.Stored()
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
		if env.Context.Err() != nil && !r.holdsSamples() {
			err = io.EOF
			break
		}
		n, err = r.readSamples(space[have:], wait)
		have += n
	}
	n = have / stored
	r.partial = append(r.partial[:0], space[n*stored:have]...)
	encoding.Decode(room[:n*size])
	if errors.Is(err, io.EOF) && len(r.partial) > 0 && env.Context.Err() == nil {
		env.Log.Warn(r.name + ": " + encoding.Leftover(len(r.partial)))
	}
	return n, err
}

func (r *pipeReader) holdsSamples() bool { return r.skip == 0 && r.samples > 0 && len(r.ahead) > 0 }

// readSamples returns 0 and no error when none have come.
func (r *pipeReader) readSamples(p []byte, wait time.Duration) (n int, err error) {
	p = p[:min(int64(len(p)), r.samples)]
	switch {
	case r.holdsSamples():
		n = copy(p, r.ahead)
		r.ahead = r.ahead[n:]
	case r.skip > 0 || r.samples == 0 || r.ended:
		return 0, r.advance(wait)
	default:
		n, err = r.pipe.Read(p, wait)
	}
	r.samples -= int64(n)
	return n, err
}

// advance takes one step towards the next samples.
func (r *pipeReader) advance(wait time.Duration) (err error) {
	if len(r.ahead) > 0 && r.skip == 0 {
		r.skip, r.samples, err = r.unwrapper.Next(r.ahead, r.ended)
		if err != nil || r.skip+r.samples > 0 {
			return err
		}
	}
	if n := min(r.skip, int64(len(r.ahead))); n > 0 {
		r.ahead, r.skip = r.ahead[n:], r.skip-n
		return nil
	}
	if r.ended {
		return io.EOF
	}
	kept := copy(r.buffer[:], r.ahead)
	n, err := r.pipe.Read(r.buffer[kept:], wait)
	r.ahead, r.ended = r.buffer[:kept+n], errors.Is(err, io.EOF)
	if r.ended {
		return nil
	}
	return err
}

func (*pipeReader) close() error { return nil }
