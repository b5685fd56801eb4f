package message

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/flowrun/flowrun/flow"
)

// Probe measures a stream. It sends a float64, or for the last or mean of a
// complex stream a complex128.
type Probe struct {
	In  flow.Input      `doc:"f32, f64, cf32 or cf64."`
	Out flow.MessageOut `doc:"The measurements."`

	Measure string   `param:"measure" default:"last" choices:"last|mean|rms|peak|frequency" doc:"What is sent."`
	Items   int      `param:"items,required,live" min:"1" doc:"Items in each measurement."`
	Scale   *float64 `param:"scale,live" doc:"A factor for the result; 1 when absent."`

	stream   flow.Stream
	seen     int // items of this measurement
	sum      complex128
	previous complex128
}

// Setup checks the stream.
func (b *Probe) Setup(s *flow.Setup) error {
	b.stream = s.In[0]
	switch t := b.stream.Type; {
	case !t.IsFloat():
		return &flow.Error{Message: fmt.Sprintf("it takes floats, but is given %s", t), Hint: "put a convert block before it"}
	case b.Measure == "frequency" && (!t.IsComplex() || t.Len() > 1):
		return &flow.Error{Param: "measure", Message: fmt.Sprintf("a frequency is measured on plain complex items, not on %s", t), Hint: "give it cf32"}
	case b.Measure == "frequency" && b.stream.Rate == 0:
		return &flow.Error{Param: "measure", Message: "a frequency needs a sample rate", Hint: "give the source one, as in rate: 1M"}
	}
	s.Cost = 1.5 * float64(b.stream.Type.Len())
	return nil
}

// Work measures the items.
func (b *Probe) Work(*flow.Env) error {
	t := b.stream.Type
	for bytes := b.In.Bytes(); len(bytes) > 0; {
		n := min(len(bytes)/t.Size(), max(1, b.Items-b.seen))
		if run := bytes[:n*t.Size()]; t.Part() == flow.F32 {
			gather(b, flow.Cast[float32](run))
		} else {
			gather(b, flow.Cast[float64](run))
		}
		if b.seen, bytes = b.seen+n, bytes[n*t.Size():]; b.seen >= b.Items {
			b.Out.Send(b.result())
			b.seen, b.sum = 0, 0
		}
	}
	return nil
}

// gather adds elements, given as their parts, to the measurement.
func gather[F float32 | float64](b *Probe, parts []F) {
	width := 1
	if b.stream.Type.IsComplex() {
		width = 2
	}
	element := func(i int) complex128 {
		if width == 2 {
			return complex(float64(parts[i]), float64(parts[i+1]))
		}
		return complex(float64(parts[i]), 0)
	}
	sum, previous := b.sum, b.previous
	switch b.Measure {
	case "last":
		sum = element(len(parts) - width)
	case "mean":
		for i := 0; i < len(parts); i += width {
			sum += element(i)
		}
	case "rms":
		for _, x := range parts {
			sum += complex(float64(x)*float64(x), 0)
		}
	case "peak":
		for i := 0; i < len(parts); i += width {
			x := element(i)
			sum = complex(max(real(sum), real(x)*real(x)+imag(x)*imag(x)), 0)
		}
	case "frequency":
		for i := 0; i < len(parts); i += width {
			x := element(i)
			sum, previous = sum+x*cmplx.Conj(previous), x
		}
	}
	b.sum, b.previous = sum, previous
}

func (b *Probe) result() any {
	scale, elements := *cmp.Or(b.Scale, new(1.0)), float64(b.seen)*float64(b.stream.Type.Len())
	switch b.Measure {
	case "rms":
		return scale * math.Sqrt(real(b.sum)/elements)
	case "peak":
		return scale * math.Sqrt(real(b.sum))
	case "frequency":
		return scale * cmplx.Phase(b.sum) * b.stream.Rate / (2 * math.Pi)
	case "mean":
		scale /= elements
	}
	if b.stream.Type.IsComplex() {
		return complex(scale*real(b.sum), scale*imag(b.sum))
	}
	return scale * real(b.sum)
}
