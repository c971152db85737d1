package phrase_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// learned returns a finder that has learned marked texts, and then the names as from a table of labels.
func learned(t *testing.T, marked []string, names ...string) *phrase.Finder {
	var texts []phrase.Text
	for i, doc := range transfertest.Analysed(t, slices.Concat(marked, names)...) {
		example := phrase.Text{Doc: doc.Document, Weight: 1, Listed: i >= len(marked)}
		for _, annotation := range doc.Annotations {
			example.Phrases = append(example.Phrases, annotation.Run)
		}
		texts = append(texts, example)
	}
	return phrase.NewFinder(texts, 1)
}

// candidates returns the evidence for each candidate in a text, by its words. Of equal ones it keeps the last.
func candidates(t *testing.T, finder *phrase.Finder, s string) map[string]phrase.Evidence {
	doc := transfertest.Analysed(t, s, "[x|A]")[0]
	all := map[string]phrase.Evidence{}
	runs, evidence := finder.Find(doc.Document, nil)
	for i, run := range runs {
		all[doc.Over(run).Of(s)] = evidence[i]
	}
	return all
}

var notes = slices.Repeat([]string{
	"He has [chest pain|A] today.", "She felt [pain|A] at night.", "They have a [cold|B] now.",
	"The tea was cold again.", "The soup was cold too.", "We saw [nephropathy|C] there.",
}, 10)

func TestTheLexiconCountsHowOftenAPhraseIsAnnotated(t *testing.T) {
	// Cold is annotated at 10 of its 30 occurrences, and never in the plural.
	e := candidates(t, learned(t, notes), "Winter brings colds.")["colds"]
	if want := math.Log(10.3 / 20.3); !e.Known() || !transfertest.Near(e.Terms.LogOdds, want) || !transfertest.Near(e.Prior, want) || e.Spelling.Annotated != 0 {
		t.Errorf("got %+v, want the log-odds %v", e, want)
	}
}

func TestAKnownPhraseIsProposedWhereTheTaggerDoubtsIt(t *testing.T) {
	rare := append(slices.Repeat([]string{"The tea was cold again."}, 40), "They have a [cold|B] now.")
	if e := candidates(t, learned(t, rare), "The tea was cold again.")["cold"]; !e.Known() || e.Inside > -2 {
		t.Errorf("got %+v", e)
	}
}

func TestTheTaggerFindsTheBoundsOfANewPhrase(t *testing.T) {
	var letters []string
	for i := range 60 {
		letters = append(letters, fmt.Sprintf("We wrote to [%s %s|A] about the rent.", transfertest.Word(2*i), transfertest.Word(2*i+1)))
	}
	e := candidates(t, learned(t, letters), "We wrote to quill zed about the rent.")["quill zed"]
	if e.Known() || min(e.Begins, e.Inside, e.Ends) <= 0 || max(e.InsideBefore, e.InsideAfter) >= 0 {
		t.Errorf("got %+v", e)
	}
}

func TestAWordOfAKnownFamilyIsProposed(t *testing.T) {
	e := candidates(t, learned(t, notes), "The tea was nephropathic again.")["nephropathic"]
	if e.Known() || !transfertest.Near(e.LastPrefix, math.Log(10.3/0.3)) {
		t.Errorf("got %+v", e)
	}
}

func TestAnAbbreviationHasTheEvidenceOfItsLongForm(t *testing.T) {
	all := candidates(t, learned(t, notes), "He has chest pain (CP) today. The tea was CP again.")
	if short := all["CP"]; short.Abbreviation != 1 || !short.Known() || short.Terms != all["chest pain"].Terms {
		t.Errorf("got %+v", all)
	}
}

func TestOverlappingCandidatesKnowEachOthersPriors(t *testing.T) {
	all := candidates(t, learned(t, notes), "He has chest pain today.")
	// Chest pain is annotated at all of its 10 occurrences, and pain at 10 of 20.
	if !transfertest.Near(all["pain"].BestLonger, math.Log(10.3/0.3)) || all["chest pain"].BestShorter < all["pain"].Prior {
		t.Errorf("got %+v", all)
	}
}

func TestAListedNameHasALowerBoundAndAnAcronymOnlyAsSpelled(t *testing.T) {
	all := candidates(t, learned(t, notes, "[hay fever|D]", "[AIDS|E]"), "He has hay fever, AIDS, a cold and hearing aids.")
	for words, bounded := range map[string]bool{"hay fever": true, "AIDS": true, "aids": false, "cold": false} {
		if e := all[words]; !e.Known() || (e.MinLogOdds > 0) != bounded {
			t.Errorf("%s: got %+v", words, e)
		}
	}
}

func TestASavedFinderFindsTheSame(t *testing.T) {
	const s = "She has chest pain and a rash today."
	finder := learned(t, notes)
	loaded := phrase.LoadFinder(transfertest.Reopened(func(w *store.Writer) { finder.Save(w, "finder") }), "finder")
	if got, want := candidates(t, loaded, s), candidates(t, finder, s); len(got) == 0 || !maps.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnAbbreviationIsProposedOnlyWhereItIsDefined(t *testing.T) {
	// The added sentences teach the tagger to reject the second CP.
	finder := learned(t, slices.Concat(notes, slices.Repeat([]string{"He left today. The CP was cold again."}, 20)))
	for s, want := range map[string]bool{"He has chest pain (CP) today. The CP was cold again.": true, "He has chest pain (XY) today. The CP was cold again.": false} {
		runs, _ := finder.Find(transfertest.Analysed(t, s, "[x|A]")[0].Document, nil)
		if got := slices.Contains(runs, window.Run{Lo: 7, Hi: 8}); got != want {
			t.Errorf("%s: got %v", s, runs)
		}
	}
}
