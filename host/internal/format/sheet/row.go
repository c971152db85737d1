package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// row is a row of a table, with that table's layout.
type row struct {
	table.Row
	*layout
}

func (r row) raw(column string) string {
	i, ok := r.at[column]
	switch {
	case !ok:
		return ""
	case r.pictured && (column == "text" || column == "passage"):
		return fromPictures(cellAt(r.Row, i))
	}
	return cellAt(r.Row, i)
}

func (r row) get(column string) string { return strings.TrimSpace(r.raw(column)) }

// locate gives an error the row's file, sheet and line.
func (r row) locate(err error) error {
	if r.sheet != "" {
		err = fmt.Errorf("sheet %q: %w", r.sheet, err)
	}
	return files.At(r.path, r.Line, err)
}

func (r row) otherCells() cells {
	values := make([]string, len(r.others))
	for i, column := range r.others {
		values[i] = cellAt(r.Row, column)
	}
	return cells{r.header, values}
}

// annotates reports whether the row is about a span or a label, and not only about its document.
func (r row) annotates() bool {
	return r.get("label") != "" || r.get("suggested") != "" || !r.segments && (r.get("passage") != "" || r.get("end") != "")
}

func (r row) labels() []string {
	labels := strings.FieldsFunc(r.get("label"), func(c rune) bool { return strings.ContainsRune(r.separators, c) })
	for i := range labels {
		labels[i] = strings.TrimSpace(labels[i])
	}
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" })
	if len(labels) == 0 {
		return []string{""}
	}
	return labels
}

// answer reads a cell that says yes or no, in the words of its drop-down or as people type it.
func (r row) answer(column string) (isYes, isNo bool, err error) {
	switch value := strings.ToLower(r.get(column)); {
	case slices.Contains([]string{accept, "accepted", yes, "y", "true", "1", "ok", "✓", "✔"}, value),
		column == checkedColumn && slices.Contains([]string{"x", "checked", "done"}, value):
		return true, false, nil
	case slices.Contains([]string{reject, "rejected", "no", "n", "false", "0"}, value):
		return false, true, nil
	case value == "":
		return false, false, nil
	case column == checkedColumn:
		return false, false, fmt.Errorf(`%q is %q: write "yes", or leave it empty`, column, r.get(column))
	}
	return false, false, fmt.Errorf(`%q is %q: write "accept" or "reject", or leave it empty`, column, r.get(column))
}

// reading is a document whose rows are being read.
type reading struct {
	corpus.Document
	text *offsetmap.Map
	// passages says where each is in a text that was made of them.
	passages map[string]corpus.Fragment
	extra    *documentExtra
}

// add reads a row that annotates.
func (d *reading) add(r row) error {
	accepted, rejected, err := r.answer(decisionColumn)
	if err != nil {
		return err
	}
	if strings.HasPrefix(r.get("label"), `[{"`) {
		return errors.New("the label is JSON, as in Label Studio's CSV export: export as JSON instead")
	}
	if r.segments && r.get("passage") == "" {
		d.Warn(r.Line, "a row has a label but no passage, as that of a picture has, and is skipped")
		return nil
	}
	at, moved, err := d.place(r)
	if err != nil {
		return err
	}
	suggested, others := r.get("suggested"), r.otherCells()
	for _, label := range r.labels() {
		span := corpus.Span{Start: at.Start, End: at.End, Label: label}
		annotation := corpus.Annotation{Start: at.Start, End: at.End, Label: cmp.Or(label, suggested)}
		if suggested == "" || suggested == label { // Otherwise these belong to the label that a person replaced.
			score, _ := strconv.ParseFloat(strings.Replace(r.get("score"), ",", ".", 1), 32) // A score is only a hint.
			span.Name, span.Score, span.Alternatives = r.get("label_name"), float32(score), marker.ParseAlternatives(r.get("alternatives"))
			span.Suggested = suggested != ""
		}
		if span.Suggested && (accepted || moved) {
			span.Accept()
			d.Origin.Annotated, d.Origin.Edited = true, true
		}
		if suggested != "" && suggested != label && d.Origin.Record == "" { // A record would tell.
			d.Rejected = append(d.Rejected, corpus.Rejection{Start: at.Start, End: at.End, Label: suggested})
		}
		// Beside another label, "reject" is said of the one that was suggested.
		replaced := suggested != "" && label != "" && label != suggested
		if rejected && replaced {
			d.Rejected = append(d.Rejected, corpus.Rejection{Start: at.Start, End: at.End, Label: suggested})
		} else if rejected && annotation.Label != "" {
			d.Rejected = append(d.Rejected, annotation)
		}
		switch {
		case rejected && !replaced || label == "" && (suggested != "" || at.End == 0):
			d.extra.note(annotation, others)
		case at.End == 0:
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: label, Name: span.Name, Score: span.Score, Suggested: span.Suggested})
			d.extra.note(annotation, others)
		default:
			span.SetExtra(others)
			d.Spans = append(d.Spans, span)
			if span.Suggested {
				d.extra.note(annotation, others)
			}
		}
	}
	return nil
}

