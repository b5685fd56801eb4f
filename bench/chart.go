package main

import (
	"errors"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawChart draws a bar for each ratio where more is better, under its device's name.
func drawChart(path string, rows []row) error {
	var lines bars
	device, most := "", 1.0
	for _, r := range rows {
		if r.Ratio == 0 || r.Target != nil && r.Target.AtMost {
			continue
		}
		if r.Device != device {
			device, lines = r.Device, append(lines, row{Device: r.Device})
		}
		if lines, most = append(lines, r), max(most, r.Ratio); r.Target != nil {
			most = max(most, r.Target.Bound)
		}
	}
	if len(lines) == 0 {
		return errors.New("no chosen row has a ratio to draw")
	}
	slices.Reverse(lines) // y runs upwards

	p := plot.New()
	var names []plot.Tick
	for y, r := range lines {
		if r.Name != "" {
			names = append(names, plot.Tick{Value: float64(y), Label: "  " + r.Name + " ÷ " + r.Beside + " "})
		}
	}
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width, p.Y.Padding = plot.ConstantTicks(names), 0, 0, 0
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1.12*most, -0.6, float64(len(lines))-0.4
	p.X.Label.Text = "flowrun's rate as a multiple of the other's (black mark: target; orange: missed)"
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = nil, color.Gray{Y: 225}
	p.Add(grid, lines)
	return p.Save(640, vg.Length(18*len(lines)+45), path)
}

// bars are a chart's lines from the bottom up. One with no name is a heading.
type bars []row

func (lines bars) Plot(c draw.Canvas, p *plot.Plot) {
	const half = 6 // of a bar's thickness
	toX, toY := p.Transforms(&c)
	style := p.Y.Tick.Label
	style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
	for i, r := range lines {
		left, right, y := toX(0), toX(r.Ratio), toY(float64(i))
		if r.Name == "" {
			c.FillText(style, vg.Point{X: left, Y: y}, r.Device)
			continue
		}
		fill := color.RGBA{R: 0x2b, G: 0x7b, B: 0xba, A: 0xff}
		if r.Verdict == missed {
			fill = color.RGBA{R: 0xe6, G: 0x8a, B: 0x2e, A: 0xff}
		}
		c.FillPolygon(fill, []vg.Point{{X: left, Y: y - half}, {X: right, Y: y - half}, {X: right, Y: y + half}, {X: left, Y: y + half}})
		if r.Target != nil {
			mark := toX(r.Target.Bound)
			c.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 1.5}, mark, y-half-1, mark, y+half+1)
			right = max(right, mark)
		}
		c.FillText(style, vg.Point{X: right + 4, Y: y}, digits(r.Ratio)+"×")
	}
}
