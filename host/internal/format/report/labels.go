package report

import (
	"math"
	"slices"

	"github.com/jedib0t/go-pretty/v6/text"
)

// The geometry of labels, in the units of the SVG.
const (
	labelHeight, letterWidth = 13, 6.8 // A letter's width errs on the wide side.
	dotRadius                = 4
	// A label is tried in labelDirections directions, on each of labelRings rings around its dot.
	labelDirections, labelRings = 12, 10
	firstRing, ringGap          = 11, 9
	// A position costs the area that it covers, and these for each ring and for each dot that is nearer than its own.
	ringCost, nearerDotCost = 0.1, 0.5
)

// label is a text that is centred on X and Y. A leader line joins its edge, at From, to its dot, at To.
type label struct {
	X, Y     float64
	Text     string
	From, To Point
}

type box struct{ left, top, right, bottom float64 }

func boxAround(x, y, halfWidth, halfHeight float64) box {
	return box{x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight}
}

// overlap returns the area that two boxes share.
func (b box) overlap(o box) float64 {
	return max(0, min(b.right, o.right)-max(b.left, o.left)) * max(0, min(b.bottom, o.bottom)-max(b.top, o.top))
}

func (b box) distance(p Point) float64 {
	return math.Hypot(max(0, b.left-p.X, p.X-b.right), max(0, b.top-p.Y, p.Y-b.bottom))
}

// placeLabels does greedy point-feature label placement. Each label takes the position
// of least cost, where it best avoids the dots, the earlier labels and their leader lines.
func placeLabels(dots []Point, frame box) (labels []label) {
	var taken []box
	for _, dot := range dots {
		taken = append(taken, boxAround(dot.X, dot.Y, dotRadius, dotRadius))
	}
	for _, dot := range dots {
		if dot.Label == "" {
			continue
		}
		halfWidth := letterWidth * float64(text.StringWidthWithoutEscSequences(dot.Label)) / 2
		best, least := label{}, math.Inf(1)
		for i := 0; i < labelRings*labelDirections && least > ringCost*float64(i/labelDirections); i++ {
			ring := i / labelDirections
			l := labelAt(dot, halfWidth, ring, i%labelDirections)
			area := boxAround(l.X, l.Y, halfWidth, labelHeight/2.0)
			cost := ringCost*float64(ring) + area.overlap(area) - area.overlap(frame)
			for _, other := range taken {
				cost += area.overlap(other)
			}
			for _, other := range dots {
				if area.distance(other) < area.distance(dot) {
					cost += nearerDotCost
				}
			}
			if cost < least {
				best, least = l, cost
			}
		}
		labels = append(labels, best)
		taken = slices.Concat(taken, best.leaderBoxes(), []box{boxAround(best.X, best.Y, halfWidth+2, labelHeight/2.0)})
	}
	return labels
}

func labelAt(dot Point, halfWidth float64, ring, direction int) label {
	// The first direction is up and to the right.
	sin, cos := math.Sincos(2 * math.Pi * float64(direction-1) / labelDirections)
	radius := float64(firstRing + ringGap*ring)
	from := Point{X: math.Round(dot.X + radius*cos), Y: math.Round(dot.Y + radius*sin)}
	l := label{X: from.X, Y: from.Y, Text: dot.Label, From: from, To: dot}
	if math.Abs(cos) > 0.1 {
		l.X = math.Round(l.X + math.Copysign(halfWidth, cos))
	} else {
		l.Y = math.Round(l.Y + math.Copysign(labelHeight/2.0, sin))
	}
	return l
}

// leaderBoxes returns small boxes along the label's leader line.
func (l label) leaderBoxes() (boxes []box) {
	steps := math.Ceil(math.Hypot(l.From.X-l.To.X, l.From.Y-l.To.Y) / dotRadius)
	for i := 1.0; i < steps; i++ {
		boxes = append(boxes, boxAround(l.To.X+(l.From.X-l.To.X)*i/steps, l.To.Y+(l.From.Y-l.To.Y)*i/steps, 1, 1))
	}
	return boxes
}
