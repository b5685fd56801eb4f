package waterfall

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Scale says what the spectra are of.
type Scale struct {
	Title           string
	Rate, Frequency float64 // hertz; 0 is unknown
	Size            int     // items for each spectrum
	// Complex spectra run from −Rate/2, and the others from 0.
	Complex bool
}

// The picture, in points of 1/72 inch at 96 pixels an inch.
const (
	width, height = 1020, 750
	margin        = 12
	upperHeight   = 250
	keyWidth      = 75
)

// frequencies returns the axis' label, and where a bin's centre lies on it.
func (s Scale) frequencies() (label string, at func(bin float64) float64) {
	label, zero, spacing := "Frequency (cycles a sample)", 0.0, 1/float64(s.Size)
	if s.Rate > 0 {
		unit, name := 1.0, "Hz"
		for _, larger := range []string{"kHz", "MHz"} {
			if math.Abs(s.Frequency)+s.Rate/2 >= 2000*unit {
				unit, name = 1000*unit, larger
			}
		}
		label, zero, spacing = "Frequency ("+name+")", s.Frequency/unit, spacing*s.Rate/unit
	}
	if s.Complex {
		zero -= float64(s.Size/2) * spacing
	}
	return label, func(bin float64) float64 { return zero + bin*spacing }
}

// times returns the axis' label, and the length of a spectrum on it.
func (s Scale) times(frames int) (label string, step float64) {
	if s.Rate == 0 {
		return "Time (samples)", float64(s.Size)
	}
	if step = float64(s.Size) / s.Rate; step*float64(frames) < 2 {
		return "Time (ms)", 1000 * step
	}
	return "Time (s)", step
}

// WritePNG draws the mean and peak spectrum above the waterfall. The history
// must not be empty.
func (h *History) WritePNG(w io.Writer, s Scale) error {
	label, at := s.frequencies()
	left, right := at(-0.5), at(float64(len(h.sum)*h.perColumn())-0.5)
	upper, err := h.spectrumPlot(left, right)
	if err != nil {
		return err
	}
	if upper.Title.Text = s.Title; s.Rate > 0 {
		upper.Title.Text += fmt.Sprintf(":  %.9g samples a second, in bins of %.4g Hz", s.Rate, s.Rate/float64(s.Size))
	}
	colours := h.colours()
	lower, key := plot.New(), plot.New()
	timeLabel, step := s.times(h.frames)
	cells, err := h.image(colours)
	if err != nil {
		return err
	}
	lower.Add(raster{cells})
	lower.X.Label.Text, lower.Y.Label.Text, lower.Y.Scale = label, timeLabel, plot.InvertedScale{Normalizer: plot.LinearScale{}}
	lower.Y.Min, lower.Y.Max = 0, step*float64(len(h.rows)*h.perRow)
	key.Add(&plotter.ColorBar{ColorMap: colours, Vertical: true, Colors: 256})
	key.HideX()
	key.Y.Label.Text = powerLabel
	for _, p := range []*plot.Plot{upper, lower} {
		p.X.Min, p.X.Max, p.X.Padding, p.Y.Padding = left, right, 0, 0
		p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks(12), roundTicks(8)
	}
	key.Y.Tick.Marker = roundTicks(8)

	canvas := vgimg.New(width, height)
	page := draw.Crop(draw.New(canvas), margin, -margin, margin, -margin)
	split := page.Size().Y - upperHeight
	above, below := draw.Crop(page, 0, -keyWidth, split, 0), draw.Crop(page, 0, -keyWidth, 0, -upperHeight-margin)
	// The frequency axes must line up, however wide the labels beside them.
	offset := upper.DataCanvas(above).Min.X - lower.DataCanvas(below).Min.X
	above, below = draw.Crop(above, max(0, -offset), 0, 0, 0), draw.Crop(below, max(0, offset), 0, 0, 0)
	upper.Draw(above)
	lower.Draw(below)
	key.Draw(draw.Crop(page, page.Size().X-keyWidth+margin, 0, lower.DataCanvas(below).Min.Y-page.Min.Y, -upperHeight-margin))
	_, err = vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

const powerLabel = "Power (dBFS)"

func (h *History) spectrumPlot(left, right float64) (*plot.Plot, error) {
	p := plot.New()
	p.Y.Label.Text, p.Legend.Top = powerLabel, true
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 220}, color.Gray{Y: 220}
	p.Add(grid)
	for _, curve := range []struct {
		name   string
		powers []float64
		count  int
		colour color.Color
	}{{"peak", h.peak, 1, color.RGBA{230, 159, 0, 255}}, {"mean", h.sum, h.frames, color.RGBA{0, 90, 170, 255}}} {
		points := make(plotter.XYs, len(curve.powers))
		for c, power := range curve.powers {
			points[c] = plotter.XY{X: left + (right-left)*(float64(c)+0.5)/float64(len(points)), Y: decibels(power / float64(curve.count))}
		}
		line, err := plotter.NewLine(points)
		if err != nil {
			return nil, err
		}
		line.Color = curve.colour
		p.Add(line)
		p.Legend.Add(curve.name, line)
	}
	p.Y.Min, p.Y.Max = 10*math.Floor(p.Y.Min/10), 10*math.Ceil(p.Y.Max/10+0.3)
	return p, nil
}

// colours runs from just under the usual noise to the strongest cell.
func (h *History) colours() palette.ColorMap {
	const narrowest, widest = 20, 120 // decibels
	var levels []float64
	for row := range h.rows {
		for column := range h.sum {
			levels = append(levels, h.level(row, column))
		}
	}
	slices.Sort(levels)
	top := math.Ceil(levels[len(levels)-1])
	bottom := max(top-widest, math.Floor(levels[len(levels)/10]))
	colours := moreland.ExtendedBlackBody()
	colours.SetMin(bottom)
	colours.SetMax(max(top, bottom+narrowest))
	return colours
}

func (h *History) image(colours palette.ColorMap) (image.Image, error) {
	cells := image.NewRGBA(image.Rect(0, 0, len(h.sum), len(h.rows)))
	for row := range h.rows {
		for column := range h.sum {
			c, err := colours.At(max(h.level(row, column), colours.Min()))
			if err != nil {
				return nil, err
			}
			cells.Set(column, row, c)
		}
	}
	return cells, nil
}

// raster fills a plot with an image. plotter.Image cannot, on an inverted axis.
type raster struct{ image.Image }

func (r raster) Plot(c draw.Canvas, _ *plot.Plot) { c.DrawImage(c.Rectangle, r.Image) }

// roundTicks makes up to about so many ticks, with every digit that tells them
// apart: plot's own are too few for a narrow band at a high frequency.
type roundTicks int

func (n roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	rough := (high - low) / float64(n)
	decade := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * decade
	for _, factor := range []float64{5, 2, 1} {
		if factor*decade >= rough {
			step = factor * decade
		}
	}
	digits := max(0, int(math.Ceil(-math.Log10(step)-1e-9)))
	for i := range int(n) + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', digits, 64)})
		}
	}
	return ticks
}
