package matrix

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flowrun/flowrun/dsp/fft"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/flow/flowtest"
	"github.com/flowrun/flowrun/internal/testing/oclgrind"
	"github.com/flowrun/flowrun/kernel"
)

// gpuTrials has a shape for each way in which a GPU's kernels work.
func gpuTrials() []trial {
	return []trial{
		transposing[complex64](70, 101),
		transposing[float32](3, 5),
		transposing[float32](131, 97),
		cutting[uint16](37, 5, 20, 23),
		reducing[float32, float32](Mean, 3, 9001, false),
		reducing[complex64, complex64](Sum, 21, 300, true),
		findingMax[float32](13),
		findingMax[int64](33_000),
		multiplying[complex64, complex64](64, 11, 0),
		multiplying[float32, float32](3, 1030, 2),
		covarying[[2]int8, complex64](Array{Inputs: 64, Channels: 3, ByInput: true}, 9, false),
		covarying[float32, float32](Array{Inputs: 70, Channels: 1}, 4, true),
		covarying[complex64, complex64](Array{Inputs: 13, Channels: 2}, 21, true),
		correlating(64, 2, 1),
		correlating(60, 2, 3),
		averaging(60, 2, 2, 3),
		averaging(6, 1, 2, 34),
		transformingColumns[complex64](16, 9),
		transformingColumns[[2]uint8](320, 2),
	}
}

// randomTrials returns n of each operation, of all the types in turn.
func randomTrials(seed uint64, n int) (all []trial) {
	r := rand.New(rand.NewPCG(seed, 0))
	pair := func(most, product int) (a, b int) {
		a = size(r, most)
		return a, size(r, product/a)
	}
	for i := range n {
		i += int(seed) * n
		rows, columns := pair(5000, 20_000)
		all = append(all, inTurn(i, transposing[uint8], transposing[int16], transposing[float32], transposing[complex64], transposing[complex128])(rows, columns))

		hop := size(r, 300)
		start, length := r.IntN(hop), size(r, 2*hop)
		all = append(all, inTurn(i, cutting[uint8], cutting[float32], cutting[complex128])(hop, start, length, length+r.IntN(2)*r.IntN(9)))

		width, items := pair(3000, 100_000)
		if r.IntN(3) == 0 {
			items = size(r, 9)
		}
		carries, op := r.IntN(2) == 0, Op(r.IntN(2))
		all = append(all, inTurn(i, reducing[float32, float32], reducing[complex64, complex64], reducing[[2]uint8, complex64],
			reducing[float64, float64], reducing[[2]int16, complex64])(op, width, items, carries))
		all = append(all, inTurn(i, exactly[int8, int64], exactly[uint32, uint64], greatest[float32], greatest[int16], exactly[int64, int64],
			greatest[float64], greatest[uint64], func(width, items int, carries bool) trial {
				return reducing[uint8, float32](Mean, width, items, carries)
			})(width, items, carries))

		all = append(all, inTurn(i, findingMax[float32], findingMax[uint8], findingMax[float32], findingMax[float64],
			findingMax[int32], findingMax[uint64], findingMax[uint32])(size(r, 70_000)))

		inputs, outputs := pair(3000, 6000)
		all = append(all, inTurn(i, multiplying[complex64, complex64], multiplying[float32, float32], multiplying[complex128, complex128],
			multiplying[int16, complex64], multiplying[int32, float64])(min(outputs, 200), inputs, r.IntN(2)*size(r, 100)))

		array := Array{Inputs: size(r, 140), ByInput: r.IntN(2) == 0}
		array.Channels = size(r, min(40, 300/array.Inputs))
		items = size(r, max(3, 300_000/(array.Channels*array.Inputs*array.Inputs)/20))
		all = append(all, inTurn(i, covarying[complex64, complex64], covarying[[2]uint8, complex64], covarying[float32, float32],
			covarying[complex128, complex128], covarying[uint16, float32])(array, items, carries))

		all = append(all, correlating(size(r, 200)<<r.IntN(2), size(r, 3), size(r, 3)), averaging(size(r, 300), size(r, 3), size(r, 3), size(r, 100)))
		all = append(all, inTurn(i, transformingColumns[complex64], transformingColumns[int8], transformingColumns[[2]int16],
			transformingColumns[complex128], transformingColumns[int32])(1+size(r, 100), size(r, 40)))
	}
	return all
}