// place returns where a row's span is: at its offsets, at its passage, or over the whole
// text. It returns no offsets for a label on the whole document.
func (d *reading) place(r row) (at corpus.Fragment, moved bool, err error) {
	passage := r.raw("passage")
	hasOffsets := r.get("start") != "" || r.get("end") != ""
	switch {
	case !hasOffsets && strings.EqualFold(r.get("passage"), wholeDocument):
	case d.text.Length == 0:
		err = errors.New("the row has a label, but no row of its document has a text")
	case r.segments:
		at = d.passages[passage]
	case hasOffsets:
		return d.placeByOffsets(r)
	case r.get("passage") == "":
		at.End = d.text.Length
	default:
		found := d.text.Matches(passage)
		if len(found) == 0 {
			return at, false, fmt.Errorf("the passage %.60q is not in the text", passage)
		}
		if len(found) > 1 {
			return at, false, fmt.Errorf(`the passage %.60q is in the text more than once: give its "start" and "end"`, passage)
		}
		at = found[0]
	}
	return at, false, err
}

// placeByOffsets goes by the passage where that differs from the text at the offsets, since a
// person who makes a span longer or shorter edits the words and not the numbers.
func (d *reading) placeByOffsets(r row) (at corpus.Fragment, moved bool, err error) {
	start, badStart := offsetmap.Parse(r.get("start"))
	end, badEnd := offsetmap.Parse(r.get("end"))
	if err := cmp.Or(badStart, badEnd); err != nil {
		return at, false, fmt.Errorf("bad start or end: %w", err)
	}
	span, passage := corpus.Span{Start: start, End: end}, r.raw("passage")
	outside := span.Check(d.text.Length)
	if outside == nil && (r.get("passage") == "" || d.text.Slice(start, end) == passage) {
		return corpus.Fragment{Start: start, End: end}, false, nil
	}
	// Other tools count offsets in other units.
	aligned := d.text.Align(&span, passage) == nil
	if aligned && (!r.marked || sameVisible(d.text.Slice(span.Start, span.End), passage)) {
		return corpus.Fragment{Start: span.Start, End: span.End}, false, nil
	}
	if found := d.text.Matches(passage); len(found) > 0 {
		distance := func(f corpus.Fragment) int { return max(f.Start-start, start-f.Start) + max(f.End-end, end-f.End) }
		at = slices.MinFunc(found, func(a, b corpus.Fragment) int { return distance(a) - distance(b) })
		if !r.marked {
			d.Warn(r.Line, "a passage is not at its offsets, so the span is put where its words are")
		}
		// If only the text before it was edited, it is as long as it was. A record tells in any case.
		return at, d.Origin.Record == "" && at.End-at.Start != end-start, nil
	}
	if outside != nil {
		return at, false, outside
	}
	d.Warn(r.Line, "a passage is not in its text, so the span stays at its offsets")
	return corpus.Fragment{Start: start, End: end}, false, nil
}

func sameVisible(a, b string) bool {
	return slices.Equal(corpus.NewVisible(a).Runes, corpus.NewVisible(b).Runes)
}
