package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Reviews finds people's decisions on a document. Tools change ids and spacing, so it
// goes by the visible characters of the text.
type Reviews struct {
	// Documents are the reviews as they were read. A model file does not keep them.
	Documents []corpus.Document
	// Stored has what a model file keeps of each.
	Stored []StoredReview

	positions map[reviewKey]int // An empty id stands for any.
}

type reviewKey struct{ visible, id string }

// StoredReview is the decisions on a document, with hashes in place of its id and its text.
type StoredReview struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Visible is the hash of the text without white space.
	Visible string `json:"visible"`
	// Exact has offsets into the text, and Respaced into its visible characters.
	Exact    corpus.Document `json:"exact"`
	Respaced corpus.Document `json:"respaced"`
	// Each of the two has its corpus.Origin.Overrules here.
	ExactOverrules    []Overrule `json:"exact_overrules,omitempty"`
	RespacedOverrules []Overrule `json:"respaced_overrules,omitempty"`
}

// Overrule is one entry of corpus.Origin.Overrules.
type Overrule struct {
	corpus.Annotation
	Accepted bool `json:"accepted"`
}

func listOverrules(d corpus.Document) (list []Overrule) {
	for _, a := range slices.SortedFunc(maps.Keys(d.Origin.Overrules), corpus.Annotation.Compare) {
		list = append(list, Overrule{a, d.Origin.Overrules[a]})
	}
	return list
}

// restored returns stored decisions with their text and their overrules.
func restored(decisions corpus.Document, text string, overrules []Overrule) corpus.Document {
	decisions.Text, decisions.Origin.Overrules = text, map[corpus.Annotation]bool{}
	for _, o := range overrules {
		decisions.Origin.Overrules[o.Annotation] = o.Accepted
	}
	return decisions
}

// Reviewed returns the training documents that were reviewed.
func (d *Dataset) Reviewed() []Document {
	return d.Training[d.sourceDocuments:][:len(d.Reviews.Documents)]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// NewReviews indexes reviewed documents.
func NewReviews(documents []corpus.Document) Reviews {
	stored := make([]StoredReview, len(documents))
	for i, d := range documents {
		visible, decided := corpus.NewVisible(d.Text).String(), d.WithoutPrior()
		respaced := decided.MovedTo(visible)
		stored[i] = StoredReview{
			ID: digest(d.ID), Text: digest(d.Text), Visible: digest(visible),
			Exact: withoutText(decided), ExactOverrules: listOverrules(decided),
			Respaced: withoutText(respaced), RespacedOverrules: listOverrules(respaced),
		}
	}
	r := RestoreReviews(stored)
	r.Documents = slices.Clone(documents)
	return r
}

// withoutText returns a document's decisions. An explanation quotes text, so it goes too.
func withoutText(d corpus.Document) corpus.Document {
	spans := slices.Clone(d.Spans)
	for i := range spans {
		spans[i].Explanation, spans[i].Origin = nil, nil
	}
	return corpus.Document{Spans: spans, Labels: d.Labels, Rejected: d.Rejected, Checked: d.Checked}
}

// RestoreReviews indexes the reviews that a model file kept.
func RestoreReviews(stored []StoredReview) Reviews {
	r := Reviews{Stored: stored, positions: make(map[reviewKey]int, 2*len(stored))}
	for i, s := range slices.Backward(stored) {
		r.positions[reviewKey{s.Visible, s.ID}], r.positions[reviewKey{s.Visible, ""}] = i, i
	}
	return r
}

// Find returns the review with a document's text and id. For a document that is not in review
// itself, the same text under another id will do, and gives its decisions but no metadata.
func (r Reviews) Find(document corpus.Document) (review corpus.Document, ok bool) {
	if len(r.Stored) == 0 {
		return review, false
	}
	visible := corpus.NewVisible(document.Text).String()
	key := reviewKey{digest(visible), digest(document.ID)}
	i, ok := r.positions[key]
	if ok && r.Documents != nil {
		return r.Documents[i], true
	}
	if !ok && !document.InReview() {
		i, ok = r.positions[reviewKey{key.visible, ""}]
	}
	if !ok {
		return review, false
	}
	stored := r.Stored[i]
	review = restored(stored.Exact, document.Text, stored.ExactOverrules)
	if stored.Text != digest(document.Text) {
		review = restored(stored.Respaced, visible, stored.RespacedOverrules)
	}
	review.ID, review.Origin.Annotated = document.ID, true
	return review, review.Check() == nil
}

// Count returns the number of checked documents, and that of the decisions in the others.
func (r Reviews) Count() (checked, single int) {
	for _, s := range r.Stored {
		if s.Exact.Checked {
			checked++
		} else {
			single += s.Exact.CountDecisions()
		}
	}
	return checked, single
}
