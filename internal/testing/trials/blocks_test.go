//go:build linux

package trials

import (
	"github.com/flowrun/flowrun/blocks/opencl"
	"github.com/flowrun/flowrun/flow"
)

// Every item is a whole number below 2^24 in an f32, so all devices must agree
// exactly. The built-in blocks take that type too.

// modulus is a prime that brings sums back to small numbers.
const modulus = 1021

func register(r *flow.Registry, prefix string) {
	for name, build := range map[string]func() flow.Block{
		"stir":        func() flow.Block { return &stir{} },
		"kernel_stir": func() flow.Block { return &kernelStir{} },
		"sift":        func() flow.Block { return &sift{} },
		"hoard":       func() flow.Block { return &hoard{} },
		"scale":       func() flow.Block { return flow.Map(&scale{}) },
		"relay":       func() flow.Block { return &relay{} },
	} {
		r.Register(prefix+name, "A block for the trials.", build)
	}
}

// stir has any shape. Each output depends on the oldest item of its window,
// the first new one and the last, on every input.
type stir struct {
	In      []flow.In[float32]
	Out     flow.Out[float32]
	Inputs  int     `param:"inputs" default:"1"`
	Consume int     `param:"consume" default:"1"`
	Produce int     `param:"produce" default:"1"`
	History int     `param:"history,live"`
	Tail    string  `param:"tail" default:"drop"`
	Cost    float64 `param:"cost"`
}

func (b *stir) Init() error {
	if len(b.In) != b.Inputs {
		b.In = make([]flow.In[float32], b.Inputs)
	}
	return nil
}

func (b *stir) Setup(s *flow.Setup) error {
	s.Shape = flow.Shape{Consume: b.Consume, Produce: b.Produce, History: b.History, Pad: b.Tail == "pad", Cost: b.Cost}
	return nil
}

func (b *stir) Work(*flow.Env) error {
	out := b.Out.Items()
	for j := range out {
		sum := j % b.Produce
		for i := range b.In {
			w := b.In[i].Items()[j/b.Produce*b.Consume:]
			sum += (2*i + 1) * (3*int(w[0]) + 5*int(w[b.History]) + 7*int(w[b.History+b.Consume-1]))
		}
		out[j] = float32(sum % modulus)
	}
	return nil
}

// kernels has the twins of stir and sift, in one program to save builds.
const kernels = `
#define MIX(in) (3 * (uint)in[j / p * c] + 5 * (uint)in[j / p * c + h] + 7 * (uint)in[j / p * c + h + c - 1])

kernel void stir1(global const float *in0, global float *out, uint c, uint p, uint h) {
	uint j = get_global_id(0);
	out[j] = (j % p + MIX(in0)) % 1021;
}

kernel void stir2(global const float *in0, global const float *in1, global float *out, uint c, uint p, uint h) {
	uint j = get_global_id(0);
	out[j] = (j % p + MIX(in0) + 3 * MIX(in1)) % 1021;
}

kernel void sift(global const float *in, global float *out, global uint *found, uint every) {
	size_t i = get_global_id(0);
	out[i] = in[i];
	found[i] = (uint)in[i] % every == 0;
}`

// kernelStir is a kernel whose history is live.
type kernelStir struct {
	opencl.Kernel
	Past int `param:"past,live"`
}

func (b *kernelStir) Init() error {
	b.Code, b.Kernel.Kernel, b.History, b.Args = kernels, "stir1", b.Past, values{"c": 1, "p": 1, "h": b.Past}
	return b.Kernel.Init()
}

// sift keeps the multiples of Every. With Exact it places the labels itself,
// each on the next item that is kept.
type sift struct {
	In    flow.In[float32]
	Out   flow.Out[float32]
	Every int  `param:"every"`
	Exact bool `param:"exact"`
}

func (b *sift) Setup(s *flow.Setup) error {
	s.Variable, s.OwnLabels = true, b.Exact
	return nil
}

func (b *sift) Work(*flow.Env) error {
	in, labels, kept := b.In.Items()[:min(b.In.Len(), b.Out.Len())], b.In.Labels(), 0
	for i, x := range in {
		for ; b.Exact && len(labels) > 0 && labels[0].Index == b.In.Index()+uint64(i); labels = labels[1:] {
			b.Out.Label(kept, labels[0].Key, labels[0].Value)
		}
		if int(x)%b.Every == 0 {
			b.Out.Items()[kept], kept = x, kept+1
		}
	}
	b.In.Consume(len(in))
	b.Out.Produce(kept)
	return nil
}

// hoard passes every item on, but only in lots, and the remainder when it is flushed.
type hoard struct {
	In  flow.In[float32]
	Out flow.Out[float32]
	Lot int `param:"lot"`
	due int // items of the current lot that are still to be passed on
}

func (b *hoard) Setup(s *flow.Setup) error {
	s.Variable = true
	return nil
}

func (b *hoard) Work(*flow.Env) error {
	if b.due == 0 {
		b.due = b.In.Len() / b.Lot * b.Lot
	}
	b.due -= b.pass(min(b.due, b.In.Len()))
	return nil
}

func (b *hoard) Flush(*flow.Env) error {
	b.pass(b.In.Len())
	return nil
}

func (b *hoard) pass(n int) int {
	n = copy(b.Out.Items(), b.In.Items()[:n])
	b.In.Consume(n)
	b.Out.Produce(n)
	return n
}

// scale is multiply_const with the same formula, and so the same program. It
// can come from a plugin, or be spread over cores.
type scale struct {
	Value    float32 `param:"value,live"`
	Parallel bool    `param:"parallel"`
}

func (b *scale) Setup(s *flow.Setup) error {
	s.Cost, s.Parallel = 5, b.Parallel
	return nil
}

func (b *scale) Process(dst, src []float32) {
	for i, x := range src {
		dst[i] = x * b.Value
	}
}

func (b *scale) Formula() flow.Formula {
	return flow.Formula{Code: "y = x * k;", Args: values{"k": b.Value}}
}

// ripple is the expression of every opencl_map. It shows a wrong stream index.
const ripple = "x + k * (n % 7)"

// relay passes messages on.
type relay struct {
	In  flow.MessageIn
	Out flow.MessageOut
}

func (b *relay) Work(*flow.Env) error {
	for message, ok := b.In.Next(); ok; message, ok = b.In.Next() {
		b.Out.Send(message)
	}
	return nil
}
