package frames

import (
	"fmt"
	"slices"

	"github.com/flowrun/flowrun/dsp/matrix"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/kernel"
)

// weighted is the ports and work of a block whose weights are a parameter, or else a second input.
type weighted struct {
	In      flow.Input
	Weights []flow.Input `made:"init"`
	Out     flow.Output

	operation interface {
		kernel.Stage
		Run(dst, src, weights []byte)
	}
}

// makePort makes the second input, which has the parameter's name, unless that is given.
func (b *weighted) makePort(param string, table [][]complex128, items int) error {
	switch {
	case len(table) > 0 && items > 0:
		return &flow.Error{Param: "items", Message: fmt.Sprintf("items is for a %s that comes from a stream", param), Hint: "leave one of them out"}
	case len(table) > 0:
		b.Weights = nil
	case items == 0:
		return &flow.Error{
			Param: param, Message: "it needs a " + param,
			Hint: fmt.Sprintf("give one, as in %s: [[1, 0], [0, 1]], or set items and connect the input %[1]q", param),
		}
	case len(b.Weights) == 0:
		b.Weights = []flow.Input{flow.NewInput(param, 0)}
	}
	return nil
}

// elementOf returns the type of the products, which are complex if the table or the input is.
func elementOf(table [][]complex128, in flow.Type) flow.Type {
	for _, row := range table {
		if slices.ContainsFunc(row, func(z complex128) bool { return imag(z) != 0 }) {
			return matrix.Complex(in)
		}
	}
	return matrix.Float(in)
}

// fromTable checks a parameter's rows against the input's frames.
func fromTable(param string, table [][]complex128, in, element flow.Type) (matrix.Weights, error) {
	for i, row := range table {
		if len(row) != in.Len() {
			return matrix.Weights{}, &flow.Error{
				Param: param, Message: fmt.Sprintf("row %d has %d values, but the input is %s", i, len(row), in),
				Hint: "give each row a value for each element of a frame",
			}
		}
	}
	return matrix.Weights{Element: element, Rows: len(table), Columns: in.Len(), Table: matrix.Table(table, element), Items: 1}, nil
}

// fromStream checks the second input's type, and declares steps that take so many of its frames.
func fromStream(s *flow.Setup, param string, items, inputFrames, frames int) (matrix.Weights, error) {
	in, given := s.In[0].Type, s.In[1].Type
	if given.Elem() != matrix.Float(in) && given.Elem() != matrix.Complex(in) {
		return matrix.Weights{}, &flow.TypeError{Input: 1, Want: matrix.Float(in).Vector(given.Len()), Got: given}
	}
	if frames*given.Len()%in.Len() != 0 {
		return matrix.Weights{}, &flow.Error{
			Message: fmt.Sprintf("its %s is %s, which is not whole rows for an input of %s", param, given, in),
			Hint:    "gather the rows into one frame with stream_to_vector",
		}
	}
	s.Consumes = []int{inputFrames, frames}
	return matrix.Weights{Element: given.Elem(), Rows: frames * given.Len() / in.Len(), Columns: in.Len(), Items: items}, nil
}

// Work runs the operation on the host.
func (b *weighted) Work(*flow.Env) error {
	var weights []byte
	if len(b.Weights) > 0 {
		weights = b.Weights[0].Bytes()
	}
	b.operation.Run(b.Out.Bytes(), b.In.Bytes(), weights)
	return nil
}

// WorkOn runs it on a piece of the streams.
func (b *weighted) WorkOn(p flow.Piece) uint64 {
	b.operation.Run(p.Out, p.In[0], p.In[len(p.In)-1])
	return 0
}

// OnDevice returns it.
func (b *weighted) OnDevice() kernel.Stage { return b.operation }