func inTurn[F any](i int, choices ...F) F { return choices[i%len(choices)] }

// steps returns how many of a size make a stream that is worth cutting.
func steps(elements int) int {
	if oclgrind.Active() {
		return 2
	}
	return 3 + 3000/elements
}

func transposing[T flow.Element](rows, columns int) trial {
	x := flowtest.Noise[T](steps(rows*columns)*rows*columns, 1)
	want := make([]T, len(x))
	for i, v := range x {
		want[i-i%(rows*columns)+i%columns*rows+i/columns%rows] = v
	}
	op := Transpose{flow.TypeOf[T](), rows, columns}
	return newTrial(fmt.Sprint("transpose ", rows), func(r *rig, s *flow.Setup) {
		r.runs(s, op, op.Element.Vector(rows), rows, columns, op.Run)
	}, columns, want, 0, x)
}

func cutting[T flow.Element](hop, start, length, size int) trial {
	op := Cut{flow.TypeOf[T](), hop, start, length, size}
	x := flowtest.Noise[T](steps(hop)*hop, 2)
	var want []T
	for at, padded := 0, append(make([]T, op.History()), x...); at < len(x); at += hop {
		want = append(append(want, padded[at+start:][:length]...), make([]T, size-length)...)
	}
	return newTrial(fmt.Sprint("cut ", op), func(r *rig, s *flow.Setup) {
		r.runs(s, op, op.Element.Vector(size), hop, 1, op.Run)
		s.History = op.History()
	}, 1, want, 0, x)
}

// withSteps makes a group several steps if it is to be carried.
func withSteps(one trial, carries bool, groupBytes int) trial {
	run := one.run
	one.name += fmt.Sprint(" carries=", carries)
	one.run = func(t *testing.T, within *kernel.Limits) {
		defer func(usual int) { stepBytes = usual }(stepBytes)
		if carries {
			stepBytes = groupBytes / 3
		}
		run(t, within)
	}
	return one
}

// reducerTrial returns the trial of a reducer, whose stream ends inside a group.
func reducerTrial[I, O flow.Element](op Op, width, items int, carries bool, x []I, tolerance float64, of func(column []I) O) trial {
	var want []O
	for at := 0; at+width*items <= len(x); at += width * items {
		for c := range width {
			column := make([]I, items)
			for i := range column {
				column[i] = x[at+i*width+c]
			}
			want = append(want, of(column))
		}
	}
	return withSteps(newTrial(fmt.Sprint("reduce ", op, " ", items), func(r *rig, s *flow.Setup) {
		reducer := new(Reducer)
		reducer.Declare(s, op, items, 1)
		r.stage, r.work = reducer, func(env *flow.Env) error { return reducer.Work(env, &r.Out, &r.In[0]) }
	}, width, want, tolerance, x), carries, width*items*flow.TypeOf[I]().Size())
}

func groupsOf[T flow.Element](width, items int) []T {
	return flowtest.Noise[T](width*(steps(width*items)*items+items/2), 3)
}

func reducing[I, O flow.Element](op Op, width, items int, carries bool) trial {
	return reducerTrial(op, width, items, carries, groupsOf[I](width, items), 1e-6, func(column []I) O {
		var sum complex128
		for _, x := range column {
			sum += value(x)
		}
		if op == Mean {
			sum /= complex(float64(items), 0)
		}
		return floats[O]([]complex128{sum})[0]
	})
}

