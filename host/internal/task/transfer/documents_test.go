package transfer

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

var subjects = map[string][]string{
	"travel": {"ferry", "harbour", "ticket", "train", "bus", "port", "rail"},
	"food":   {"soup", "salt", "bread", "butter", "cheese", "stew", "pie"},
	"":       {"rain", "cloud", "moon", "week", "wind", "fog", "snow"},
}

// about returns thirty documents for each set of subjects, which is written "travel food".
func about(sets ...string) (all []corpus.Document) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 30 {
		for _, set := range sets {
			d := corpus.Document{ID: fmt.Sprint(len(all))}
			for subject := range strings.SplitSeq(set, " ") {
				for _, word := range random.Perm(7)[:2] {
					d.Text += "The " + subjects[subject][word] + " was " + transfertest.Word(random.IntN(500)) + ". "
				}
				if subject != "" {
					d.Labels = append(d.Labels, corpus.DocumentLabel{Label: subject})
				}
			}
			all = append(all, d)
		}
	}
	return all
}

func labelsOf(d corpus.Document) string {
	var labels []string
	for _, label := range d.Labels {
		labels = append(labels, fmt.Sprint(label.Label, ":", label.Suggested))
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

func TestDocumentLabelsFollowTheSourcesHabit(t *testing.T) {
	const travel, both, neither = "The train was late. The ferry was full.", "The ferry was full. The ticket was cheap. The soup was hot. The pie was cold.", "The rain was cold. The moon was full."
	untouched := about("travel", "food")
	for i := range untouched {
		untouched[i].Labels = nil
	}
	for name, c := range map[string]struct {
		source       []corpus.Document
		target, want string
	}{
		"one each":         {about("travel", "food"), travel, "travel:true"},
		"several":          {about("travel", "food", "travel food"), both, "food:true travel:true"},
		"true negatives":   {about("travel", "food", ""), neither, ""},
		"beside negatives": {about("travel", "food", ""), travel, "travel:true"},
		"a single label":   {about("travel", ""), neither, ""},
		"mostly untouched": {slices.Concat(about("travel", "food"), untouched, untouched, untouched), travel, "travel:true"},
	} {
		got := suggest(t, settings(t, ""), c.source, c.target, Options{})
		if labelsOf(got) != c.want || len(got.Spans) > 0 || c.want != "" && got.Labels[0].Score < 0.5 {
			t.Errorf("%s: got %+v and %v, want %q", name, got.Labels, got.Spans, c.want)
		}
	}
}

func TestDocumentLabelsBesideSpansAreSavedAndScored(t *testing.T) {
	source := about("travel", "food")
	for i, d := range source {
		for at := range len(d.Text) {
			if strings.HasPrefix(d.Text[at:], "ferry") {
				source[i].Spans = append(source[i].Spans, corpus.Span{Start: at, End: at + len("ferry"), Label: "SHIP"})
			}
		}
	}
	gold := transfertest.Documents("The [ferry|SHIP] was behind the train.", "Soup with bread and butter.")
	gold[0].Labels, gold[1].Labels = []corpus.DocumentLabel{{Label: "travel"}}, []corpus.DocumentLabel{{Label: "travel"}}
	in := pair(source, gold)
	m := fit(t, settings(t, ""), in)
	fresh := annotate(t, m, in.Target, Options{Fresh: true})
	if got := transfertest.Found(fresh[0]) + " " + labelsOf(fresh[0]); got != "ferry|SHIP travel:true" {
		t.Errorf("got %q", got)
	}
	if kept := annotate(t, m, in.Target, Options{}); labelsOf(kept[0]) != "travel:false" {
		t.Errorf("a person's label became %q", labelsOf(kept[0]))
	}
	loaded := &Model{Model: transfertest.Must(transfertest.Reloaded(t, m.Model))}
	defer loaded.Close()
	if again := annotate(t, loaded, in.Target, Options{Fresh: true}); !bytes.Equal(transfertest.Encoded(again), transfertest.Encoded(fresh)) || labelsOf(again[1]) != "food:true" {
		t.Errorf("the saved model gives %+v", again)
	}
	e := transfertest.Must(spaneval.Evaluate(transfertest.Quiet(t), in.Target, corpus.Of(fresh), in.Source, spaneval.Documents))
	if e.Exact.F1 != 1 || e.Documents.F1 != 0.5 || e.Documents.N != 2 || len(e.Documents.Confusions) != 1 {
		t.Errorf("got exact %+v and documents %+v", e.Exact, e.Documents)
	}
}
