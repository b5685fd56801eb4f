package frames

import "github.com/flowrun/flowrun/flow"

const integers = "A real integer keeps its value, in f32 or from 32 bits on in f64, and a complex one is scaled to cf32 as by convert."

// Register adds the family's block types to r.
func Register(r *flow.Registry) {
	add[Integrate](r, "integrate", `Gives the sum, mean or maximum of each group of items, element by element.

y = x.reshape(−1, items, rows·L).sum(axis=1), or mean or max; a NaN is the maximum. Memory is bounded however many items there are, and the relative RMS error is under 1e-6. A last, partial group is dropped with a warning.
Takes any type, as plain items or frames; max only real ones. Sums of real integers are exact, in i64 or u64, and their means are f32, or from 32 bits on f64. Complex integers are scaled to cf32 as by convert.

    {type: integrate, items: 100, how: mean}`)
	add[Transpose](r, "transpose", `Turns the columns of some frames into frames, as a radar's corner turn does.

Each rows frames of L elements give L frames of rows: y[j][i] = x[i][j]. The two axes change places. A last, partial matrix is dropped with a warning.
Takes any type.

    {type: transpose, rows: 128}`)
	add[FFTColumns](r, "fft_columns", `Transforms the columns of some frames, as a radar does for Doppler shift.

It gives what transpose and fft would, with less traffic to memory. So it also turns frames with a sample of each antenna into a spectrum for each. A last, partial matrix is dropped with a warning. The relative RMS error is under 1e-5.
Takes frames of any type, and gives frames of cf32.

    {type: fft_columns, rows: 128, window: hann, shift: true}`)
	add[Slice](r, "slice", `Keeps some consecutive elements of each frame.

y = x[:, start:start+length], with the axis cut to match.
Takes frames of any type.

    {type: slice, start: 100, length: 50}`)
	add[Overlap](r, "overlap", `Gathers items into frames that overlap.

Frame k ends with item (k + 1)·hop − 1, so the first begins size − hop items before the stream, in zeros. With a hop over the size, frame k begins with item k·hop. Items left over at the end are dropped with a warning.
Takes any type: f32 becomes f32[size].

    {type: overlap, size: 1024, hop: 256}`)
	add[StreamsToVector](r, "streams_to_vector", `Joins streams into frames, such as those of an array's antennas.

Frame k is item k of each input in turn, until the shortest ends.
Takes inputs of any one type: cf32 becomes cf32[ports], and frames are put end to end.

    {type: streams_to_vector, ports: 2}`)
	add[VectorToStreams](r, "vector_to_streams", `Parts frames into streams.

Item k of output i is element i of frame k, or where a frame has more elements than there are ports, its i-th equal part.
Takes frames of any type.

    {type: vector_to_streams, ports: 2}`)
	add[ArgMax](r, "argmax", `Gives the index of each frame's greatest element.

y = x.argmax(axis=1): the first NaN, or else the first of the greatest.
Takes frames of any real type, and gives u32.

    {type: argmax}`)
	add[MatrixMultiply](r, "matrix_multiply", `Multiplies each frame by a matrix, as a beamformer does.

y = x @ matrix.T, for M rows of L values. With items and no matrix, the input matrix brings a frame of M·L for each items frames, and a last, partial group is dropped with a warning. The relative RMS error is under 1e-5.
Takes frames of L of any type, and gives frames of M, which are complex if the input or the matrix is. `+integers+`

    {type: matrix_multiply, matrix: [[1, 1], [1, -1]]}`)
	add[MultiplyRows](r, "multiply_rows", `Multiplies each frame by each row of a table.

Each frame gives M: y[m] = x·table[m], element by element. With rows, each map gives M maps. The relative RMS error is under 1e-5.
Takes frames of any type, and gives frames that are complex if the input or the table is. `+integers+`

    {type: multiply_rows, table: [[1, 1], [1, -1]]}`)
	add[CorrelateRows](r, "correlate_rows", `Correlates each frame with each row of a table, as a search for codes or a radar's pulse compression does.

Each frame of L gives M: y[m][k] = Σ x[(k + j) mod L]·conj(table[m][j]), by FFT. With rows, each map gives M maps. With average, each so many frames or maps give the mean of |y|², which is a non-coherent search. The relative RMS error is under 1e-5.
Takes frames of any type, and gives frames of cf32, or with average of f32.

    {type: correlate_rows, table: [[1, 1, 1, -1], [1, 1, -1, 1]]}`)
	add[ShiftBank](r, "shift_bank", `Mixes each frame down by each of a range of frequencies, as a search for Doppler shift does.

Each frame gives a map, with a row for each multiple f of step from −span to span: y = x·e^(−2πi·f·t), where t is an element's time in the stream. So a signal at f is at 0 in that row, and its phase runs on from frame to frame. The relative RMS error is under 1e-6.
Takes frames of consecutive samples of any type, and gives frames of cf32.

    {type: shift_bank, span: 10k, step: 500}`)
	add[Covariance](r, "covariance", `Gives the covariance matrix of each group of frames, or a correlator's visibilities.

y[i·L + j] is the mean of x[i]·conj(x[j]) over items frames; no mean is subtracted. With rows or inputs, each items maps give a matrix for each channel. Memory is bounded however many items there are, and the relative RMS error is under 1e-5. A last, partial group is dropped with a warning.
Takes frames of any type. `+integers+`

    {type: covariance, items: 1000}`)
	add[CFAR](r, "cfar", `Detects targets in frames of power, at a constant false-alarm rate.

A cell is a detection if it exceeds the mean of its training cells by a factor. That follows from false_alarm, looks and the number of training cells, which is smaller at an edge, so the rate holds in every cell where the noise is Gaussian and independent. After a window or a matched filter, neighbours are alike: correlation then keeps the rate, of peaks too, within about a fifth. In a map they are a rectangle, less that of the guard cells. Each detection is a mapping: frame, map, row and element count from 0; x and y are the coordinates along a frame and across frames, in x_unit and y_unit; power and noise are the cell's and that mean, and snr their ratio in decibels. A last, partial map is dropped with a warning.
Takes frames of f32, which are powers and not decibels: near a negative cell, the detections are unspecified.

    {type: cfar, guard: 2, train: 16, false_alarm: 1e-6}`)
}

func add[B any](r *flow.Registry, name, doc string) {
	r.Register(name, doc, func() flow.Block { return new(B) })
}
