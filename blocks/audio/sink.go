package audio

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
)

const (
	highestRate  = 768e3
	mostChannels = 32
	waitMillis   = 100
	usualBuffer  = 200 * time.Millisecond
	// stuck is how long a card may take nothing before that is a fault.
	stuck = 5 * time.Second
)

// Sink plays a stream on a sound card.
type Sink struct {
	In flow.Input

	Card       string        `param:"card" default:"default" doc:"An ALSA device, as aplay -L lists them."`
	BufferTime time.Duration `param:"buffer_time" default:"200ms" doc:"How much sound the card holds ahead of a live stream. More survives longer hiccups."`

	stream, playing flow.Stream
	alsa            *alsa
	pcm             uintptr
	underruns       uint64
	clock           clock
	held            int // frames in the card
}

// Register adds this family's block types to r.
func Register(r *flow.Registry) {
	r.Register("audio_sink", `Plays a stream on a sound card, through ALSA.

Takes f32, f64, i8, u8, i16 or i32 at the stream's rate. A vector's elements are
channels, and a complex item is left and right. Underruns are counted and
reported.

    {type: audio_sink}`, func() flow.Block { return &Sink{} })
}

func channels(t flow.Type) int { return t.Size() / t.Part().Size() }

// Setup checks that the stream is sound.
func (s *Sink) Setup(setup *flow.Setup) error {
	in := setup.In[0]
	switch _, known := formats[in.Type.Part()]; {
	case !known || channels(in.Type) > mostChannels:
		return &flow.Error{Message: fmt.Sprintf("a sound card cannot play %s items", in.Type), Hint: fmt.Sprintf("give it f32 or i16, in at most %d channels", mostChannels)}
	case s.BufferTime < 0 || s.BufferTime > 2*time.Second:
		return &flow.Error{Param: "buffer_time", Message: fmt.Sprintf("a buffer of %s is not between 0 and 2s", s.BufferTime), Hint: "write it like 200ms"}
	case in.Rate == 0:
		return &flow.Error{Message: "sound needs a sample rate, and the stream has none", Hint: "state rate at the source"}
	case in.Rate > highestRate:
		return &flow.Error{Message: fmt.Sprintf("a sound card cannot play %sS/s", params.Format(in.Rate)), Hint: "resample the stream to 48k"}
	}
	s.stream, setup.Pace = flow.Stream{Type: in.Type, Rate: math.Round(in.Rate)}, in.Rate
	return nil
}

// Open opens the card, without waiting for one that is busy.
func (s *Sink) Open(*flow.Env) (err error) {
	if s.alsa, err = load(); err != nil {
		return err
	}
	name := cmp.Or(s.Card, "default")
	if code := s.alsa.open(&s.pcm, name, playback, nonBlocking); code < 0 {
		return &flow.Error{
			Param: "card", Message: fmt.Sprintf("cannot open the sound card %q: %s", name, s.alsa.describe(code)),
			Hint: "aplay -L lists the cards; without one, write to a WAV file",
		}
	}
	if err = s.configure(); err != nil {
		s.alsa.close(s.pcm)
	}
	return err
}

func (s *Sink) configure() error {
	t, rate := s.stream.Type, s.stream.Rate
	ahead := cmp.Or(s.BufferTime, usualBuffer)
	room := uint32(2 * ahead.Microseconds()) // so that a live stream can be seen to gain
	if code := s.alsa.setParams(s.pcm, formats[t.Part()], interleaved, uint32(channels(t)), uint32(rate), 1, room); code < 0 {
		return &flow.Error{
			Param: "card", Message: fmt.Sprintf("the sound card cannot play %s at %sS/s: %s", t, params.Format(rate), s.alsa.describe(code)),
			Hint: "use default or a plughw: device, which convert",
		}
	}
	s.playing, s.clock = s.stream, clock{rate: rate, target: ahead.Seconds() * rate}
	return nil
}

// Work plays the items, at the card's pace.
func (s *Sink) Work(env *flow.Env) error {
	if s.stream != s.playing {
		s.drain()
		if err := s.configure(); err != nil {
			return err
		}
	}
	t := s.stream.Type
	for items := range slices.Chunk(s.In.Bytes(), slipFrames*t.Size()) {
		if s.clock.running && s.alsa.delay(s.pcm, &s.held) == 0 && s.held > 0 { // a file or null card has no clock
			if more := s.clock.slip(len(items)/t.Size(), s.held); more != 0 {
				items = stretch(t, items, more)
				env.Count("frames_slipped", 1)
			}
		}
		if err := s.write(env, items); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sink) write(env *flow.Env, items []byte) error {
	size, moved := s.stream.Type.Size(), time.Now()
	for len(items) > 0 {
		n := s.alsa.write(s.pcm, unsafe.Pointer(&items[0]), uintptr(len(items)/size))
		switch code := int32(n); {
		case n > 0:
			items, moved = items[n*size:], time.Now()
			if s.clock.primes(n) {
				s.alsa.start(s.pcm) // it fails if the card is full, and so has started
			}
		case time.Since(moved) > stuck:
			return fmt.Errorf("the sound card has taken nothing for %s", stuck)
		case n == 0 || code == codeAgain:
			s.clock.full()
			s.alsa.wait(s.pcm, waitMillis) // the next write finds any fault
		case s.alsa.recover(s.pcm, code, 1) < 0:
			return fmt.Errorf("the sound card has stopped: %s", s.alsa.describe(code))
		case code == codeUnderrun:
			s.clock.stopped()
			env.Count("underruns", 1)
			if s.underruns++; s.underruns == 1 {
				env.Log.Warn("the sound card ran out of items: the graph is too slow, or buffer too short")
			}
		}
	}
	return nil
}

// drain waits until the card has played what it holds.
func (s *Sink) drain() {
	s.alsa.nonblock(s.pcm, 0)
	s.alsa.drain(s.pcm) // it fails only if the card has already run dry
	s.alsa.nonblock(s.pcm, 1)
}

// Flush plays the end of the stream.
func (s *Sink) Flush(env *flow.Env) error {
	if s.drain(); s.underruns > 1 {
		env.Log.Warn(fmt.Sprintf("the sound card ran out of items %d times in all", s.underruns))
	}
	return nil
}

// Close releases the card.
func (s *Sink) Close() error {
	if code := s.alsa.close(s.pcm); code < 0 {
		return fmt.Errorf("cannot close the sound card: %s", s.alsa.describe(code))
	}
	return nil
}
