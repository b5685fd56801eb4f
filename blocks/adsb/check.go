package adsb

import (
	"encoding/hex"
	"fmt"
	"maps"

	"github.com/flowrun/flowrun/flow"
)

const (
	shortFrame, longFrame = 7, 14 // bytes
	recordBytes           = 16
	recordSamples         = 128
	longestLine           = len("*;\n") + 2*longFrame
	// An address vouches for replies for this many samples: a minute.
	memory = 60 * 2_000_000
)

// Register adds this family's block types to r.
func Register(r *flow.Registry) {
	r.Register("adsb_check", `Checks the parity of Mode S frames and gives the good ones as *HEX; lines.

Takes u8: a record of 16 bytes for every 128 samples at 2 MS/s, as
topologies/adsb/slice.cl makes them. A record is 14 bytes of frame, its length
(7, 14, or 0 for none) and the place of its last sample among the 128. Gives
text as u8: formats 11, 17 and 18 whose remainder is zero, each frame once.

  check: {type: adsb_check, replies: true}`, func() flow.Block { return &Check{} })
}

// Check turns sliced Mode S frames into a line of text for each good one.
type Check struct {
	In  flow.In[uint8]
	Out flow.Out[uint8]

	Replies bool `param:"replies,live" default:"false" doc:"Also give radar replies, whose parity can only be checked against an aircraft heard in the last minute."`

	last    [longFrame]byte // the last frame given
	lastEnd uint64
	heard   map[uint32]uint64 // the sample at which each address was last proved
	swept   uint64
}

// Setup declares that a record gives at most one line.
func (c *Check) Setup(setup *flow.Setup) error {
	setup.Consume, setup.Produce, setup.Variable, setup.Cost = recordBytes, longestLine, true, 20
	return nil
}

// Work checks records while there is room for a line.
func (c *Check) Work(env *flow.Env) error {
	in, room := c.In.Items(), c.Out.Items()
	text, used, frames := room[:0], 0, uint64(0)
	for ; len(in)-used >= recordBytes && len(room)-len(text) >= longestLine; used += recordBytes {
		record, number := in[used:], (c.In.Index()+uint64(used))/recordBytes
		length := record[longFrame]
		if length == 0 {
			continue
		}
		if length != shortFrame && length != longFrame {
			return fmt.Errorf("record %d gives a frame of %d bytes, not 7 or 14: the input must come from slice.cl", number, length)
		}
		if frame := record[:length]; c.accept(frame, number*recordSamples+uint64(record[longFrame+1])) {
			text = append(hex.AppendEncode(append(text, '*'), frame), ';', '\n')
			frames++
		}
	}
	c.In.Consume(used)
	c.Out.Produce(len(text))
	if frames > 0 {
		env.Count("frames", frames)
	}
	return nil
}

// accept reports whether a frame that ends at sample end is good and new.
func (c *Check) accept(frame []byte, end uint64) bool {
	if !c.valid(frame, end) {
		return false
	}
	// Two records can hold one frame, sliced a sample apart. A real repeat
	// cannot end before it has been sent whole.
	var whole [longFrame]byte
	copy(whole[:], frame)
	if whole == c.last && end-c.lastEnd < recordSamples {
		return false
	}
	c.last, c.lastEnd = whole, end
	return true
}

func (c *Check) valid(frame []byte, end uint64) bool {
	format := frame[0] >> 3
	if format >= 16 != (len(frame) == longFrame) {
		return false
	}
	switch format {
	case 11, 17, 18:
		added, address := overlay(frame), uint24(frame[1:])
		if added == 0 && format != 18 { // format 18 does not come from a transponder
			c.hear(address, end)
		}
		// An all-call reply carries its interrogator's code in the low 7 bits.
		return added == 0 || c.Replies && format == 11 && added < 1<<7 && c.knows(address, end)
	case 0, 4, 5, 16, 20, 21:
		return c.Replies && c.knows(overlay(frame), end)
	}
	return false
}

func (c *Check) hear(address uint32, now uint64) {
	if c.heard == nil {
		c.heard = map[uint32]uint64{}
	}
	if now-c.swept > memory {
		maps.DeleteFunc(c.heard, func(_ uint32, at uint64) bool { return now-at > memory })
		c.swept = now
	}
	c.heard[address] = now
}

// knows refuses address 0, which no aircraft has and every run of zeros implies.
func (c *Check) knows(address uint32, now uint64) bool {
	at, ok := c.heard[address]
	return ok && address != 0 && now-at <= memory
}
