package triage

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
)

// annotated returns a document with a label on the first occurrence of each phrase: label, phrase, label...
func annotated(id, text string, pairs ...string) corpus.Document {
	document := corpus.Document{ID: id, Text: text}
	for pair := range slices.Chunk(pairs, 2) {
		before, _, _ := strings.Cut(text, pair[1])
		start := utf8.RuneCountInString(before)
		document.Spans = append(document.Spans, corpus.Span{Start: start, End: start + utf8.RuneCountInString(pair[1]), Label: pair[0]})
	}
	return document
}

// listed writes annotations as "label=text", with "?" after a suggestion.
func listed(text string, spans []corpus.Span) string {
	var all []string
	for _, span := range spans {
		all = append(all, span.Label+"="+excerpt(text, span.Start, span.End)+map[bool]string{true: "?"}[span.Suggested])
	}
	return strings.Join(all, "|")
}

func TestAnnotationsCarryOver(t *testing.T) {
	const first, second = "Zoë sailed from Málaga to Oslo with a cargo of oranges.", "The voyage took nine stormy weeks."
	documents := []corpus.Document{annotated("log", first+" "+second, "port", "Málaga", "port", "Oslo", "trip", "oranges. The voyage")}
	for text, want := range map[string]string{
		"Ünrelated 🍊 words. " + first + "\n" + second:                "port=Málaga|port=Oslo|trip=oranges.\nThe voyage",
		second + " " + first:                                         "trip=The voyage|port=Málaga|port=Oslo|trip=oranges.",
		"With a cargo of oranges, Zoë sailed from Málaga to Bergen.": "trip=oranges?|port=Málaga?",
		"Nobody wrote this about Oslo before today.":                 "",
	} {
		if got := listed(text, run(t, documents, numbered(text)).Verdicts[0].Spans); got != want {
			t.Errorf("%q got %q, want %q", text, got, want)
		}
	}
}

func TestAnAnnotationWithGapsKeepsThem(t *testing.T) {
	documents := numbered("Left and right lungs were clear.")
	documents[0].Spans = []corpus.Span{{End: 20, Label: "organ", Fragments: []corpus.Fragment{{End: 4}, {Start: 15, End: 20}}}}
	got := run(t, documents, numbered("Hello. "+documents[0].Text)).Verdicts[0].Spans
	want := []corpus.Span{{Start: 7, End: 27, Label: "organ", Fragments: []corpus.Fragment{{Start: 7, End: 11}, {Start: 22, End: 27}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestRankingCountsNearCopiesOnce(t *testing.T) {
	a, b, news, other := prose(0, 10), prose(1, 10), prose(2, 8), prose(3, 5)
	overlapping := slices.Clone(news)
	for i := range overlapping {
		overlapping[i] = strings.TrimSuffix(overlapping[i], ".") + " too."
	}
	var got []string
	for _, v := range run(t, numbered(join(a), join(b)), numbered(
		join(a, news), join(b, other), join(a, overlapping), join(b, news[:6], prose(4, 1)), join(a),
	)).Verdicts {
		got = append(got, fmt.Sprintf("%d:%d:%s", v.Rank, v.Adds, v.CopyOf))
	}
	if want := []string{"4:0:2", "2:60:", "1:104:", "3:12:", "0:0:"}; !slices.Equal(got, want) {
		t.Errorf("rank, words and original are %v, want %v", got, want)
	}
}

func TestAccepted(t *testing.T) {
	a, b := prose(0, 6), prose(1, 6)
	const harbour, news = "Ferries leave the Old Harbour.", "A storm wrecked cranes, sheds and boats at the Old Harbour yesterday evening."
	documents := []corpus.Document{annotated("a", join(a), "first", a[0]), annotated("b", join(b), "first", b[0], "last", b[5]), {ID: "c", Text: harbour}}
	extension := join(a) + " " + news
	candidates := []corpus.Document{
		annotated("a", extension, "place", "Old Harbour", "first", a[0]),
		{ID: "copy", Text: extension},
		{ID: "b2", Text: join(b[:3], prose(2, 3))},
		{ID: "b3", Text: join(b[:4], prose(3, 2))},
		{ID: "stray", Text: join(prose(4, 5))},
	}
	var got []string
	for _, d := range must(corpus.Collect(run(t, documents, candidates).Accepted())) {
		got = append(got, d.ID+": "+listed(d.Text, d.Spans))
	}
	want := []string{"a: first=" + a[0], "b2: first=" + b[0], "c: place=Old Harbour?", "b3: first=" + b[0], "a-2: place=Old Harbour|first=" + a[0]}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if documents[1].ID != "b" || documents[2].Spans != nil {
		t.Error("the original corpus was changed")
	}
}

func TestAPassagesLabelIsOfferedToSentencesLikeIt(t *testing.T) {
	const old, news = "Floods closed bridges, schools, shops, roads.", "Floods closed bridges, ruining harvests nationwide."
	a := join(prose(0, 5))
	v := run(t, numbered(a, old), []corpus.Document{annotated("n", a+" "+news, "flood", news)}).Verdicts[0]
	if len(v.Offers) != 1 || v.Offers[0].Document != "1" || listed(old, []corpus.Span{v.Offers[0].Span}) != "flood="+old+"?" {
		t.Errorf("got %+v from %+v", v.Offers, v.Curve)
	}
}

func TestOffersAreLimited(t *testing.T) {
	var texts []string
	for i := range MaxOffers + 20 {
		texts = append(texts, fmt.Sprintf("Ship%d docked in Oslo.", i))
	}
	a := join(prose(0, 5))
	candidate := annotated("n", a+" Snow fell heavily across Oslo last night.", "city", "Oslo")
	if offers := run(t, numbered(append(texts, a)...), []corpus.Document{candidate}).Verdicts[0].Offers; len(offers) != MaxOffers {
		t.Errorf("got %d offers", len(offers))
	}
}

func TestAnOfferOfTwoCandidatesJoinsItsDocumentOnce(t *testing.T) {
	const old = "Ships docked in Oslo."
	a, b := join(prose(0, 5)), join(prose(1, 5))
	result := run(t, numbered(a, b, old), []corpus.Document{
		annotated("x", a+" Snow fell heavily across Oslo last night.", "city", "Oslo"),
		annotated("y", b+" Voters throughout Oslo elected another mayor.", "city", "Oslo"),
	})
	for _, v := range result.Verdicts {
		if len(v.Offers) != 1 || v.CopyOf != "" {
			t.Fatalf("%s has the offers %+v, and is a copy of %q", v.ID, v.Offers, v.CopyOf)
		}
	}
	if got := listed(old, must(corpus.Collect(result.Accepted()))[2].Spans); got != "city=Oslo?" {
		t.Errorf("got %s", got)
	}
}
