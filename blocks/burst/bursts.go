package burst

import (
	"fmt"
	"slices"
	"time"

	"github.com/flowrun/flowrun/blocks/internal/backlog"
	"github.com/flowrun/flowrun/dsp/convert"
	"github.com/flowrun/flowrun/flow"
)

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	r.Register("bursts", `Finds OOK and FSK bursts, prints their times and bits, and cuts them out.

A burst is where the power stands above the noise, which the block measures, and follows as it steps up or down. Takes any complex type, or two channels as I and Q. The port text gives a line for each: start in seconds, kind (OOK, FSK or carrier), length, offset from the centre, level above the noise, the length of a symbol, and {count}hex of the symbols, in which 1 is on or the higher tone. The port cut gives the bursts' own items, with up to gap before and after each and an annotation label on it.

    {type: bursts, threshold: 8}`, func() flow.Block { return &Bursts{} })
}

// Bursts finds, describes and cuts out bursts.
type Bursts struct {
	In   flow.Input      `doc:"Any complex type, or a vector of I and Q."`
	Text flow.Out[uint8] `doc:"A line for each burst."`
	Cut  flow.Output     `doc:"The bursts' items, of the input's type."`

	Threshold float64       `param:"threshold,live" unit:"dB" default:"8" min:"3" max:"100" doc:"How far a burst stands above the noise."`
	Gap       time.Duration `param:"gap" default:"15ms" doc:"The silence that ends a burst."`
	Longest   time.Duration `param:"longest" default:"2s" doc:"A longer burst is given in parts, and one without symbols then counts as noise."`

	stream  flow.Stream
	toFloat convert.Func
	sizes   sizes

	finder    finder
	held      []byte // the input's items, from the index first
	first     uint64
	cutUpTo   uint64 // the input's index before which nothing more is cut
	text, cut backlog.Bytes
	floats    []complex64
}

// mostHeld bounds the items of a burst, and so the memory for its analysis.
const mostHeld = 1 << 26

// Setup turns the times into items.
func (b *Bursts) Setup(s *flow.Setup) error {
	in := s.In[0]
	switch elem := in.Type.Elem(); {
	case elem.IsComplex() && in.Type.Len() == 1, !elem.IsComplex() && in.Type.Len() == 2:
		b.toFloat, _ = convert.Parts(flow.CF32, elem)
	default:
		return &flow.Error{Message: fmt.Sprintf("bursts are found in IQ, but the input is %s", in.Type), Hint: "give it a complex stream, or state the source's format"}
	}
	switch {
	case in.Rate == 0:
		return &flow.Error{Message: "the input's rate is unknown", Hint: "state rate at the source"}
	case b.Gap <= 0 || b.Gap >= b.Longest:
		return &flow.Error{Param: "gap", Message: fmt.Sprintf("gap must be above 0 and below longest, which is %v", b.Longest), Hint: "try gap: 15ms and longest: 2s"}
	case b.Longest.Seconds()*in.Rate > mostHeld:
		return &flow.Error{Param: "longest", Message: fmt.Sprintf("%v is more than %d items", b.Longest, mostHeld), Hint: "shorten it, or lower the rate"}
	case len(b.held) > 0 && in.Type != b.stream.Type:
		return &flow.Error{Message: "the item type cannot change while bursts are held", Hint: "replace the block too"}
	}
	b.stream, b.sizes = in, newSizes(in.Rate, b.Gap, b.Longest, b.Threshold)
	s.Out[1] = flow.Stream{Type: in.Type, Rate: in.Rate, Frequency: in.Frequency}
	s.Variable, s.OwnLabels, s.Produce = true, true, 1024
	return nil
}

// Work looks for bursts, once those found before have been given.
func (b *Bursts) Work(env *flow.Env) error {
	if len(b.text)+len(b.cut) > 0 {
		b.In.Consume(0)
	} else {
		b.held = append(b.held, b.In.Bytes()...)
		b.In.Consume(b.In.Len())
		b.search(env, false)
	}
	b.give()
	return nil
}

// Flush gives a burst that the input ended in.
func (b *Bursts) Flush(env *flow.Env) error {
	b.search(env, true)
	b.give()
	return nil
}

func (b *Bursts) give() {
	b.text.Give(&b.Text.Output)
	b.cut.Give(&b.Cut)
}

