package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"time"

	"github.com/flowrun/flowrun/dsp/fec/rs"
	"github.com/flowrun/flowrun/flow"
)

// codeBenchmarks run the decoders of error-correcting codes. Their rates count data bits.
func codeBenchmarks() []benchmark {
	return []benchmark{
		{name: "viterbi", on: onHost, run: (*bench).viterbiOnOneCore},
		viterbiOnGPU("viterbi", []int{0o171, 0o133}, atLeast(30)), viterbiOnGPU("viterbi/k9", []int{0o753, 0o561}, nil),
		{name: "ldpc", on: onHost | onGPU, run: (*bench).ldpc},
		reedSolomon("reed-solomon/clean", 0), reedSolomon("reed-solomon/16-errors", 16),
	}
}

var libfec struct {
	newViterbi func(bits int32) uintptr
	start      func(decoder uintptr, state int32) int32
	update     func(decoder uintptr, symbols *byte, steps int32) int32
	chainBack  func(decoder uintptr, data *byte, bits, state uint32) int32
	decodeRS   func(word *byte, erasures uintptr, count, pad int32) int32
}

var loadLibfec = sync.OnceValue(func() error {
	return bind(map[string]any{
		"create_viterbi27": &libfec.newViterbi, "init_viterbi27": &libfec.start, "update_viterbi27_blk": &libfec.update,
		"chainback_viterbi27": &libfec.chainBack, "decode_rs_ccsds": &libfec.decodeRS,
	}, "libfec.so.0", "libfec.so", "libfec.dylib")
})

// decoding is a decoder, with soft bits that its source repeats.
type decoding struct {
	workload
	soft []byte
	rate float64 // of the code
}

func viterbi(params values) decoding {
	return decoding{workload{Item: flow.F32, stages: []stage{named("viterbi", params)}}, noise(flow.F32, 1<<18-5), 0.5}
}

// onOneCore gives the data bits for each second of processor time. That includes the runtime, and the source's copying.
func (b *bench) onOneCore(d decoding) side {
	return func(duration time.Duration) (float64, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		t := b.hostFed(d.workload)
		t.source = made(func() *hostSource { return &hostSource{item: d.Item, block: d.soft} })
		var busy float64
		var errClock error
		rate, err := t.run(duration/4, func() {
			began := time.Now()
			before, errBefore := cpuTime()
			time.Sleep(duration)
			after, errAfter := cpuTime()
			busy, errClock = (after-before).Seconds()/time.Since(began).Seconds(), errors.Join(errBefore, errAfter)
		})
		return rate * d.rate / busy, errors.Join(err, errClock)
	}
}

// alternateOnDevice gives the data bits a second with the data on the device, where they must be the host's, and then the others' figures.
func (b *bench) alternateOnDevice(d decoding, others ...side) (figures []float64, err error) {
	want, err := onHostOutput(d.workload, d.soft, len(d.soft)/flow.F32.Size())
	if err != nil {
		return nil, err
	}
	t := b.resident(d.workload)
	t.signal = &signal{flow.F32, d.soft}
	h, err := t.hold()
	if err != nil {
		return nil, err
	}
	want = want[:len(want)/8*4] // the first half, as the device's stream does not end
	got, err := h.output(excerpt{Bytes: want})
	if err == nil && !bytes.Equal(flow.Cast[byte](got), want) {
		err = errors.New("the device's bits differ from the host's")
	}
	if err == nil {
		figures, err = b.alternate(append([]side{side(h.measure).shortened(4)}, others...)...)
	}
	if _, errClose := h.close(); err != nil || errClose != nil {
		return nil, errors.Join(err, errClose)
	}
	figures[0] *= d.rate
	return figures, nil
}

func viterbiOnGPU(name string, polynomials []int, wanted *target) benchmark {
	return benchmark{name: name, on: onGPU, run: func(b *bench) error {
		m, err := b.alternateOnDevice(viterbi(values{"polynomials": polynomials}))
		if err == nil {
			note := fmt.Sprintf("K=%d, rate 1/2, from f32; the same bits as the host", bits.Len(uint(polynomials[0])))
			b.report(row{Unit: "Gb/s", Ours: m[0] / 1e9, Target: wanted, Note: note})
		}
		return err
	}}
}

