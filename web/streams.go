package web

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/traces"
	"github.com/flowrun/flowrun/scheduler"
	"github.com/flowrun/flowrun/web/internal/scope"
)

// patience is how long a client may take nothing before its stream is closed.
const patience = 30 * time.Second

// send writes part of an endless answer.
func send(w http.ResponseWriter, data []byte) error {
	c := http.NewResponseController(w)
	_ = c.SetWriteDeadline(time.Now().Add(patience)) // not every writer has deadlines
	if _, err := w.Write(data); err != nil {
		return err
	}
	return c.Flush()
}

// stream finds the output that a request names, and gives its full name.
func (s *server) stream(r *http.Request) (string, flow.Stream, error) {
	output, stream, err := scope.Find(s.running.Plan(), r.URL.Query().Get("output"))
	if err != nil {
		err = refusal{http.StatusNotFound, err}
	}
	return output, stream, err
}

func (s *server) frames(w http.ResponseWriter, r *http.Request) error {
	output, _, err := s.stream(r)
	if err != nil {
		return err
	}
	size, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("size"), "1024")) // Check refuses the 0
	view := traces.View{Kind: cmp.Or(r.URL.Query().Get("view"), traces.Spectrum), Size: size}
	if err := view.Check(); err != nil {
		return err
	}
	count, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("count"), "0"))
	if err != nil || count < 0 {
		return errors.New("count is a whole number of frames, or 0 for no end")
	}
	frames, leave := s.scopes.Watch(output, view)
	defer leave()
	w.Header().Set("Content-Type", "application/x-ndjson")
	for n, err := 0, send(w, nil); err == nil && (count == 0 || n < count); n++ {
		select {
		case line, open := <-frames:
			if err = io.EOF; open {
				err = send(w, line)
			}
		case <-r.Context().Done():
			return nil
		}
	}
	return nil
}

// The rates that browsers play.
const (
	leastAudioRate = 3e3
	mostAudioRate  = 384e3
)

func (s *server) audio(w http.ResponseWriter, r *http.Request) error {
	output, stream, err := s.stream(r)
	if err != nil {
		return err
	}
	if t := stream.Type; t.IsComplex() || t.Len() > 2 || stream.Rate < leastAudioRate || stream.Rate > mostAudioRate {
		return fmt.Errorf("%s gives %s at %g items a second; sound is one or two real channels at 3 to 384 kHz", output, t, stream.Rate)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Flowrun-Rate", fmt.Sprint(stream.Rate))
	w.Header().Set("Flowrun-Channels", fmt.Sprint(stream.Type.Len()))
	if send(w, nil) != nil {
		return nil
	}
	toFloat, _ := convert.Host(flow.F32, stream.Type.Elem())
	var data []byte
	// However the tap ends, the answer has begun and can only end too.
	_ = s.running.Tap(r.Context(), output, int(2*stream.Rate), func(taken scheduler.Snapshot) error {
		if taken.Stream.Type != stream.Type || taken.Stream.Rate != stream.Rate {
			return io.EOF
		}
		samples := make([]float32, len(taken.Bytes)/stream.Type.Elem().Size())
		toFloat(flow.Cast[byte](samples), taken.Bytes)
		data, _ = binary.Append(data[:0], binary.LittleEndian, samples) // floats have a fixed size
		return send(w, data)
	})
	return nil
}
