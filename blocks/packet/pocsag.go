package packet

import (
	"math"
	"math/bits"

	"github.com/flowrun/flowrun/flow"
)

const pocsagDoc = `Decodes POCSAG pages, a line for each.

Takes demodulated audio as f32, of either polarity, with 4 or more items a bit. The sender's clock may be 4% off. Gives text as u8, such as "POCSAG1200: Address:  273040  Function: 3  Alpha:   hello". Two wrong bits in a codeword are mended; a page that ends at a worse one is marked <damaged>. Characters that do not print are written like <0x0a>, and padding is left out.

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
		d := &pager{
			smoother: newSmoother(0.8*rate/baud, 0.3*rate/baud), clock: clock{step: baud / rate},
			page: page{baud: baud, style: p.Text},
		}
		for _, b := range pagerBaselines {
			d.readers = append(d.readers, reader{baseline: b})
		}
		return d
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

// pagerBaselines cover AC coupling of the first or second order, from none to
// so much that only the edges of the bits are left.
var pagerBaselines = []baseline{
	{gain: 0.08}, {gain: 0.35}, {gain: 0.9},
	{droop: 0.15, gain: 0.1}, {droop: 0.35}, {droop: 0.6}, {droop: 0.9},
	{droop: 0.35, gain: 0.35}, {droop: 0.7, gain: 0.35},
}

// pager finds batches of codewords at one baud rate. It reads the bits against
// several baselines, and believes the one that fits best.
type pager struct {
	smoother
	clock
	page    page
	readers []reader
	best    int

	mean      float64 // of the preamble, which is the tuning error
	grace     int     // bits for which a preamble still holds the clock
	synced    bool
	invert    uint32
	bit, word int  // places in the codeword and the batch
	doubt     bool // the last codeword was beyond repair
	zeros     bool // it was all zeros
	mended    bool // it was a mended address
}

// reader turns levels into bits.
type reader struct {
	baseline
	recent uint64      // bits, the newest lowest
	levels [32]float64 // of the codeword's bits, unsigned
}

func (p *pager) next(x float64, out *lines) {
	x = p.smoother.next(x) - p.mean
	middle := p.readers[p.best].middle
	sample, ok := p.clock.next(x - middle)
	if !ok {
		return
	}
	sample += middle
	least := math.Inf(1)
	for i := range p.readers {
		r := &p.readers[i]
		level := sample - r.middle
		r.learn(level)
		r.levels[31-p.bit] = math.Abs(level)
		r.recent <<= 1
		if level < 0 { // the lower frequency is a 1
			r.recent |= 1
		}
		misfit := r.misfit
		if i == 0 {
			misfit *= 0.8 // in noise alone it is the best, but others come close by chance
		}
		if misfit < least {
			p.best, least = i, misfit
		}
	}
	wrong := bits.OnesCount32(uint32(p.readers[0].recent) ^ preamble)
	p.grace--
	if min(wrong, 32-wrong) <= 2 {
		p.grace = 48 // enough for the sync word
	}
	p.locked = p.synced || p.grace > 0
	if !p.synced {
		p.mean += sample / 64
		p.hunt()
		return
	}
	p.bit = (p.bit + 1) % 32
	if p.bit == 0 {
		p.take(&p.readers[p.best], out)
	}
}

// hunt looks for the sync word in both polarities. Noise comes within two bits
// of it every half hour, so a preamble or a codeword must come before it.
func (p *pager) hunt() {
	for i := range p.readers {
		r := &p.readers[i]
		wrong, invert := bits.OnesCount32(uint32(r.recent)^syncWord), uint32(0)
		if wrong > 16 {
			wrong, invert = 32-wrong, math.MaxUint32
		}
		if wrong > 3 || p.synced {
			continue
		}
		before := uint32(r.recent>>32) ^ invert
		off := bits.OnesCount32(before ^ preamble)
		if wrong == 0 && i == p.best || min(off, 32-off) <= 4 || wrong <= 1 && syndrome(before) == 0 {
			p.synced, p.invert = true, invert
			p.word, p.doubt, p.zeros = 0, false, false
		}
	}
}

func (p *pager) take(r *reader, out *lines) {
	received := uint32(r.recent) ^ p.invert
	if p.word == batchWords {
		p.word, p.synced = 0, bits.OnesCount32(received^syncWord) <= 5
		if !p.synced {
			p.finish(out)
		}
		return
	}
	wrong, ok := codewordErrors()[syndrome(received)]
	word := received ^ wrong
	ok = ok && (wrong == 0 && !p.doubt || word == idleWord || r.believable(wrong, p.doubt))
	// Idle words are so common that one with many errors is likelier than its neighbour.
	if wrong != 0 && word != idleWord && bits.OnesCount32(received^idleWord) <= 6 {
		ok = false
	}
	// Silence reads as all zeros or all ones, which are codewords too. Zeros are
	// an address below 8 only if they stand between two other codewords.
	silent := (word == 0 || word == math.MaxUint32) && (p.doubt || p.zeros)
	switch {
	case p.zeros && silent, (p.zeros || p.mended) && !ok:
		p.page.open = false // nothing bears the address out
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
	p.zeros = word == 0 && !p.doubt
	p.mended = ok && wrong != 0 && word>>31 == 0
	p.word++
}

// believable reports whether the wrong bits are a signal's. One word of noise
// in four is within two bits of a codeword; but its levels are not two steady
// ones, nor are the bits to be flipped its weak ones.
func (r *reader) believable(wrong uint32, doubt bool) bool {
	var sum, squares, flipped float64
	for i, level := range r.levels {
		sum, squares = sum+level, squares+level*level
		flipped += level * float64(wrong>>i&1)
	}
	steadiness := sum * sum / (32 * squares) // 2/π for Gaussian noise, and 1 for none
	return steadiness > 0.88 || (!doubt || wrong == 0) && steadiness > 0.72 && flipped < 0.8*sum/32
}

func (p *pager) finish(out *lines) {
	if !p.zeros {
		p.page.end(out, false)
	}
	p.page.open = false
}
