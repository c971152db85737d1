package window

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/sdk"
)

type even struct{}

func (even) Influence(_ []sdk.Window, weights []float32) error {
	for i := range weights {
		weights[i] = 1
	}
	return nil
}

func analysed(t *testing.T, s string) *Document {
	t.Helper()
	analyzer, err := text.New(text.Settings{Language: "en", Lowercase: true, StopWords: true, Stem: true})
	if err != nil {
		t.Fatal(err)
	}
	scanner := text.NewScanner(func(spelling string) Form { return NewForm(spelling, analyzer.Word(spelling)) })
	tokens := scanner.Scan(nil, s)
	return NewDocument(s, tokens, scanner.Forms, *config.Default[Settings]())
}

func TestAWindowHasColumnsOfEveryGroup(t *testing.T) {
	doc := analysed(t, "Doctors saw the Red eyes, twice.")
	extractor := NewExtractor(*config.Default[Settings](), even{})
	extractor.Names = map[uint64]string{}
	if err := extractor.Extract(&Features{}, doc, []Span{doc.At(text.Range{Start: 16, End: 24})}); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"context:doctor", "context:saw", "context:twice", "gram:<eye", "gram:<red", "gram:eyes", "gram:red>", "gram:yes>",
		"neighbour:+1 ,", "neighbour:+1 twice", "neighbour:-1 the", "neighbour:-2 saw", "pair:red eye",
		"phrase:as red eyes", "phrase:red eye", "position:after 2", "position:length 2", "position:tenth 5",
		"shape:Xx", "shape:Xx eye", "word:eye", "word:red",
	}
	if got := slices.Sorted(maps.Values(extractor.Names)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestUnknownWordsKeepTheirShareOfAWindow(t *testing.T) {
	settings := *config.Default[Settings]()
	settings.Columns.Groups = []string{"word"}
	extractor, columns := NewExtractor(settings, even{}), NewVocabulary()
	extract := func(s string) (features Features) {
		doc := analysed(t, s)
		if err := extractor.Extract(&features, doc, doc.Parts(1)); err != nil {
			t.Fatal(err)
		}
		return features
	}
	known := extract("oak")
	columns.Learn(known.All)
	columns.FitIDF([]sdk.Matrix{columns.Sum(known, &sparse.Accumulator{})})
	features := extract("oak elm")
	columns.Number(features)
	m := columns.Sum(features, &sparse.Accumulator{})
	columns.Weigh(m)
	// Of one window, oak has idf 1 and an unknown word 1 + ln 2.
	want := 1 / math.Hypot(1, 1+math.Ln2)
	if !slices.Equal(m.Columns, []uint32{uint32(Word), Unknown}) || math.Abs(float64(m.Values[1])-want) > 1e-6 {
		t.Errorf("got %+v, want oak at %v", m, want)
	}
}

func TestAbbreviations(t *testing.T) {
	for s, want := range map[string]string{
		"She has acute renal failure (ARF).":         "acute renal failure",
		"It is the heat shock protein (HSP; below).": "heat shock protein",
		"We met in the old town (Paris).":            "",
		"A dose of it (mg) was given.":               "",
	} {
		doc, got := analysed(t, s), ""
		for _, long := range doc.Expansions {
			got = doc.Over(long).Of(s)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", s, got, want)
		}
	}
}

func TestATableNumbersKeysInOrder(t *testing.T) {
	var table Table
	for round := range 2 {
		for i := range uint64(5000) {
			if number, added := table.Add(Mix(1, i)); number != uint32(i) || added != (round == 0) {
				t.Fatalf("key %d got %d, added %v", i, number, added)
			}
		}
	}
	if _, found := table.Find(Mix(2, 0)); found {
		t.Error("a key that was never added was found")
	}
}
