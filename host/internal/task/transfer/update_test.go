package transfer

import (
	"bytes"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func TestAnUpdateLearnsAReviewAndLeavesItsBaseAlone(t *testing.T) {
	unchecked := corpus.Of(transfertest.Documents("We saw zorbex here today."))
	for name, cfg := range map[string]*Config{"sparse": settings(t, ""), "encoder": withTinyEncoder(t)} {
		source := transfertest.Names(1, 20, 6)
		in := pair(source, transfertest.Names(2, 5, 6))
		in.Given, in.Updates = false, true
		base := fit(t, cfg, in)
		before := saved(t, base)
		for _, label := range []string{source[0].Spans[0].Label, "new"} {
			reviewed := transfertest.Documents("We saw [zorbex|"+label+"] here.", "Some [zorbex|"+label+"] was left.", "It is [zorbex|"+label+"] again.")
			for i := range reviewed {
				reviewed[i].Checked = true
			}
			in.Reviewed = corpus.Of(reviewed)
			updated := transfertest.Must(base.Update(transfertest.Quiet(t), in))
			got := annotate(t, updated, unchecked, Options{})[0]
			if !slices.ContainsFunc(got.Spans, func(s corpus.Span) bool { return s.Annotation() == corpus.Annotation{Start: 7, End: 13, Label: label} }) {
				t.Errorf("%s, with the label %s: got %s", name, label, transfertest.Found(got))
			}
		}
		if !bytes.Equal(saved(t, base), before) {
			t.Errorf("%s: an update changed its base", name)
		}
	}
}

func TestWhatAnUpdateWouldLoseNeedsAFullFit(t *testing.T) {
	for _, setting := range []string{"training.annotation=partial", "weighting.use=idf"} {
		in := pair(transfertest.Names(1, 20, 6), transfertest.Names(2, 5, 6))
		in.Given, in.Updates = false, true
		if fit(t, settings(t, "", setting), in).CanUpdate() {
			t.Errorf("a model with %s can be updated", setting)
		}
	}
}
