package corpus

import (
	"maps"
	"slices"
)

// ReviewState is what a tool says about a person's work on a document.
type ReviewState uint8

// The states of a review.
const (
	Unrecorded ReviewState = iota // the tool keeps no record
	Pending                       // nobody has submitted it, so it is not checked
)

// nearlyAll reports whether part is over nine tenths of whole. An output from which
// someone has taken a few bad documents is still not a choice of checked ones.
func nearlyAll(part, whole int) bool { return 10*part > 9*whole }

// isWholeOutput reports whether the documents are all, or nearly all, of one that Postil wrote.
func isWholeOutput(documents []Document) bool {
	annotated := 0
	for _, d := range documents {
		if d.Origin.Annotated {
			annotated++
		}
	}
	return slices.ContainsFunc(documents, func(d Document) bool { return d.Origin.OutputSize > 0 && nearlyAll(annotated, d.Origin.OutputSize) })
}

// reviewed returns a document that was handed in as reviewed. If a person chose it, it is
// checked, unless its tool records that nobody has submitted it.
func (d Document) reviewed(chosen bool) Document {
	if chosen && d.Origin.Review != Pending {
		d.Checked = true
	}
	if !d.Checked {
		d.Origin.Review = Pending // It stays unchecked if it is handed in again, without the others.
	}
	return d.Settled()
}

// Review is all that people have decided about a target.
type Review struct {
	// Documents have decisions, and no suggestions. One that belongs to a target document has its id and text.
	Documents []Document
	// WholeOutput says that the reviewed corpus was Postil's output, and not a choice of documents.
	WholeOutput bool
	// Unmatched has the ids of reviewed documents that the target lacks, and Changed of
	// those that it has with another text.
	Unmatched, Changed []string
	// Overruled has the ids of target documents with an annotation that their checked review lacks.
	Overruled []string

	// undecided holds, by id, the reviews without a decision.
	undecided map[string]Document
}

// WithNotes returns the target with what else the file of its review holds, such as a column of
// notes, for the documents that have no decision. The others get it with their decisions.
func (r Review) WithNotes(target Stream) Stream {
	if len(r.undecided) == 0 {
		return target
	}
	return func(yield func(Document, error) bool) {
		for document, err := range target {
			if review, ok := r.undecided[document.ID]; ok && review.Text == document.Text {
				review.Origin.NumericID, review.Origin.Position = document.Origin.NumericID, document.Origin.Position
				document = document.Over(review)
			}
			if !yield(document, err) {
				return
			}
		}
	}
}

func (r *Review) add(d Document) {
	if d.isDecided() {
		r.Documents = append(r.Documents, d.withoutSuggestions())
	}
}

// Gather collects the decisions in a reviewed corpus and, unless fresh is set, those in the
// target itself. Either corpus may be nil.
func Gather(target, reviewed Stream, fresh bool) (r Review, err error) {
	var reviews []Document
	if reviewed != nil {
		reviews, err = Collect(reviewed)
	}
	if err != nil || len(reviews) == 0 && (fresh || target == nil) {
		return r, err
	}
	m := newMatcher(reviews)
	if err := m.read(target, fresh); err != nil {
		return r, err
	}
	paired, left := m.pair()
	r.undecided = map[string]Document{}
	r.WholeOutput = isWholeOutput(reviews) || m.coversOutput(paired)
	for i, own := range m.kept {
		if review, ok := paired[i]; ok {
			own = r.merge(own, review)
		}
		r.add(own)
	}
	for _, review := range left {
		review = review.reviewed(!r.WholeOutput)
		if review.isDecided() {
			r.Unmatched = append(r.Unmatched, review.ID)
			r.add(review)
		}
	}
	return r, nil
}

// merge returns the decisions of a target document and its review.
func (r *Review) merge(own, review Document) Document {
	if r.WholeOutput && !review.InReview() && own.InReview() && review.Origin.Review != Pending {
		review = review.MovedTo(own.Text).editOf(own)
	}
	review = review.reviewed(!r.WholeOutput)
	if !review.isDecided() {
		if review.ID == own.ID {
			r.undecided[own.ID] = review
		}
		return own
	}
	merged := own.keepingUnseen(review).WithReview(review)
	if NewVisible(review.Text).String() != NewVisible(own.Text).String() {
		r.Changed = append(r.Changed, review.ID)
		if review.Checked {
			r.add(review) // Only its own text is known to lack nothing.
		}
	}
	kept, rejected := merged.accepted(), setOf(merged.Rejected)
	for annotation := range own.accepted() {
		if !kept[annotation] && !rejected[annotation] {
			r.Overruled = append(r.Overruled, own.ID)
			break
		}
	}
	return merged
}

// keepingUnseen makes a target's prior annotations outlast a check that was made without them, as in
// an output of --fresh. Only a review of an output can tell, since it has a rejection for each deletion.
func (d Document) keepingUnseen(review Document) Document {
	if !review.Origin.Annotated || !review.Checked {
		return d
	}
	overrules, seen := map[Annotation]bool{}, review.MovedTo(d.Text).verdicts()
	maps.Copy(overrules, d.Origin.Overrules)
	for a := range d.opened().Origin.Prior {
		if _, ok := seen[a]; !ok {
			overrules[a] = true
		}
	}
	d.Origin.Overrules = overrules
	return d
}

// editOf returns what a person changed in a copy of an output that has lost its record, as
// a CoNLL file does when it is saved under another name.
func (d Document) editOf(output Document) Document {
	d.RejectMissing(output.Spans, output.Labels)
	d.Origin.Annotated = true
	written := output.all()
	return d.without(func(a Annotation, _ bool) bool { return written[a] })
}
