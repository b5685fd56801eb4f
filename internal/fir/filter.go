package fir

// Filter is a [Spec] made ready to run. It never changes.
type Filter struct {
	spec  Spec
	taps  [2][][]float32
	first []int
}

// Scratch is the working memory of one caller.
type Scratch struct{}

// New prepares a filter.
func New(s Spec) *Filter {
	f := &Filter{spec: s}
	_, produce := s.Step()
	for p := range produce {
		re, first := s.Phase(s.Re, p)
		im := make([]float32, len(re))
		if s.Im != nil {
			im, _ = s.Phase(s.Im, p)
		}
		f.taps[0], f.taps[1], f.first = append(f.taps[0], re), append(f.taps[1], im), append(f.first, first)
	}
	return f
}

// Cost estimates the nanoseconds of a step.
func (f *Filter) Cost() float64 { return float64(len(f.spec.Re)) / 20 }

// Run fills dst with whole steps. src holds the history and then those steps.
func (f *Filter) Run(dst, src []float32, _ *Scratch) {
	consume, produce := f.spec.Step()
	in, out := f.spec.Widths()
	for k := range len(dst) / out {
		p := k % produce
		x := src[(k/produce*consume+f.first[p])*in:]
		var re, im float32
		for j, h := range f.taps[0][p] {
			g := f.taps[1][p][j]
			re, im = re+h*x[j*in], im+g*x[j*in]
			if in == 2 {
				re, im = re-g*x[2*j+1], im+h*x[2*j+1]
			}
		}
		if dst[k*out] = re; out == 2 {
			dst[2*k+1] = im
		}
	}
}
