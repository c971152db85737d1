package transfer

import "strings"

// inspect warns of inputs that are valid, but are more often a slip than meant.
func (f *fitter) inspect() {
	spellings := make(map[string]string, min(len(f.labels), mostInspected))
	for _, label := range f.labels[:min(len(f.labels), mostInspected)] {
		plain := strings.ToLower(spaced(label))
		if other, ok := spellings[plain]; ok {
			f.log.Warn("labels that differ only in case or spacing are learned apart", "one", other, "other", label)
			break
		}
		spellings[plain] = label
	}
	for _, label := range f.labels[:min(len(f.labels), mostInspected)] {
		if _, id, prefixed := strings.Cut(strings.ToLower(label), ":"); prefixed && spellings[id] != "" {
			f.log.Warn("an id with and without a prefix is learned as two labels", "one", spellings[id], "other", label)
			break
		}
	}
	if len(f.reviewed.documents) == 0 {
		return
	}
	known := make([]bool, len(f.labels))
	for _, l := range f.source {
		for _, m := range l.marks {
			known[m.label] = known[m.label] || l.origin != fromReview
		}
	}
	annotations, familiar := 0, false
	for _, l := range f.source[f.documents:][:len(f.reviewed.documents)] {
		for _, m := range l.marks {
			annotations, familiar = annotations+1, familiar || known[m.label]
		}
	}
	f.note("read the review", "documents", len(f.reviewed.documents), "annotations", annotations)
	switch {
	case annotations == 0:
		f.log.Warn("the reviewed documents have no annotations, so Postil learns that nothing in them has a label")
	case !familiar:
		f.log.Warn("the reviewed documents share no label with the source: were both read with the same --label-from?")
	}
}

// mostInspected is the most labels that are compared. People do not type more.
const mostInspected = 10_000
