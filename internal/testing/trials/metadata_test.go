//go:build linux

package trials

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/scheduler"
)

// The recording that every graph is given, in its own items. It loses some
// items and is retuned, and later holds one smooth burst of a tone.
const (
	recordedRate   = 1e6
	recordedItems  = 60000
	gapAt, gapLost = 9001, 12345
	retuneAt       = 14003
	retunedTo      = 433.5e6
	burstMiddle    = 30000
	burstHalf      = 2000
)

var recordedAt = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// path is a random graph on the way from that recording. It knows only enough
// to keep the burst in the band: what the labels must say is measured.
type path struct {
	*drawing
	end          *output
	rate, offset float64 // the burst's distance from the centre
	skipped      float64 // seconds
	coarse       float64 // the sum of each stream's seconds an item: what rounding to items may add up to
}

// Whatever a graph does, the labels that come out give the burst's true time
// and frequency, and its annotation covers it.
func TestLabelsDescribeTheirSamples(t *testing.T) {
	r := newRig(t)
	for seed := *firstSeed; seed < *firstSeed+*count/2; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := &path{drawing: &drawing{Rand: rand.New(rand.NewPCG(seed, 1)), rig: r, t: t}, rate: recordedRate}
			p.offset = float64(p.IntN(600e3) - 300e3)
			frequency, restamped := retunedTo+p.offset, p.oneIn(2)
			p.record(restamped)
			for range 1 + p.IntN(6) {
				among(p.drawing, p.skip, p.delay, p.mix, p.decimate, p.interpolate, p.resample, p.smooth, p.rejoin,
					p.selectChannel, p.frame)()
			}
			sink := &flowtest.Sink[complex64]{}
			p.graph.Add("sink", sink)
			p.graph.Chain(p.end.name, "sink")
			options := r.options
			options.Chunk = among(p.drawing, 0, 0, 333, 4096)
			_, err := scheduler.Run(t.Context(), &p.graph, options)
			must(t, err)
			if p.check(sink, frequency, restamped); t.Failed() {
				t.Logf("chunk %d\n%s\n%v", options.Chunk, strings.Join(p.story, "\n"), sink.Labels)
			}
		})
	}
}

// record adds the source. With restamped, a new time follows the gap.
func (p *path) record(restamped bool) {
	items := make([]complex64, recordedItems)
	for n := -burstHalf; n <= burstHalf; n++ {
		level := math.Pow(math.Cos(math.Pi/2*float64(n)/burstHalf), 2)
		items[burstMiddle+n] = complex64(cmplx.Rect(level, 2*math.Pi*p.offset*float64(n)/recordedRate))
	}
	note := func(name string, from, to uint64) flow.Label {
		return flow.Label{Index: from, Key: flow.LabelAnnotation, Value: map[string]any{
			"core:label": name, "core:sample_count": float64(to - from), "rate": recordedRate,
		}}
	}
	labels := []flow.Label{
		{Key: flow.LabelTime, Value: recordedAt}, note("until the peak", 7, burstMiddle),
		{Index: gapAt, Key: flow.LabelGap, Value: uint64(gapLost)},
	}
	if restamped {
		labels = append(labels, flow.Label{Index: gapAt, Key: flow.LabelTime, Value: recordedAt.Add((gapAt + gapLost) * time.Microsecond)})
	}
	burst := note("burst", burstMiddle-burstHalf, burstMiddle+burstHalf)
	fields := burst.Value.(map[string]any)
	fields["core:freq_lower_edge"], fields["core:freq_upper_edge"] = retunedTo+p.offset-500, retunedTo+p.offset+500
	labels = append(labels, flow.Label{Index: retuneAt, Key: flow.LabelFrequency, Value: retunedTo}, burst)
	p.graph.Add("source", &flowtest.Source[complex64]{
		Items: items, Labels: labels, Rate: recordedRate, Frequency: 100e6, Seed: p.Uint64N(3),
	})
	p.end = &output{name: "source"}
}

// then adds a block that changes the rate by a ratio.
func (p *path) then(kind string, params values, ratio float64) {
	p.end, p.rate = &output{name: p.block(kind, "cpu", params, nil, p.end)}, p.rate*ratio
	p.coarse += 1 / p.rate
}

func (p *path) skip() {
	seconds := p.Float64() * (0.02 - p.skipped)
	p.skipped += seconds
	p.then("skip", values{"items": int(seconds * p.rate)}, 1)
}

func (p *path) delay() { p.then("delay", values{"items": p.IntN(100)}, 1) }

// tune moves the burst to within a share of the rate from the centre.
func (p *path) tune(share float64) {
	to := math.Round((2*p.Float64() - 1) * share * p.rate)
	p.then("mixer", values{"frequency": to - p.offset}, 1)
	p.offset = to
}

func (p *path) mix() { p.tune(0.3) }

// fit makes sure that the burst is well inside a band of this many times the rate.
func (p *path) fit(ratio float64) {
	if math.Abs(p.offset) > 0.2*ratio*p.rate {
		p.tune(0.2 * ratio)
	}
}

// slowest keeps the burst many items long.
const slowest = 40e3