// fecQuestion has GNU Radio time a decoder, or with Clean set, count the bits in which its results for two inputs differ.
type fecQuestion struct {
	Alist   string  `json:"alist"` // empty for Viterbi
	Soft    string  `json:"soft"`
	Clean   string  `json:"clean"`
	Seconds float64 `json:"seconds"`
}

func (p *peer) timingCode(q fecQuestion) side {
	return func(d time.Duration) (rate float64, _ error) {
		q.Seconds = d.Seconds()
		err := p.ask(q, &rate)
		return rate, err
	}
}

// viterbiOnOneCore gives the peers soft bits that are bytes already.
func (b *bench) viterbiOnOneCore() error {
	sides, names := []side{b.onOneCore(viterbi(nil))}, []string{""}
	radio, errRadio := b.startPeer("gnuradio", "codes.py")
	defer radio.close()
	if errRadio == nil {
		sides, names = append(sides, radio.timingCode(fecQuestion{})), append(names, radio.name)
	} else if !errors.Is(errRadio, errNoPeer) {
		return errRadio
	}
	if loadLibfec() == nil {
		const frame = 1 << 14
		decoder, symbols, data := libfec.newViterbi(frame), noise(flow.CU8, frame+6), make([]byte, frame/8)
		sides, names = append(sides, contest{items: frame}.byCPUTime(way{run: func() []float32 {
			libfec.start(decoder, 0)
			libfec.update(decoder, &symbols[0], frame+6)
			libfec.chainBack(decoder, &data[0], frame, 0)
			return nil
		}})), append(names, "libfec")
	}
	m, err := b.alternate(sides...)
	if err != nil {
		return err
	}
	r := row{Unit: "Mb/s", Ours: m[0] / 1e6, Beside: "the faster peer", Target: atLeast(2), Note: "K=7, rate 1/2, by processor time"}
	for i := 1; i < len(m); i++ {
		r.Theirs, r.Note = max(r.Theirs, m[i]/1e6), fmt.Sprintf("%s; %s gives %s", r.Note, names[i], digits(m[i]/1e6))
	}
	if len(m) == 1 {
		r = row{Unit: r.Unit, Ours: r.Ours, Verdict: noPeer, Note: errRadio.Error()}
	}
	b.report(r)
	return nil
}

// reedSolomon decodes CCSDS's codewords, each with so many wrong bytes.
func reedSolomon(name string, wrong int) benchmark {
	const words, n, k = 64, 255, 223
	prepare := func() (contest, error) {
		code, err := rs.New(rs.Spec{Data: k, Parity: n - k, Field: rs.CCSDSField, FirstRoot: 112, RootStep: 11, Dual: true})
		if err != nil {
			return contest{}, err
		}
		received, corrected := noise(flow.CU8, words*n/2), make([]int16, 1)
		for word := range words {
			code.Encode(received[word*n:], received[word*n:], 1)
			for i := range wrong {
				received[word*n+(word+i*37)%n] ^= byte(1 + word + i)
			}
		}
		ours, theirs, floats := make([]byte, words*k), make([]byte, words*k+n), make([]float32, k)
		lastOf := func(data []byte) []float32 { // to be compared
			for i := range floats {
				floats[i] = float32(data[(words-1)*k+i])
			}
			return floats
		}
		return contest{items: words * k, ours: way{run: func() []float32 {
			for word := range words {
				code.Decode(ours[word*k:], received[word*n:], corrected)
			}
			return lastOf(ours)
		}}, ways: []way{{"decode_rs_ccsds; a sample is a data byte", func() []float32 {
			for word := range words {
				copy(theirs[word*k:], received[word*n:][:n])
				libfec.decodeRS(&theirs[word*k], 0, 0, 0)
			}
			return lastOf(theirs)
		}}}}, loadLibfec()
	}
	return benchmark{name: name, on: onHost, run: func(b *bench) error { return b.besideLibrary("libfec", nil, prepare) }}
}
