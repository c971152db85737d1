package report

// Curves is precision, recall and F1 against the threshold, for a label that the reader picks.
type Curves struct {
	Title, Caption string
	// Thresholds ascend.
	Thresholds []float64
	// InUse marks the thresholds that the system uses, each at its X. They are among Thresholds.
	InUse []Point
	// Curves are offered in this order.
	Curves []Curve
}

// Curve holds the counts for one label, or for all.
type Curve struct {
	Name string `json:"name"`
	Gold int    `json:"gold"`
	// Predicted and Right count the system's own predictions, at the thresholds in use.
	Predicted int `json:"predicted"`
	Right     int `json:"right"`
	// Steps ascend by threshold. A threshold without predictions has none.
	Steps []CurveStep `json:"steps,omitempty"`
}

// CurveStep counts the predictions that reach one threshold, and not the next.
type CurveStep struct {
	Threshold int `json:"threshold"` // its position in Thresholds
	Predicted int `json:"predicted"`
	Right     int `json:"right"`
}

// layout draws the axes and three flat lines, to which page/curves.js gives their shape.
func (c Curves) layout() (string, any, error) {
	most := max(1, c.Thresholds[len(c.Thresholds)-1])
	plot := Plot{X: Axis{Label: "threshold", Max: most}, Y: Axis{Max: 1}, Rules: c.InUse}
	for _, name := range []string{"precision", "recall", "F1"} {
		plot.Series = append(plot.Series, Series{Name: name, Points: make([]Point, dottedPoints+1)})
	}
	type frame struct {
		Left       float64   `json:"left"`
		Right      float64   `json:"right"`
		Top        float64   `json:"top"`
		Bottom     float64   `json:"bottom"`
		Most       float64   `json:"most"`
		Thresholds []float64 `json:"thresholds"`
	}
	d := plot.draw()
	f := frame{d.Left, d.Right, d.Top, d.Bottom, most, c.Thresholds}
	data, err := pack(c.Curves)
	return "curves", struct {
		Title, Caption string
		Drawing        *drawing
		Frame          frame
		Data           packed
	}{c.Title, c.Caption, d, f, data}, err
}