// MatrixMultiply multiplies each frame by a matrix.
type MatrixMultiply struct {
	weighted
	Matrix [][]complex128 `param:"matrix,live" doc:"A row for each element of the output, with a value for each of the input."`
	Items  int            `param:"items" min:"0" max:"67108864" doc:"With no matrix: the input matrix brings one as a frame, row by row, for each so many frames."`
}

// Init makes the input for a matrix that is a stream.
func (b *MatrixMultiply) Init() error { return b.makePort("matrix", b.Matrix, b.Items) }

// Setup settles the weights.
func (b *MatrixMultiply) Setup(s *flow.Setup) (err error) {
	var w matrix.Weights
	if b.Items > 0 {
		w, err = fromStream(s, "matrix", b.Items, b.Items, 1)
	} else {
		w, err = fromTable("matrix", b.Matrix, s.In[0].Type, elementOf(b.Matrix, s.In[0].Type))
	}
	if err != nil {
		return err
	}
	product, out := matrix.NewProduct(s.In[0].Type, w), &s.Out[0]
	out.Type, out.Spacing, out.Across = w.Element.Vector(w.Rows), 0, flow.Axis{Len: w.Rows}
	s.Consume, s.Produce, s.Cost, s.Parallel, s.Baseband = w.Items, w.Items, product.Cost(), true, true
	b.operation = product
	return nil
}

// MultiplyRows multiplies each frame by each row of a table, element by element.
type MultiplyRows struct {
	weighted
	Table     [][]complex128 `param:"table,live" doc:"Rows as long as a frame."`
	Rows      int            `param:"rows" default:"1" min:"1" max:"67108864" doc:"Frames in a map. Each map gives one for each row of the table."`
	Conjugate string         `param:"conjugate" default:"none" choices:"none|table|input" doc:"Which factor is conjugated first."`
	IFFT      bool           `param:"ifft" default:"false" doc:"Give the inverse transform of each product, as cf32, which is faster than an fft block after this one."`
	Items     int            `param:"items" min:"0" max:"67108864" doc:"With no table: the input table brings one, as a map or else a single frame, for each so many maps."`
}

// Init makes the input for a table that is a stream.
func (b *MultiplyRows) Init() error { return b.makePort("table", b.Table, b.Items) }

// Setup settles the weights.
func (b *MultiplyRows) Setup(s *flow.Setup) (err error) {
	in, out := s.In[0], &s.Out[0]
	var w matrix.Weights
	if b.Items > 0 {
		w, err = fromStream(s, "table", b.Items, b.Items*b.Rows, max(1, s.In[1].Along.Len))
	} else {
		element := elementOf(b.Table, in.Type)
		if b.IFFT { // a transform is in single precision, whatever its input
			element = flow.CF32
		}
		w, err = fromTable("table", b.Table, in.Type, element)
	}
	switch {
	case err != nil:
		return err
	case b.IFFT && w.Element != flow.CF32:
		return &flow.TypeError{Input: len(s.In) - 1, Want: flow.CF32.Vector(in.Type.Len()), Got: s.In[len(s.In)-1].Type}
	case b.Rows > 1:
		out.Along = rows(in, b.Rows)
	case w.Rows > 1 && b.Items > 0:
		out.Along = s.In[1].Gathered(w.Rows)
	case w.Rows > 1:
		out.Along = flow.Axis{Len: w.Rows}
	}
	products := &matrix.RowProducts{
		Weights: w, Input: in.Type.Elem(), Frames: b.Rows, Inverse: b.IFFT,
		ConjugateInput: b.Conjugate == "input", ConjugateWeights: b.Conjugate == "table",
	}
	products.Prepare()
	if out.Type = w.Element.Vector(w.Columns); b.IFFT {
		out.Spacing, out.Across = 0, elements(in).Transformed(false)
	}
	s.Consume, s.Produce = w.Items*b.Rows, w.Items*b.Rows*w.Rows
	s.Cost, s.Parallel, s.Baseband = products.Cost(), true, true
	b.operation = products
	return nil
}
