package marker

import (
	"maps"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
)

// Fields says what a format has fields for. A record holds the rest.
type Fields struct{ Marks, Labels, LabelMarks, Rejected, Checked bool }

// Needed reports whether a document needs a record. Plain annotations do not.
func Needed(d corpus.Document, has Fields) bool {
	return d.Origin.Annotated || d.HasSuggestions() || d.Checked && !has.Checked || len(d.Rejected) > 0 && !has.Rejected
}

// idle keeps the memory of visible characters from one record to the next, since they take four times that of their text.
var idle = sync.Pool{New: func() any { return new(corpus.Visible) }}

// NewRecord returns the record of a document that is written in a format with these fields.
func NewRecord(d corpus.Document, has Fields) Record {
	visible := idle.Get().(*corpus.Visible)
	defer idle.Put(visible)
	visible.Reset(d.Text)
	r := Record{
		Text: hash(visible.Runes), Length: len(visible.Runes), Checked: d.Checked && !has.Checked, OutputSize: d.Origin.OutputSize,
		Converted: !d.Origin.Annotated, Entries: make([]Entry, 0, len(d.Spans)),
	}
	add := func(a corpus.Annotation, kind Kind, score float32) {
		if kind == accepted && d.Origin.Prior[a] {
			kind = prior
		}
		if a.End == 0 && !has.Labels {
			kind = kind.held()
		}
		if kind != unmarked && kind != heldSuggestion {
			score = 0
		}
		if at, ok := keyOf(*visible, a); ok {
			r.Entries = append(r.Entries, Entry{kind, at.Start, at.End, wordsHash(visible.Runes[at.Start:at.End]), score, a.Label})
		}
	}
	for i := range d.Spans {
		add(d.Spans[i].Annotation(), kindOf(d.Spans[i].Suggested, has.Marks), d.Spans[i].Score)
	}
	for _, label := range d.Labels {
		add(label.Annotation(), kindOf(label.Suggested, has.LabelMarks), label.Score)
	}
	if !has.Rejected {
		for _, rejection := range d.Rejected {
			add(rejection, heldRejection, 0)
		}
	}
	for _, a := range slices.SortedFunc(maps.Keys(d.Origin.Overrules), corpus.Annotation.Compare) {
		if d.Origin.Overrules[a] {
			add(a, overrulingAnnotation, 0)
		} else {
			add(a, overrulingRejection, 0)
		}
	}
	return r
}

func kindOf(suggested, canMark bool) Kind {
	switch {
	case !suggested:
		return accepted
	case canMark:
		return marked
	}
	return unmarked
}

// held returns the kind of the same entry where only the record holds it.
func (k Kind) held() Kind {
	switch k {
	case accepted:
		return heldAccepted
	case prior:
		return heldPrior
	case marked, unmarked:
		return heldSuggestion
	default:
		return k
	}
}

// AllInFile is the Fields for a record that AsRead will correct.
func AllInFile() Fields { return Fields{Labels: true} }

// AsRead corrects the record by the document that its file gave when it was read back. A
// format may have dropped a span, or grown it to fit its tokens, and neither is a person's edit.
func (r Record) AsRead(d corpus.Document) Record {
	visible := corpus.NewVisible(d.Text)
	entries, _ := r.placedIn(visible)
	written, read := indexOf(entries), map[corpus.Annotation]bool{}
	for annotation := range d.Annotations {
		at, _ := keyOf(visible, annotation)
		read[at] = true
	}
	changed := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return read[e.key()] || !e.Kind.inFile() })
	final := NewRecord(d, Fields{Marks: true, Labels: true, LabelMarks: true, Rejected: true, Checked: true})
	for i, e := range final.Entries {
		from, ok := written[e.key()]
		if !ok {
			from, ok = grownFrom(e, changed)
		}
		if ok && e.Kind != marked && from.Kind.inFile() {
			final.Entries[i].Kind, final.Entries[i].Score = from.Kind, from.Score
		}
	}
	for _, e := range entries {
		if !e.Kind.inFile() || e.End == 0 && !read[e.key()] {
			e.Kind = e.Kind.held()
			final.Entries = append(final.Entries, e)
		}
	}
	final.Checked, final.Converted, final.OutputSize = r.Checked && !d.Checked, r.Converted, r.OutputSize
	return final
}

// grownFrom returns the entry that a format turned into e: one that overlaps it, and if possible has its label.
func grownFrom(e Entry, changed []Entry) (from Entry, found bool) {
	for _, other := range changed {
		if other.Start < e.End && e.Start < other.End && (!found || other.Label == e.Label && from.Label != e.Label) {
			from, found = other, true
		}
	}
	return from, found
}

// TextHash returns what Record.Text is for a text.
func TextHash(text string) uint64 { return hash(corpus.NewVisible(text).Runes) }

// hash is FNV-1a over code points.
func hash(runes []rune) uint64 {
	sum := uint64(14695981039346656037)
	for _, r := range runes {
		sum = (sum ^ uint64(r)) * 1099511628211
	}
	return sum
}

// hashedEnd is how many characters at each end of a span are hashed, so that a long one costs no more than a short one.
const hashedEnd = 16

// wordsHash has 25 bits, which are five digits in base 36.
func wordsHash(runes []rune) uint32 {
	n := min(len(runes), hashedEnd)
	if n == 0 {
		return 0
	}
	return uint32((hash(runes[:n])*31 + hash(runes[len(runes)-n:])) * 0x9E3779B97F4A7C15 >> 39)
}
