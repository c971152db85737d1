package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Plots are laid out here and drawn by page/plot.html. A plotting library would
// parse its fonts whenever the program starts, and could not set Arabic.

// Plot is lines or points on two numeric axes.
type Plot struct {
	Title, Caption string
	X, Y           Axis
	Series         []Series
	// Wide makes it low and as wide as the page, as for a curve along a text.
	Wide bool
}

// Axis describes one direction of a plot.
type Axis struct {
	Label string
	// Min and Max fix the range if they differ. Otherwise it follows the data.
	Min, Max float64
	// Log spaces values by their logarithm. They must then be above 0.
	Log bool
}

// Series is points of one colour.
type Series struct {
	// Name puts the series in the legend. Those of one name share a colour, and
	// those without a name are grey if others have one.
	Name   string
	Points []Point
	// Scatter leaves the points unjoined.
	Scatter bool
}

// Point is one value. Its Label, if any, is written beside it.
type Point struct {
	X, Y  float64
	Label string
}

// Bars is groups of bars that start at 0, with a bar in each group for each series.
type Bars struct {
	Title, Caption string
	// Y names the quantity.
	Y      string
	Groups []string
	Series []BarSeries
}

// BarSeries has a Bar for each group.
type BarSeries struct {
	Name string
	Bars []Bar
}

// Bar is a value. If Low and High differ, they are drawn as its interval.
type Bar struct{ Value, Low, High float64 }

// drawing is a plot in the units of its SVG.
type drawing struct {
	Title, Caption, XLabel, YLabel string
	Wide                           bool
	Width, Height                  float64
	Left, Right, Top, Bottom       float64
	XTicks, YTicks                 []tick
	Legend                         []string
	Shapes                         []shape
	Labels                         []label
}

type tick struct {
	At   float64
	Text string
}

type shape struct {
	Kind   string // line, dot, bar or whisker
	Colour int
	Path   string
	Tip    string
}

type label struct {
	X, Y         float64
	Text, Anchor string
}

// colours is the size of the palette in page/style.css, whose colour -1 is grey.
const colours = 8

// dottedPoints is the most points of a line that are each marked.
const dottedPoints = 40

func newDrawing(title, caption string, wide bool) *drawing {
	d := &drawing{Title: title, Caption: caption, Wide: wide, Width: 520, Height: 300}
	if wide {
		d.Width, d.Height = 1040, 190
	}
	d.Left, d.Right, d.Top, d.Bottom = 58, d.Width-18, 14, d.Height-44
	return d
}

// Centre returns the middle of the plotted area, for the axes' labels.
func (d *drawing) Centre() Point { return Point{X: (d.Left + d.Right) / 2, Y: (d.Top + d.Bottom) / 2} }

// Colour returns the colour of the i-th entry of the legend.
func (d *drawing) Colour(i int) int { return i % colours }

// colourOf enters a name in the legend.
func (d *drawing) colourOf(name string) int {
	if name != "" && !slices.Contains(d.Legend, name) {
		d.Legend = append(d.Legend, name)
	}
	return d.Colour(slices.Index(d.Legend, name))
}

func (d *drawing) add(kind string, colour int, tip, path string, coordinates ...any) {
	d.Shapes = append(d.Shapes, shape{kind, colour, fmt.Sprintf(path, coordinates...), tip})
}

