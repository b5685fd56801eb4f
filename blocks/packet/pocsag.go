package packet

import (
	"math"
	"math/bits"

	"github.com/flowrun/flowrun/flow"
)

const pocsagDoc = `Decodes POCSAG pages, a line for each.

Takes demodulated audio as f32, of either polarity, with 4 or more items a bit. Gives text as u8, such as "POCSAG1200: Address:  273040  Function: 3  Alpha:   hello". Two wrong bits in a codeword are mended; a page that ends at a worse one is marked <damaged>. Characters that do not print are written like <0x0a>, and padding is left out.

    {type: pocsag, baud: 1200}`

// POCSAG decodes the paging code of ITU-R M.584.
type POCSAG struct {
	In  flow.In[float32]
	Out flow.Out[uint8]

	Baud float64 `param:"baud" unit:"Bd" default:"0" min:"0" doc:"Bits a second; 0 listens at 512, 1200 and 2400 at once."`
	Text string  `param:"text" default:"auto" choices:"auto|alpha|numeric" doc:"How to read a message; auto takes function 0 as numeric and the others as alpha."`

	receiver receiver
}

// Setup makes a decoder for each baud rate.
func (p *POCSAG) Setup(s *flow.Setup) error {
	return p.receiver.setup(s, p.Baud, []float64{512, 1200, 2400}, func(baud, rate float64) decoder {
		return &pager{
			smoother: newSmoother(0.8*rate/baud, 0.3*rate/baud), clock: clock{step: baud / rate},
			page: page{baud: baud, style: p.Text},
		}
	})
}

// Work decodes the audio.
func (p *POCSAG) Work(env *flow.Env) error {
	p.receiver.work(env, &p.In, &p.Out)
	return nil
}

// Flush gives a page that the input ended in.
func (p *POCSAG) Flush(env *flow.Env) error {
	p.receiver.flush(env, &p.Out)
	return nil
}

const (
	syncWord   = 0x7CD215D8
	idleWord   = 0x7A89C197
	preamble   = 0xAAAAAAAA
	batchWords = 16 // after each sync word
)

// pager finds batches of codewords at one baud rate.
type pager struct {
	smoother
	clock
	page page

	middle, swing float64     // the two levels are middle ± swing
	recent        uint64      // bits, the newest lowest
	levels        [32]float64 // of the codeword's bits, unsigned
	synced        bool
	invert        uint32
	bit, word     int  // places in the codeword and the batch
	doubt         bool // the last codeword was beyond repair
}

func (p *pager) next(x float64, out *lines) {
	pull := 0.15
	if p.synced {
		pull = 0.06
	}
	level, ok := p.clock.next(p.smoother.next(x)-p.middle, pull)
	if !ok {
		return
	}
	// A tuning error moves the middle, and a sound card makes it droop. The
	// preamble's mean tells it, but a message can hold long runs of one bit.
	p.swing += (math.Abs(level) - p.swing) / 32
	if p.synced {
		p.middle += (level - math.Copysign(p.swing, level)) / 12
	} else {
		p.middle += level / 32
	}
	if p.recent <<= 1; level < 0 { // the lower frequency is a 1
		p.recent |= 1
	}
	if !p.synced {
		p.hunt()
		return
	}
	p.levels[31-p.bit] = math.Abs(level)
	if p.bit = (p.bit + 1) % 32; p.bit == 0 {
		p.take(uint32(p.recent)^p.invert, out)
	}
}

// hunt looks for the sync word in both polarities. Noise comes within two bits
// of it every half hour, so a preamble or a codeword must come before it.
func (p *pager) hunt() {
	for _, invert := range [...]uint32{0, math.MaxUint32} {
		wrong := bits.OnesCount32(uint32(p.recent) ^ invert ^ syncWord)
		if wrong > 3 {
			continue
		}
		before := uint32(p.recent>>32) ^ invert
		off := bits.OnesCount32(before ^ preamble)
		if wrong == 0 || min(off, 32-off) <= 4 || syndrome(before) == 0 {
			p.synced, p.invert, p.bit, p.word, p.doubt = true, invert, 0, 0, false
		}
	}
}

func (p *pager) take(received uint32, out *lines) {
	if p.word == batchWords {
		if p.word, p.synced = 0, bits.OnesCount32(received^syncWord) <= 5; !p.synced {
			p.page.end(out, false)
		}
		return
	}
	wrong, ok := codewordErrors()[syndrome(received)]
	word := received ^ wrong
	ok = ok && (wrong == 0 || word == idleWord || p.believable(wrong))
	// Silence reads as all zeros or all ones, which are codewords too.
	silent := word == 0 || word == math.MaxUint32 && p.doubt
	switch {
	case !ok || silent:
		p.page.end(out, !ok)
	case word == idleWord:
		p.page.end(out, false)
	case word>>31 == 1:
		p.page.add(word>>11&0xFFFFF, out)
	default:
		p.page.end(out, false)
		p.page.begin(word>>13<<3|uint32(p.word/2), word>>11&3)
	}
	p.doubt = !ok || silent
	p.word++
}

// believable reports whether the wrong bits are a signal's. One word of noise
// in four is within two bits of a codeword; but its levels are not two steady
// ones, nor are the bits to be flipped its weak ones.
func (p *pager) believable(wrong uint32) bool {
	var sum, squares, flipped float64
	for i, level := range p.levels {
		sum, squares = sum+level, squares+level*level
		flipped += level * float64(wrong>>i&1)
	}
	steadiness := sum * sum / (32 * squares) // 2/π for Gaussian noise, and 1 for none
	return steadiness > 0.88 || !p.doubt && steadiness > 0.72 && flipped < 0.8*sum/32
}

func (p *pager) finish(out *lines) { p.page.end(out, false) }
