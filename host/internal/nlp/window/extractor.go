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
	// Names, if not nil, gets the name of each feature that is met, by Feature.Key.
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
	e := &Extractor{settings: settings.Windows, Influence: influence, weights: map[sdk.Window][]float32{}}
	for group, name := range ColumnGroups {
		e.uses[group] = slices.Contains(settings.Columns.Groups, name)
	}
	return e
}

// Extract replaces out with the features of a window for each candidate.
func (e *Extractor) Extract(out *Features, doc *Document, spans []Span) error {
	out.All, out.Ends = out.All[:0], out.Ends[:0]
	e.doc, e.out = doc, out
	for _, candidate := range spans {
		if err := e.extract(candidate); err != nil {
			return err
		}
		out.Ends = append(out.Ends, len(out.All))
	}
	return nil
}

// frame returns the words of a span's window, which may pass the document's edges.
func (e *Extractor) frame(candidate Span) Run {
	switch {
	case e.settings.Around == AroundSpan:
		return Run{candidate.Lo - e.settings.Context, candidate.Hi + e.settings.Context}
	case candidate.Whole:
		return candidate.Run
	default:
		lo := (candidate.Lo+candidate.Hi-1)>>1 - (e.settings.Size-1)/2
		return Run{lo, lo + e.settings.Size}
	}
}

func (e *Extractor) extract(candidate Span) error {
	frame := e.frame(candidate)
	if frame.Len() == 0 {
		return nil
	}
	span := Run{max(candidate.Lo, frame.Lo), min(candidate.Hi, frame.Hi)}
	weights, err := e.weigh(sdk.Window{Size: uint32(frame.Len()), Start: uint32(span.Lo - frame.Lo), End: uint32(span.Hi - frame.Lo)})
	if err != nil {
		return err
	}
	e.inside = e.inside[:0]
	for i := max(0, frame.Lo); i < min(len(e.doc.Words), frame.Hi); i++ {
		if word := (weighted{i, weights[i-frame.Lo]}); i >= span.Lo && i < span.Hi {
			e.enter(word, span)
		} else {
			e.outside(word, span)
		}
	}
	if len(e.inside) > 0 {
		e.span(span)
	}
	return nil
}

func (e *Extractor) weigh(shape sdk.Window) ([]float32, error) {
	if weights, ok := e.weights[shape]; ok {
		return weights, nil
	}
	weights := make([]float32, shape.Size)
	if err := e.Influence.Influence([]sdk.Window{shape}, weights); err != nil {
		return nil, err
	}
	if shape.Size <= keptShapes || len(e.weights) < keptShapes {
		e.weights[shape] = weights
	}
	return weights, nil
}

func (e *Extractor) add(group Group, w weighted, atoms ...Atom) {
	if !e.uses[group] || w.weight == 0 {
		return
	}
	hash := atoms[0].Hash
	for _, atom := range atoms[1:] {
		hash = Mix(hash, atom.Hash)
	}
	feature := Feature{key(group, hash), w.weight, int32(w.word)}
	e.out.All = append(e.out.All, feature)
	if e.Names != nil && e.Names[feature.Key] == "" {
		var name strings.Builder
		separator := ColumnGroups[group] + ":"
		for _, atom := range atoms {
			name.WriteString(separator)
			name.WriteString(atom.Text)
			separator = " "
		}
		e.Names[feature.Key] = name.String()
	}
}
