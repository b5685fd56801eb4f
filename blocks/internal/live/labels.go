package live

import (
	"cmp"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// retune sets the radio, and labels the first item that is read afterwards.
// The runtime has just told the readers what was stated, which is wrong for
// the items still in the ring, and wherever the radio has rounded it.
func (r *Receiver) retune(stated Tuning) error {
	old := r.stated
	r.stated = stated
	if stated.Rate != old.Rate {
		r.believed.Rate = cmp.Or(stated.Rounded, stated.Rate)
	}
	if stated.Frequency != old.Frequency {
		r.believed.Frequency = stated.Frequency
	}
	r.take()
	defer r.give()
	actual := stated
	if tuner, ok := r.device.(Tuner); ok {
		var err error
		if actual.Rate, actual.Frequency, err = tuner.Tune(old, stated); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if actual.Rate != r.actual.Rate {
		r.label(0, flow.LabelRate, actual.Rate)
		r.timed = false
	}
	if actual.Frequency != r.actual.Frequency {
		r.label(0, flow.LabelFrequency, actual.Frequency)
	}
	r.actual = actual
	return nil
}

// putLabels labels the n items that out has produced, with mu held. A rate or
// frequency is labelled only where the readers believe another.
func (r *Receiver) putLabels(out *flow.Output, n int) {
	at, used := 0, 0
	for _, l := range r.labels {
		offset := int(l.Index - r.given)
		if offset >= n {
			break
		}
		if used++; offset > at {
			r.correct(out, at)
			at = offset
		}
		switch value, ok := l.Value.(float64); {
		case ok && l.Key == flow.LabelRate:
			r.delivered.Rate = value
		case ok && l.Key == flow.LabelFrequency:
			r.delivered.Frequency = value
		default:
			out.Label(offset, l.Key, l.Value)
		}
	}
	if n > 0 {
		r.correct(out, at)
	}
	r.labels, r.given = slices.Delete(r.labels, 0, used), r.given+uint64(n)
}

func (r *Receiver) correct(out *flow.Output, offset int) {
	if r.delivered.Rate != r.believed.Rate {
		out.Label(offset, flow.LabelRate, r.delivered.Rate)
	}
	if r.delivered.Frequency != r.believed.Frequency {
		out.Label(offset, flow.LabelFrequency, r.delivered.Frequency)
	}
	r.believed = r.delivered
}
