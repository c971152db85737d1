package window

import (
	"slices"
	"strings"

	"github.com/postil/postil/sdk"
)

// keptShapes bounds the influences that a Extractor remembers: those of windows up
// to this size, and this many of any size.
const keptShapes = 1024

// Extractor lists the features of windows. It serves one goroutine.
type Extractor struct {
	// Names, if not nil, gets the name of each column that is met, by Feature.Key.
	Names map[uint64]string

	Influence sdk.Influence

	settings Windows
	uses     [groupCount]bool
	weights  map[sdk.Window][]float32

	doc    *Document
	out    *Features
	inside []weighted
	starts []int
}

// weighted is a word of a document with its influence.
type weighted struct {
	word   int
	weight float32
}

// NewExtractor returns a extractor for the settings.
func NewExtractor(settings Settings, influence sdk.Influence) *Extractor {
	c := &Extractor{settings: settings.Windows, Influence: influence, weights: map[sdk.Window][]float32{}}
	for group, name := range ColumnGroups {
		c.uses[group] = slices.Contains(settings.Columns.Groups, name)
	}
	return c
}

// Cut replaces out with the features of a window for each place.
func (c *Extractor) Extract(out *Features, doc *Document, places []Span) error {
	out.All, out.Ends = out.All[:0], out.Ends[:0]
	c.doc, c.out = doc, out
	for _, place := range places {
		if err := c.extract(place); err != nil {
			return err
		}
		out.Ends = append(out.Ends, len(out.All))
	}
	return nil
}

// frame returns the words of a place's window, which may pass the document's edges.
func (c *Extractor) frame(place Span) Run {
	switch {
	case c.settings.Around == AroundSpan:
		return Run{place.Lo - c.settings.Context, place.Hi + c.settings.Context}
	case place.Whole:
		return place.Run
	default:
		lo := (place.Lo+place.Hi-1)>>1 - (c.settings.Size-1)/2
		return Run{lo, lo + c.settings.Size}
	}
}

func (c *Extractor) extract(place Span) error {
	frame := c.frame(place)
	if frame.Len() == 0 {
		return nil
	}
	span := Run{max(place.Lo, frame.Lo), min(place.Hi, frame.Hi)}
	weights, err := c.weigh(sdk.Window{Size: uint32(frame.Len()), Start: uint32(span.Lo - frame.Lo), End: uint32(span.Hi - frame.Lo)})
	if err != nil {
		return err
	}
	c.inside = c.inside[:0]
	for i := max(0, frame.Lo); i < min(len(c.doc.Words), frame.Hi); i++ {
		if word := (weighted{i, weights[i-frame.Lo]}); i >= span.Lo && i < span.Hi {
			c.enter(word, span)
		} else {
			c.outside(word, span)
		}
	}
	if len(c.inside) > 0 {
		c.span(span)
	}
	return nil
}

func (c *Extractor) weigh(shape sdk.Window) ([]float32, error) {
	if weights, ok := c.weights[shape]; ok {
		return weights, nil
	}
	weights := make([]float32, shape.Size)
	if err := c.Influence.Influence([]sdk.Window{shape}, weights); err != nil {
		return nil, err
	}
	if shape.Size <= keptShapes || len(c.weights) < keptShapes {
		c.weights[shape] = weights
	}
	return weights, nil
}

func (c *Extractor) add(group Group, w weighted, atoms ...Atom) {
	if !c.uses[group] || w.weight == 0 {
		return
	}
	hash := atoms[0].Hash
	for _, atom := range atoms[1:] {
		hash = Mix(hash, atom.Hash)
	}
	feature := Feature{key(group, hash), w.weight, int32(w.word)}
	c.out.All = append(c.out.All, feature)
	if c.Names != nil && c.Names[feature.Key] == "" {
		var name strings.Builder
		separator := ColumnGroups[group] + ":"
		for _, atom := range atoms {
			name.WriteString(separator)
			name.WriteString(atom.Text)
			separator = " "
		}
		c.Names[feature.Key] = name.String()
	}
}