func exactly[I, O number](width, items int, carries bool) trial {
	return reducerTrial(Sum, width, items, carries, groupsOf[I](width, items), 0, func(column []I) (sum O) {
		for _, x := range column {
			sum += O(x)
		}
		return sum
	})
}

func greatest[T number](width, items int, carries bool) trial {
	x := groupsOf[T](width, items)
	for i := 0; i < len(x) && flow.TypeOf[T]().IsFloat(); i++ {
		if x[i] -= 2; i%(7*items+1) == 0 {
			x[i] = T(math.NaN())
		}
	}
	return reducerTrial(Max, width, items, carries, x, 0, slices.Max[[]T])
}

// findingMax has frames with ties, with zeros of both signs, with NaNs, and of only the least value.
func findingMax[T number](length int) trial {
	random, isFloat := rand.New(rand.NewPCG(4, 0)), flow.TypeOf[T]().IsFloat()
	x := flowtest.Noise[T]((2+steps(length))*length, 4)
	var want []uint32
	for frame := range slices.Chunk(x, length) {
		anywhere := func() *T { return &frame[random.IntN(length)] }
		switch kind := len(want) % 5; {
		case kind == 1:
			*anywhere(), *anywhere() = slices.Max(frame), slices.Max(frame)
		case kind == 2 && isFloat:
			*anywhere(), *anywhere(), *anywhere() = T(math.Inf(1)), T(math.NaN()), -T(math.NaN())
		case kind == 3 && isFloat:
			for i := range frame {
				frame[i] -= 2
			}
			*anywhere(), *anywhere() = 0, T(math.Copysign(0, -1))
		case kind == 4:
			least := slices.Min(frame)
			if isFloat {
				least = T(math.Inf(-1))
			}
			copy(frame, slices.Repeat([]T{least}, length))
		}
		at := slices.IndexFunc(frame, func(v T) bool { return math.IsNaN(float64(v)) })
		if at < 0 {
			at = slices.Index(frame, slices.Max(frame))
		}
		want = append(want, uint32(at))
	}
	op := ArgMax{flow.TypeOf[T]().Vector(length)}
	return newTrial("argmax", func(r *rig, s *flow.Setup) { r.runs(s, op, flow.U32, 1, 1, op.Run) }, length, want, 0, x)
}

// multiplying takes a matrix from a stream for each so many frames, if the types allow, and otherwise has one.
func multiplying[I, O flow.Element](outputs, inputs, items int) trial {
	w := Weights{Element: flow.TypeOf[O](), Rows: outputs, Columns: inputs, Items: items}
	streamed, frames := items > 0 && flow.TypeOf[I]() == w.Element, 3*items
	if !streamed {
		frames, items, w.Items = 64+steps(inputs*outputs), math.MaxInt, 1
	}
	x, matrices := flowtest.Noise[I](frames*inputs, 5), flowtest.Noise[O](3*outputs*inputs, 6)
	want, xs, ws := make([]complex128, frames*outputs), valuesOf(x), valuesOf(matrices)
	for i := range want {
		for k := range inputs {
			want[i] += xs[i/outputs*inputs+k] * ws[(i/outputs/items*outputs+i%outputs)*inputs+k]
		}
	}
	in := [][]I{x, flow.Cast[I](matrices)}
	if !streamed {
		in, w.Table = in[:1], flow.Cast[byte](matrices[:outputs*inputs])
	}
	return newTrial(fmt.Sprint("product ", outputs, " each ", w.Items), func(r *rig, s *flow.Setup) {
		op := NewProduct(s.In[0].Type, w)
		r.runs(s, op, w.Element.Vector(outputs), w.Items, w.Items, func(dst, src []byte) { op.Run(dst, src, r.In[len(in)-1].Bytes()) })
		s.Consumes = []int{w.Items, outputs}[:len(in)]
	}, inputs, floats[O](want), 2e-6, in...)
}

