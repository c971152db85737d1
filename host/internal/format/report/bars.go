package report

import "html/template"

// Bars is horizontal bars that start at 0. Each has its name beside it, and a colour of its own.
type Bars struct {
	Title, Caption string
	Bars           []Bar
}

// Bar is a value with its interval.
type Bar struct {
	Name             string
	Value, Low, High float64
}

func (b Bars) layout() (string, any, error) {
	// The places are percentages of the room for a bar.
	type placed struct {
		Name, Value         string
		Colour              template.CSS
		From, To, Low, High float64
	}
	values := []float64{0}
	for _, bar := range b.Bars {
		values = append(values, bar.Value, bar.Low, bar.High)
	}
	place, _ := Axis{}.scale(values, 0, 100)
	var bars []placed
	for i, bar := range b.Bars {
		bars = append(bars, placed{
			bar.Name, Number(bar.Value), colour(i, len(b.Bars)),
			place(min(0, bar.Value)), place(max(0, bar.Value)), place(bar.Low), place(bar.High),
		})
	}
	return "bars", struct {
		Title, Caption string
		Bars           []placed
	}{b.Title, b.Caption, bars}, nil
}