func (p *path) decimate() {
	down := 1 + p.IntN(min(10, max(1, int(p.rate/slowest))))
	taps := values{"lowpass": 0.4 * p.rate / float64(down), "count": 20*down + p.IntN(2)}
	if band := p.rate / float64(down); p.oneIn(3) && down > 2 && math.Abs(p.offset) < p.rate/2-band {
		centre := band * math.Round(p.offset/band) // the decimation itself tunes
		if math.Abs(p.offset-centre) < 0.3*band {
			taps, p.offset = values{"complex_bandpass": []float64{centre - 0.45*band, centre + 0.45*band}}, p.offset-centre
			p.then("fir", values{"taps": taps, "decimate": down}, 1/float64(down))
			return
		}
	}
	p.fit(1 / float64(down))
	p.then("fir", values{"taps": taps, "decimate": down}, 1/float64(down))
}

func (p *path) interpolate() {
	if up := 2 + p.IntN(3); p.rate <= recordedRate {
		p.fit(1)
		p.then("fir", values{"taps": values{"lowpass": 0.4 * p.rate}, "interpolate": up}, float64(up))
	}
}

func (p *path) resample() {
	ratio := among(p.drawing, 0.048, 0.441, 2.0/3, 1.5, 0.3+p.Float64())
	if to := ratio * p.rate; to >= slowest && to <= 2*recordedRate {
		p.fit(min(1, ratio))
		p.then("resample", values{"ratio": ratio, "arbitrary": p.oneIn(3)}, ratio)
	}
}

func (p *path) smooth() {
	length := 2 + p.IntN(min(80, int(p.rate/10e3)))
	p.fit(1 / float64(length))
	p.then("moving_average", values{"length": length}, 1)
}

// rejoin adds a filtered branch to one that is delayed as much.
func (p *path) rejoin() {
	p.fit(1)
	lag := 5 + p.IntN(20)
	branches := []*output{
		{name: p.block("fir", "cpu", values{"taps": values{"lowpass": 0.4 * p.rate, "count": 2*lag + 1}}, nil, p.end)},
		{name: p.block("delay", "cpu", values{"items": lag}, nil, p.end)},
	}
	first := p.IntN(2)
	p.end = &output{name: p.block("add", "cpu", nil, []string{"a", "b"}, branches[first], branches[1-first])}
}

func (p *path) selectChannel() {
	channels := among(p.drawing, 4, 5, 8)
	spacing := p.rate / float64(channels)
	if spacing < slowest {
		return
	}
	channel := p.IntN(3) - 1
	within := math.Round((p.Float64() - 0.5) * 0.4 * spacing)
	p.then("mixer", values{"frequency": float64(channel)*spacing + within - p.offset}, 1)
	oversample := 1 + p.IntN(2-channels%2)
	p.then("channelizer", values{"channels": channels, "oversample": oversample}, float64(oversample)/float64(channels))
	p.then("select_channel", values{"channel": channel}, 1)
	p.offset = within
}

func (p *path) frame() {
	size := 2 + p.IntN(5)
	p.then("stream_to_vector", values{"size": size}, 1/float64(size))
	p.then("vector_to_stream", nil, float64(size))
}

// check finds the burst in the items, and asks the labels when and where that is.
func (p *path) check(sink *flowtest.Sink[complex64], frequency float64, restamped bool) {
	var energy, moment float64
	var turn complex128
	for n, x := range sink.Items[1:] {
		power := math.Pow(cmplx.Abs(complex128(x)), 2)
		energy, moment = energy+power, moment+power*float64(n+1)
		turn += complex128(x) * cmplx.Conj(complex128(sink.Items[n]))
	}
	peak, rate, centre := moment/energy, sink.Stream.Rate, sink.Stream.Frequency
	seconds, spans := math.NaN(), map[any][][2]float64{}
	stamped := uint64(0)
	for _, l := range sink.Labels {
		switch value := l.Value.(type) {
		case time.Time:
			seconds, stamped = value.Sub(recordedAt).Seconds()+(peak-float64(l.Index))/rate, l.Index
		case uint64:
			if l.Index > stamped {
				seconds += float64(value) / rate
			}
		case float64:
			centre = value
		case map[string]any:
			from, name := float64(l.Index), value["core:label"]
			spans[name] = append(spans[name], [2]float64{from, from + value["core:sample_count"].(float64)})
		}
	}
	tolerance := 50e-9 // a twentieth of a recorded item
	if !restamped {
		tolerance += p.coarse / 2 // a gap is whole items
	}
	if want := (burstMiddle + gapLost) / recordedRate; !(math.Abs(seconds-want) <= tolerance) {
		p.t.Errorf("the burst is said to peak at %.9f s, want %.9f s", seconds, want)
	}
	if got := centre + cmplx.Phase(turn)*rate/(2*math.Pi); math.Abs(got-frequency) > 20 {
		p.t.Errorf("the burst is said to be at %.0f Hz, want %.0f Hz", got, frequency)
	}
	// An annotation may grow to whole items, and never shrinks.
	beyond := func(items float64) bool { return items > -0.01 && items < p.coarse*rate+0.01 }
	half := burstHalf * rate / recordedRate
	if s := spans["burst"]; len(s) != 1 || !beyond(peak-half-s[0][0]) || !beyond(s[0][1]-peak-half) {
		p.t.Errorf("the burst is items %.2f to %.2f, and its annotation %v", peak-half, peak+half, s)
	}
	if s := spans["until the peak"]; len(s) != 1 || !beyond(s[0][1]-peak) {
		p.t.Errorf("the peak is item %.2f, and the annotation that ends there %v", peak, s)
	}
}
