package soapy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/live"
	"github.com/flowrun/flowrun/internal/params"
)

const (
	writeWait = 100 * time.Millisecond
	// stuck is how long a radio may take nothing before that is a fault.
	stuck = 5 * time.Second
)

// Sink transmits through a radio.
type Sink struct {
	In flow.Input

	Args      string            `param:"args" doc:"Which radio, as in driver=hackrf. Empty is the first that is found."`
	Rate      float64           `param:"rate,live" unit:"Hz" min:"0" doc:"Sample rate; by default the stream's."`
	Frequency float64           `param:"frequency,required,live" unit:"Hz" min:"1" doc:"Centre frequency. It is never taken from the stream."`
	Gain      float64           `param:"gain,live" unit:"dB" default:"0" doc:"Overall gain."`
	Channel   int               `param:"channel" default:"0" min:"0" doc:"Which of the radio's transmitters."`
	Antenna   string            `param:"antenna" doc:"The antenna's name; by default the driver's choice."`
	Bandwidth float64           `param:"bandwidth" unit:"Hz" min:"0" doc:"The analogue filter's width; by default the driver's choice."`
	Settings  map[string]string `param:"settings" doc:"The driver's own settings."`

	itemType      flow.Type
	tuning, tuned live.Tuning
	radio         *radio
	inBurst       bool
	noStatus      bool // the driver cannot report underflows
	underflows    uint64
}

// Setup checks that the stream can be transmitted.
func (s *Sink) Setup(setup *flow.Setup) (err error) {
	in := setup.In[0]
	if _, err := formatName(in.Type); err != nil {
		return &flow.Error{Err: err, Hint: "give it single cf32 or ci16 items"}
	}
	if s.radio != nil && in.Type != s.itemType {
		return &flow.Error{Message: fmt.Sprintf("the radio is sending %s items, and cannot go on with %s", s.itemType, in.Type), Hint: "replace the block instead"}
	}
	s.itemType = in.Type
	s.tuning, err = live.NewTuning(cmp.Or(s.Rate, in.Rate), s.Frequency, fmt.Sprint(s.Gain))
	setup.Pace = s.tuning.Rate
	return err
}

// Open tunes the radio and starts its stream.
func (s *Sink) Open(env *flow.Env) (err error) {
	if s.radio, err = openRadio(s.Args, transmit, s.Channel); err != nil {
		return err
	}
	if err = errors.Join(s.radio.configure(s.Antenna, s.Bandwidth, s.Settings), s.tune(env)); err == nil {
		err = s.radio.start(s.itemType)
	}
	if err != nil {
		return errors.Join(err, s.radio.close())
	}
	return nil
}

func (s *Sink) tune(env *flow.Env) error {
	if s.tuning == s.tuned {
		return nil
	}
	rate, _, err := s.radio.Tune(s.tuned, s.tuning)
	if err == nil && s.tuning.Rate != s.tuned.Rate && math.Abs(rate/s.tuning.Rate-1) > 1e-6 {
		env.Log.Warn(fmt.Sprintf("the radio sends at %sS/s, not %sS/s: resample the stream", params.Format(rate), params.Format(s.tuning.Rate)))
	}
	s.tuned = s.tuning
	return err
}

// Work sends the items, and ends a burst at each burst_end label.
func (s *Sink) Work(env *flow.Env) error {
	if err := s.tune(env); err != nil {
		return err
	}
	items, from := s.In.Bytes(), 0
	for _, l := range s.In.Labels() {
		if l.Key != flow.LabelBurstEnd || l.Index < s.In.Index() {
			continue
		}
		end := int(l.Index-s.In.Index()+1) * s.itemType.Size()
		if err := s.write(items[from:end], flagEndBurst); err != nil {
			return err
		}
		from = end
	}
	err := s.write(items[from:], 0)
	s.countUnderflows(env)
	return err
}

// Flush ends the last burst with one zero item, so that the driver sends what it holds.
func (s *Sink) Flush(env *flow.Env) (err error) {
	if s.inBurst {
		zero := make([]byte, s.itemType.Size())
		if s.itemType.Part() == flow.U8 {
			zero[0], zero[len(zero)-1] = 128, 128
		}
		err = s.write(zero, flagEndBurst)
	}
	if s.underflows > 1 {
		env.Log.Warn(fmt.Sprintf("the radio ran out of items %d times in all", s.underflows))
	}
	return err
}

func (s *Sink) write(items []byte, flags int32) error {
	r, size := s.radio, s.itemType.Size()
	for moved := time.Now(); len(items) > 0; {
		r.buffer, r.flags = unsafe.Pointer(&items[0]), flags
		result, _, _ := purego.SyscallN(r.writeStream, r.device, r.stream, uintptr(unsafe.Pointer(&r.buffer)), uintptr(min(len(items)/size, math.MaxInt32)),
			uintptr(unsafe.Pointer(&r.flags)), 0, uintptr(writeWait.Microseconds()))
		r.buffer = nil
		switch code := int32(result); {
		case code > 0:
			items, moved, s.inBurst = items[int(code)*size:], time.Now(), flags == 0
		case code != 0 && code != codeTimeout && code != codeUnderflow || time.Since(moved) > stuck:
			return fmt.Errorf("the radio takes no items: SoapySDR says %s", r.describe(cmp.Or(code, codeTimeout)))
		}
	}
	return nil
}

func (s *Sink) countUnderflows(env *flow.Env) {
	for r := s.radio; !s.noStatus; {
		result, _, _ := purego.SyscallN(r.readStatus, r.device, r.stream, uintptr(unsafe.Pointer(&r.mask)), uintptr(unsafe.Pointer(&r.flags)), uintptr(unsafe.Pointer(&r.time)), 0)
		if s.noStatus = int32(result) == codeNotSupported; int32(result) != codeUnderflow {
			return
		}
		env.Count("underflows", 1)
		if s.underflows++; s.underflows == 1 {
			env.Log.Warn("the radio ran out of items: the graph is too slow for its rate")
		}
	}
}

// Close releases the radio.
func (s *Sink) Close() error {
	r := s.radio
	s.radio, s.tuned = nil, live.Tuning{}
	return r.close()
}
