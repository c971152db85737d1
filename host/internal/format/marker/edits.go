package marker

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

// Compare turns the differences between a document and its record into decisions. What is
// gone was rejected, and what is new is a person's: so a span that was relabelled or moved is both.
func (r Record) Compare(d *corpus.Document) {
	visible := corpus.NewVisible(d.Text)
	entries, sameText := r.placedIn(visible)
	written, found := indexOf(entries), map[corpus.Annotation]bool{}
	origin := &d.Origin
	origin.OutputSize, origin.Prior = r.OutputSize, map[corpus.Annotation]bool{}
	d.Checked = d.Checked || r.Checked

	// status returns whether an annotation is a suggestion, and the score that its file lacks.
	status := func(a corpus.Annotation, suggested bool) (bool, float32) {
		at, visibly := keyOf(visible, a)
		e, ok := written[at]
		found[at] = true
		switch {
		case !visibly:
		case ok && e.Kind == heldRejection && suggested: // The rejection was taken back.
			origin.Edited = true
		case !ok || !e.Kind.inFile():
			origin.Edited = true
			return suggested && !sameText, 0 // In an edited text, it may only have been lost track of.
		case e.Kind == unmarked:
			return true, e.Score
		case e.Kind == prior:
			origin.Prior[a] = true
		case e.Kind == marked && !suggested:
			origin.Edited = true
		}
		return suggested, 0
	}
	for i := range d.Spans {
		span := &d.Spans[i]
		suggested, score := status(span.Annotation(), span.Suggested)
		if suggested && !span.Suggested {
			span.Suggest(score)
		} else if !suggested && span.Suggested {
			span.Accept()
			span.Name = "" // It may be the name of the label that was replaced.
		}
	}
	for i := range d.Labels {
		label := &d.Labels[i]
		suggested, score := status(label.Annotation(), label.Suggested)
		if suggested != label.Suggested {
			label.Suggested, label.Score = suggested, score
		}
	}
	for _, e := range entries {
		if !found[e.key()] || e.Kind.overrules() {
			restore(d, visible, e)
		}
	}
	origin.Annotated = origin.Annotated || !r.Converted || origin.Edited
}

// restore gives a document an entry that its file does not have.
func restore(d *corpus.Document, visible corpus.Visible, e Entry) {
	a := corpus.Annotation{Label: e.Label}
	if e.End > 0 {
		a.Start, a.End = visible.Points(e.Start, e.End)
	}
	switch {
	case e.Kind.overrules():
		if d.Origin.Overrules == nil {
			d.Origin.Overrules = map[corpus.Annotation]bool{}
		}
		d.Origin.Overrules[a] = e.Kind == overrulingAnnotation
	case e.Kind.inFile() || e.Kind == heldRejection:
		d.Origin.Edited = d.Origin.Edited || e.Kind.inFile()
		if a.Label != "" {
			d.Rejected = append(d.Rejected, a)
		}
	case e.End == 0:
		d.Labels = append(d.Labels, corpus.DocumentLabel{Label: e.Label, Score: e.Score, Suggested: e.Kind == heldSuggestion})
		if e.Kind == heldPrior {
			d.Origin.Prior[a] = true
		}
	}
}

// key returns an annotation with visible offsets. Formats also change the spaces in a label.
func key(visible corpus.Visible, a corpus.Annotation) corpus.Annotation {
	return corpus.Annotation{Start: visible.Offset(a.Start), End: visible.Offset(a.End), Label: spaced(a.Label)}
}

// keyOf is key, and reports false for a span that has no visible character.
func keyOf(visible corpus.Visible, a corpus.Annotation) (corpus.Annotation, bool) {
	at := key(visible, a)
	return at, a.End == 0 || at.End > at.Start
}

func (e Entry) key() corpus.Annotation {
	return corpus.Annotation{Start: e.Start, End: e.End, Label: spaced(e.Label)}
}

func spaced(label string) string {
	if !strings.ContainsAny(label, " \t\r\n") {
		return label
	}
	return strings.Join(strings.Fields(label), " ")
}

func indexOf(entries []Entry) map[corpus.Annotation]Entry {
	index := make(map[corpus.Annotation]Entry, len(entries))
	for _, e := range entries {
		if _, taken := index[e.key()]; !taken && !e.Kind.overrules() {
			index[e.key()] = e
		}
	}
	return index
}

// searchRadius is how many characters from its expected place an entry is looked for in an
// edited text. It allows for edits that cancel out, and is too small to reach many repeats.
const searchRadius = 64

// placedIn returns the entries whose words still stand in a text, with their offsets there.
func (r Record) placedIn(visible corpus.Visible) (placed []Entry, sameText bool) {
	text := visible.Runes
	if len(text) == r.Length && hash(text) == r.Text {
		return r.Entries, true
	}
	shift, growth := 0, len(text)-r.Length
	for _, e := range slices.SortedStableFunc(slices.Values(r.Entries), func(a, b Entry) int { return a.Start - b.Start }) {
		standsAt := func(by int) bool {
			return e.Start+by >= 0 && e.End+by <= len(text) && wordsHash(text[e.Start+by:e.End+by]) == e.Words
		}
		if e.End == 0 {
			placed = append(placed, e)
			continue
		}
		// An entry has moved as the one before it did or, if it follows the last edit, as the end did.
		for distance := range searchRadius {
			shifts := []int{shift + distance, growth - distance, shift - distance, growth + distance}
			if i := slices.IndexFunc(shifts, standsAt); i >= 0 {
				shift = shifts[i]
				e.Start, e.End = e.Start+shift, e.End+shift
				placed = append(placed, e)
				break
			}
		}
	}
	return placed, false
}

// Resembles reports whether a text may be the record's after small edits: its length is
// within a tenth or a word, and at least half of the entries still stand in it.
func (r Record) Resembles(text string) bool {
	const word = 12
	visible := corpus.NewVisible(text)
	placed, _ := r.placedIn(visible)
	growth := len(visible.Runes) - r.Length
	return max(growth, -growth) <= max(word, r.Length/10) && 2*len(placed) >= len(r.Entries)
}
