package report

import (
	"fmt"
	"html/template"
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
	// Rules are vertical lines, each at its X and with its Label.
	Rules []Point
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

// drawing is a plot in the units of its SVG.
type drawing struct {
	Title, Caption, XLabel, YLabel string
	Wide                           bool
	Width, Height                  float64
	Left, Right, Top, Bottom       float64
	XTicks, YTicks                 []tick
	Legend                         []legendEntry
	Shapes                         []shape
	Labels                         []label
}

type tick struct {
	At   float64
	Text string
}

type legendEntry struct {
	Name   string
	Colour template.CSS
}

type shape struct {
	Kind   string // line, dot or rule
	Colour template.CSS
	Path   string
	Tip    string
}

// palette has colours that most people with a colour vision deficiency can tell apart.
var palette = []template.CSS{"#3b7dd8", "#ee8a2b", "#2ba283", "#c8559b", "#8569cf", "#c4a823", "#52b7d8", "#96694d"}

const grey template.CSS = "#a8b0bc"

// colour returns the i-th of n different colours. Past the palette, hues are evenly
// spaced, and neighbours differ in lightness too.
func colour(i, n int) template.CSS {
	if n <= len(palette) {
		return palette[i]
	}
	return template.CSS(fmt.Sprintf("oklch(%d%% 0.14 %.1f)", 56+18*(i%2), 255+360*float64(i)/float64(n)))
}

// dottedPoints is the most points of a line that are each marked.
const dottedPoints = 40

// Centre returns the middle of the plotted area, for the axes' labels.
func (d *drawing) Centre() Point { return Point{X: (d.Left + d.Right) / 2, Y: (d.Top + d.Bottom) / 2} }

// colourOf returns the colour of the series with the given name.
func (d *drawing) colourOf(name string) template.CSS {
	if i := slices.IndexFunc(d.Legend, func(e legendEntry) bool { return e.Name == name }); i >= 0 {
		return d.Legend[i].Colour
	}
	if len(d.Legend) > 0 {
		return grey
	}
	return palette[0]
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

func (p Plot) layout() (string, any, error) { return "plot", p.draw(), nil }

func (p Plot) draw() *drawing {
	d := &drawing{Title: p.Title, Caption: p.Caption, XLabel: p.X.Label, YLabel: p.Y.Label, Wide: p.Wide, Width: 520, Height: 300}
	if p.Wide {
		d.Width, d.Height = 800, 160
	}
	d.Left, d.Right, d.Top, d.Bottom = 58, d.Width-18, 14, d.Height-44
	var xs, ys []float64
	for _, series := range p.Series {
		if entry := (legendEntry{Name: series.Name}); series.Name != "" && !slices.Contains(d.Legend, entry) {
			d.Legend = append(d.Legend, entry)
		}
		for _, point := range series.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
	}
	for i := range d.Legend {
		d.Legend[i].Colour = colour(i, len(d.Legend))
	}
	var placeX, placeY func(float64) float64
	placeX, d.XTicks = p.X.scale(xs, d.Left, d.Right)
	placeY, d.YTicks = p.Y.scale(ys, d.Bottom, d.Top)
	var dots []Point
	for _, rule := range p.Rules {
		x := placeX(rule.X)
		d.Shapes = append(d.Shapes, shape{"rule", grey, fmt.Sprintf("M%g %gV%g", x, d.Bottom, d.Top), rule.Label})
		dots = append(dots, Point{x, d.Bottom - labelHeight, rule.Label})
	}
	for _, series := range p.Series {
		colour := d.colourOf(series.Name)
		var corners []string
		for _, point := range series.Points {
			x, y := placeX(point.X), placeY(point.Y)
			if !finite(x + y) {
				continue
			}
			corners = append(corners, fmt.Sprint(x, y))
			if series.Scatter || point.Label != "" || len(series.Points) <= dottedPoints && !p.Wide {
				tip := strings.TrimSpace(fmt.Sprintf("%s %s (%s, %s)", series.Name, point.Label, short(point.X), short(point.Y)))
				d.Shapes = append(d.Shapes, shape{"dot", colour, fmt.Sprintf("M%g %gh0", x, y), tip})
				dots = append(dots, Point{x, y, point.Label})
			}
		}
		if !series.Scatter && len(corners) > 1 {
			d.Shapes = append(d.Shapes, shape{"line", colour, "M" + strings.Join(corners, "L"), series.Name})
		}
	}
	d.Labels = placeLabels(dots, box{d.Left, 0, d.Width, d.Bottom})
	return d
}
