package corpus

import (
	"fmt"
	"slices"
)

// Span is one annotation. Offsets count Unicode code points, End exclusive.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	// Name is the label's readable name, where a table of labels gives one.
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score,omitempty"`
	// Alternatives are the next best labels, best first.
	Alternatives []Alternative `json:"alternatives,omitempty"`
	// Suggested marks a span that Postil made and no person has checked.
	Suggested   bool         `json:"suggested,omitempty"`
	Explanation *Explanation `json:"explanation,omitempty"`
	// Fragments are the pieces, in order, of a span with gaps. The first starts
	// at Start and the last ends at End.
	Fragments []Fragment `json:"fragments,omitempty"`

	// Origin is set by SetExtra, and is nil for a span that no file held.
	Origin *SpanOrigin `json:"-"`
}

// Fragment is one piece of a span with gaps.
type Fragment struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Pieces returns the span's fragments, or its whole extent if it has no gaps.
func (s Span) Pieces() []Fragment {
	if len(s.Fragments) > 0 {
		return s.Fragments
	}
	return []Fragment{{s.Start, s.End}}
}

// Alternative is a label that came after the best one.
type Alternative struct {
	Label string  `json:"label"`
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score"`
}

// Explanation says why a span was suggested.
type Explanation struct {
	// Words drove the suggestion, the strongest first.
	Words   []string `json:"words"`
	Example *Example `json:"example,omitempty"`
}

// Example is an annotated passage of the source corpus.
type Example struct {
	Document string `json:"document"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Text     string `json:"text"`
}

// Check returns an error if the span is empty, or does not fit a text of length code points.
func (s Span) Check(length int) error {
	fault := ""
	switch {
	case s.Start < 0:
		fault = "starts before the text"
	case s.End <= s.Start:
		fault = "does not end after its start"
	case s.End > length:
		fault = fmt.Sprintf("ends past the text, which has %d characters (Unicode code points)", length)
	case len(s.Fragments) > 0 && !s.fragmentsFit():
		fault = "has fragments that do not run in order from its start to its end"
	default:
		return nil
	}
	return fmt.Errorf("the span %d..%d %s", s.Start, s.End, fault)
}

func (s Span) fragmentsFit() bool {
	at := s.Start
	for _, f := range s.Fragments {
		if f.Start < at || f.End <= f.Start {
			return false
		}
		at = f.End
	}
	return s.Fragments[0].Start == s.Start && at == s.End
}

// Extent is a span's offsets, with any gaps, in a form that can be a map key.
type Extent struct {
	Start, End int
	Gaps       string
}

// Extent returns the span's offsets as a map key.
func (s Span) Extent() Extent {
	if len(s.Fragments) < 2 {
		return Extent{s.Start, s.End, ""}
	}
	return Extent{s.Start, s.End, fmt.Sprint(s.Fragments)}
}

// SpanKey is a span's extent and label. Two spans with one key are duplicates.
type SpanKey struct {
	Extent
	Label string
}

// Key returns the span's extent and label as a map key.
func (s Span) Key() SpanKey { return SpanKey{s.Extent(), s.Label} }

// Distinct drops duplicates in place. It keeps the first, but prefers a person's span to a suggestion.
func Distinct(spans []Span) []Span {
	rising := true
	for i := 1; i < len(spans) && rising; i++ {
		rising = spans[i-1].Start < spans[i].Start
	}
	if rising {
		return slices.Clip(spans)
	}
	first := make(map[SpanKey]int, len(spans))
	kept := spans[:0]
	for _, span := range spans {
		if i, ok := first[span.Key()]; !ok {
			first[span.Key()] = len(kept)
			kept = append(kept, span)
		} else if kept[i].Suggested && !span.Suggested {
			kept[i] = span
		}
	}
	return slices.Clip(kept)
}