func covarying[I, O flow.Element](a Array, items int, carries bool) trial {
	snapshot, frame, inputApart, channelApart := a.Inputs*a.Channels, a.Inputs, 1, a.Inputs
	if a.ByInput {
		frame, inputApart, channelApart = a.Channels, a.Channels, 1
	}
	x := groupsOf[I](snapshot, items)
	xs, want := valuesOf(x), make([]complex128, len(x)/snapshot/items*snapshot*a.Inputs)
	for n := range want {
		i, j, channel, group := n/a.Inputs%a.Inputs, n%a.Inputs, n/a.Inputs/a.Inputs%a.Channels, n/a.Inputs/snapshot
		for t := range items {
			own := xs[(group*items+t)*snapshot+channel*channelApart:]
			want[n] += own[i*inputApart] * cmplx.Conj(own[j*inputApart]) * complex(1/float64(items), 0)
		}
	}
	return withSteps(newTrial(fmt.Sprint("covariance ", a, items), func(r *rig, s *flow.Setup) {
		c := new(Covariance)
		c.Declare(s, a, items)
		r.stage, r.work = c, func(env *flow.Env) error { return c.Work(env, &r.Out, &r.In[0]) }
	}, frame, floats[O](want), 2e-6, x), carries, snapshot*items*flow.TypeOf[I]().Size())
}

// correlations returns an input of some maps, a table, and their correlations.
func correlations(length, frames, codes, maps int) (x []complex64, table [][]complex128, want []complex128) {
	x, table = flowtest.Noise[complex64](maps*frames*length, 7), make([][]complex128, codes)
	for m := range table {
		table[m] = flowtest.Noise[complex128](max(1, length-m), uint64(m))
	}
	want = make([]complex128, len(x)*codes)
	for n := range want {
		frame := n / length
		own := x[(frame/frames/codes*frames+frame%frames)*length:]
		for j, z := range table[frame/frames%codes] {
			want[n] += complex128(own[(n+j)%length]) * cmplx.Conj(z)
		}
	}
	return x, table, want
}

func averaging(length, frames, codes, maps int) trial {
	x, table, all := correlations(length, frames, codes, 2*maps)
	each := codes * frames * length
	want := make([]complex128, 2*each)
	for n, z := range all {
		want[n/each/maps*each+n%each] += z * cmplx.Conj(z) / complex(float64(maps), 0)
	}
	return newTrial(fmt.Sprint("average ", maps, " of ", frames, " by ", codes), func(r *rig, s *flow.Setup) {
		op := NewCorrelation(s.In[0].Type, frames, table).MeanPower(maps)
		r.runs(s, op, flow.F32.Vector(length), maps*frames, frames*codes, op.Run)
	}, length, floats[float32](want), 2e-6, x)
}

func correlating(length, frames, codes int) trial {
	x, table, want := correlations(length, frames, codes, 3)
	return newTrial(fmt.Sprint("correlate ", frames, " by ", codes), func(r *rig, s *flow.Setup) {
		op := NewCorrelation(s.In[0].Type, frames, table)
		r.runs(s, op, s.In[0].Type, frames, frames*codes, op.Run)
	}, length, floats[complex64](want), 2e-6, x)
}

func transformingColumns[T flow.Element](rows, columns int) trial {
	x := flowtest.Noise[T](3*rows*columns, 8)
	want, xs := make([]complex128, len(x)), valuesOf(x)
	for n := range want {
		for j := range rows {
			want[n] += xs[n-n%(rows*columns)+j*columns+n/rows%columns] * cmplx.Rect(1, -2*math.Pi*float64(j*(n%rows))/float64(rows))
		}
	}
	return newTrial(fmt.Sprint("transform ", rows), func(r *rig, s *flow.Setup) {
		op := NewColumnTransform(s.In[0].Type, fft.Spec{Size: rows})
		r.runs(s, op, flow.CF32.Vector(rows), rows, columns, op.Run)
	}, columns, floats[complex64](want), 2e-6, x)
}