func (b *Bursts) search(env *flow.Env, ended bool) {
	f, size, cell := &b.finder, uint64(b.stream.Type.Size()), b.sizes.cell
	end := b.first + uint64(len(b.held))/size
	if f.noise == 0 {
		if end == 0 || end < b.sizes.opening && !ended {
			return
		}
		f.noise = quietPower(b.items(0, min(end, b.sizes.opening)), cell)
	}
	for f.next+cell <= end || ended && f.open {
		if f.next+cell > end {
			b.examine(env, end, true)
			continue
		}
		for x := range slices.Chunk(b.items(f.next, f.next+min((end-f.next)/cell, 256)*cell), int(cell)) {
			complete := f.take(meanPower(x), b.sizes)
			if complete || f.open && f.next-f.checked >= b.sizes.window {
				b.examine(env, f.next, complete)
				break // it has reused the floats
			}
		}
	}

	keep := f.next
	if f.open {
		keep = f.start
	}
	if keep -= min(keep, b.sizes.gap+cell); keep > b.first && 2*(keep-b.first) > end-b.first {
		b.held, b.first = b.held[:copy(b.held, b.bytes(keep, end))], keep
	}
}

func (b *Bursts) bytes(from, to uint64) []byte {
	size := uint64(b.stream.Type.Size())
	return b.held[(from-b.first)*size : (to-b.first)*size]
}

// items converts held items, into memory that the next call reuses.
func (b *Bursts) items(from, to uint64) []complex64 {
	b.floats = slices.Grow(b.floats[:0], int(to-from))[:to-from]
	b.toFloat(flow.Cast[uint8](b.floats), b.bytes(from, to))
	for i, x := range b.floats {
		if !(power(x) < 1e30) { // a NaN would stay in the noise level for ever
			b.floats[i] = 0
		}
	}
	return b.floats
}

// examine decides whether the open burst is only a step up of the noise. If it
// is not, and it is complete, it reports it. Items are known up to end.
func (b *Bursts) examine(env *flow.Env, end uint64, complete bool) {
	f, s := &b.finder, b.sizes
	f.checked = end
	x := b.items(max(f.start, end-min(end, s.window)), end)
	floor := quietPower(x, s.cell)
	risen := floor > 2*f.noise && gaussian(x, floor, s.cell)
	if !risen && complete && f.stop+s.gap > end {
		// Whatever does not end is a new floor if it has bursts above it.
		x = b.items(f.start, end)
		floor = quietPower(x, s.cell)
		powers := cellPowers(x, s.cell)
		risen = floor > 2*f.noise && powers[max(len(powers)-fewestCells, 0)] > floor*s.ratio
	}
	switch {
	case risen:
		f.restart(floor)
	case complete:
		b.report(env, end)
	}
}

// report closes the burst that the finder has open. Items are known up to end.
func (b *Bursts) report(env *flow.Env, end uint64) {
	f, cell := &b.finder, b.sizes.cell
	f.open = false
	from := max(f.start-min(f.start, cell), b.cutUpTo, b.first)
	if f.loud < fewestCells {
		return
	}
	x := b.items(from, min(f.stop+cell, end))
	r := read(x, f.noise, b.sizes)
	if !r.keepBeat() && f.stop+b.sizes.gap > end { // it has not ended and says nothing, so it is the new floor
		f.noise = quietPower(x, cell)
	}
	start, rate := from+uint64(r.start), b.stream.Rate
	description := r.describe(rate)
	b.text = fmt.Appendf(b.text, "%.6f %s\n", float64(start)/rate, description)

	from = max(f.start-min(f.start, b.sizes.gap+cell), b.cutUpTo, b.first)
	at := len(b.cut)/b.stream.Type.Size() + int(start-from)
	if from > b.cutUpTo {
		b.Cut.Label(len(b.cut)/b.stream.Type.Size(), flow.LabelGap, from-b.cutUpTo)
	}
	b.Cut.Label(at, flow.LabelAnnotation, map[string]any{
		"label": r.kind, "comment": description, "sample_count": uint64(r.length), "seconds": float64(start) / rate, "rate": rate,
	})
	b.cut, b.cutUpTo = append(b.cut, b.bytes(from, end)...), end
	env.Count("bursts", 1)
}