// scale returns a function that maps values to the stretch from..to, and its ticks.
func (a Axis) scale(values []float64, from, to float64) (func(float64) float64, []tick) {
	warp, unwarp := func(x float64) float64 { return x }, func(x float64) float64 { return x }
	if a.Log {
		warp, unwarp = math.Log10, func(x float64) float64 { return math.Pow(10, x) }
	}
	fixed := a.Min != a.Max
	if fixed {
		values = []float64{a.Min, a.Max}
	}
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !finite(warp(x)) })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := warp(slices.Min(values)), warp(slices.Max(values))
	if least := max(math.Abs(low)/100, 1e-9); high-low < least/1000 {
		low, high = low-max(least, 0.01), high+max(least, 0.01)
	}
	step := roundStep((high - low) / 5)
	if a.Log {
		step = math.Ceil(step)
	}
	const slack = 1e-9
	if !fixed {
		low, high = math.Floor(low/step+slack)*step, math.Ceil(high/step-slack)*step
	}
	place := func(x float64) float64 { return math.Round(10*(from+(to-from)*(warp(x)-low)/(high-low))) / 10 }
	var ticks []tick
	for i := math.Ceil(low/step - slack); i <= high/step+slack; i++ {
		value := unwarp(i*step) + 0
		ticks = append(ticks, tick{place(value), fmt.Sprintf("%.7g", value)})
	}
	return place, ticks
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (p Plot) layout() (string, any, error) {
	d := newDrawing(p.Title, p.Caption, p.Wide)
	d.XLabel, d.YLabel = p.X.Label, p.Y.Label
	var xs, ys []float64
	for _, series := range p.Series {
		d.colourOf(series.Name)
		for _, point := range series.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
	}
	var placeX, placeY func(float64) float64
	placeX, d.XTicks = p.X.scale(xs, d.Left, d.Right)
	placeY, d.YTicks = p.Y.scale(ys, d.Bottom, d.Top)
	for _, series := range p.Series {
		colour := 0
		if len(d.Legend) > 0 {
			colour = d.colourOf(series.Name)
		}
		var corners []string
		for _, point := range series.Points {
			x, y := placeX(point.X), placeY(point.Y)
			if !finite(x + y) {
				continue
			}
			corners = append(corners, fmt.Sprint(x, y))
			if series.Scatter || len(series.Points) <= dottedPoints && !p.Wide {
				tip := strings.TrimSpace(fmt.Sprintf("%s %s (%s, %s)", series.Name, point.Label, short(point.X), short(point.Y)))
				d.add("dot", colour, tip, "M%g %gh0", x, y)
			}
			if point.Label != "" {
				d.write(point.Label, x, y)
			}
		}
		if !series.Scatter && len(corners) > 1 {
			d.add("line", colour, series.Name, "M%s", strings.Join(corners, "L"))
		}
	}
	return "plot", d, nil
}

// write puts a label beside a point, towards the middle, and below any that it would cover.
func (d *drawing) write(text string, x, y float64) {
	const lineHeight, reach = 12, 60
	l := label{x + 6, y - 6, text, "start"}
	if x > d.Right-2*reach {
		l.X, l.Anchor = x-6, "end"
	}
	for range 3 {
		if slices.ContainsFunc(d.Labels, func(o label) bool { return math.Abs(o.X-l.X) < reach && math.Abs(o.Y-l.Y) < lineHeight-1 }) {
			l.Y += lineHeight
		}
	}
	d.Labels = append(d.Labels, l)
}

func (b Bars) layout() (string, any, error) {
	d := newDrawing(b.Title, b.Caption, false)
	d.YLabel, d.Bottom = b.Y, d.Height-26
	values := []float64{0}
	for _, series := range b.Series {
		for _, bar := range series.Bars {
			values = append(values, bar.Value, bar.Low, bar.High)
		}
	}
	var place func(float64) float64
	place, d.YTicks = Axis{}.scale(values, d.Bottom, d.Top)
	slot := (d.Right - d.Left) / float64(len(b.Groups))
	width := min(44, 0.8*slot/float64(len(b.Series)))
	for g, group := range b.Groups {
		centre := d.Left + slot*(float64(g)+0.5)
		d.XTicks = append(d.XTicks, tick{math.Round(centre), group})
		for s, series := range b.Series {
			bar, x := series.Bars[g], centre+width*(float64(s)-float64(len(b.Series))/2)
			tip := fmt.Sprintf("%s, %s: %s", series.Name, group, Number(bar.Value))
			d.add("bar", d.colourOf(series.Name), tip, "M%.1f %gV%gh%.1fV%[2]gz", x+1, place(0), place(bar.Value), width-2)
			if bar.Low != bar.High {
				d.add("whisker", 0, tip, "M%.1f %gV%g", x+width/2, place(bar.Low), place(bar.High))
			}
		}
	}
	return "plot", d, nil
}
