package report

import (
	"bytes"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/flowrun/flowrun/dsp/design"
	"github.com/flowrun/flowrun/internal/block/params"
)

// Picture plots the response and the taps, in a format such as "png" or "svg".
func (f *Filter) Picture(format string) ([]byte, error) {
	canvas, err := draw.NewFormattedCanvas(9*vg.Inch, 8*vg.Inch, format)
	if err != nil {
		return nil, err
	}
	plots := [][]*plot.Plot{{f.response(f.title(), f.low, design.Nyquist)}}
	// A narrow filter is a sliver of the whole band, so it gets a closer view.
	if pass := f.figures.Pass; len(pass) > 0 {
		low, high := pass[0].Low, pass[len(pass)-1].High
		if width := high - low; width < (design.Nyquist-f.low)/4 {
			plots = append(plots, []*plot.Plot{f.response("Around the pass band", max(f.low, low-width), min(design.Nyquist, high+width))})
		}
	}
	plots = append(plots, []*plot.Plot{f.taps()})
	const pad = 4 * vg.Millimeter
	tiles := draw.Tiles{Rows: len(plots), Cols: 1, PadY: pad, PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: pad}
	for i, row := range plot.Align(plots, tiles, draw.New(canvas)) {
		plots[i][0].Draw(row[0])
	}
	var picture bytes.Buffer
	_, err = canvas.WriteTo(&picture)
	return picture.Bytes(), err
}

func newPlot(title, x, y string) *plot.Plot {
	p, grid := plot.New(), plotter.NewGrid()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 220}, color.Gray{Y: 220}
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(ticks), plot.TickerFunc(ticks)
	p.Add(grid)
	return p
}

// ticks labels round numbers, written as in a topology.
func ticks(low, high float64) (list []plot.Tick) {
	const most = 10
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	for k := int(math.Ceil(low / step)); float64(k)*step <= high; k++ {
		list = append(list, plot.Tick{Value: float64(k) * step, Label: params.Format(float64(k) * step)})
	}
	return list
}

func (f *Filter) response(title string, low, high float64) *plot.Plot {
	scale, unit := f.rate, "Frequency (Hz)"
	if f.rate == 0 {
		scale, unit = 1, "Frequency (share of the rate)"
	}
	peak, depth := decibels(f.figures.Peak), 80.0
	if f.figures.Leak > 0 {
		depth = min(200, peak-decibels(f.figures.Leak)+40)
	}
	step := (design.Nyquist - f.low) / float64(len(f.gains)-1)
	first, last := int((low-f.low)/step), min(len(f.gains)-1, int((high-f.low)/step))
	var levels []float64
	for _, g := range f.gains[first : last+1] {
		levels = append(levels, max(peak-depth, decibels(g)))
	}
	p := newPlot(title, unit, "Gain (dB)")
	p.Add(curve(levels, scale*(f.low+step*float64(first)), scale*step, blue()))
	p.Y.Min, p.Y.Max = peak-depth, peak+5
	return p
}

func (f *Filter) taps() *plot.Plot {
	p, re := newPlot("Taps", "Index", "Value"), curve(f.re, 0, 1, blue())
	if p.Add(re); f.im != nil {
		im := curve(f.im, 0, 1, color.RGBA{R: 230, G: 110, A: 255})
		p.Add(im)
		p.Legend.Add("real", re)
		p.Legend.Add("imaginary", im)
		p.Legend.Top = true
	}
	p.Y.Min, p.Y.Max = min(p.Y.Min, 0), max(p.Y.Max, 0)
	return p
}

func blue() color.Color { return color.RGBA{G: 90, B: 190, A: 255} }

// curve draws values at even steps. Where there are more than a picture shows,
// it keeps the highest and lowest of each stretch, so that no lobe is lost.
func curve(values []float64, start, step float64, c color.Color) *plotter.Line {
	line := &plotter.Line{LineStyle: draw.LineStyle{Color: c, Width: vg.Points(1)}}
	for at, stretch := 0, 1+len(values)/2000; at < len(values); at += stretch {
		part := values[at:min(at+stretch, len(values))]
		i, j := slices.Index(part, slices.Min(part)), slices.Index(part, slices.Max(part))
		for _, k := range slices.Compact([]int{min(i, j), max(i, j)}) {
			line.XYs = append(line.XYs, plotter.XY{X: start + step*float64(at+k), Y: part[k]})
		}
	}
	return line
}
