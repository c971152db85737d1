package transfer

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// learned returns what a model suggests on its target, and the log of its fitting.
func learned(t *testing.T, in Inputs, sets ...string) (found []corpus.Document, log string) {
	t.Helper()
	var lines bytes.Buffer
	in.Given = false
	m, err := Fit(hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &lines})), settings(t, "", sets...), in)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	return annotate(t, m, in.Target, Options{Fresh: true}), lines.String()
}

func exact(t *testing.T, gold, found []corpus.Document) spaneval.Retrieval {
	return transfertest.Must(spaneval.Evaluate(transfertest.Quiet(t), corpus.Of(gold), corpus.Of(found), nil, "")).Exact
}

// voyages returns documents in which each ship is named once or twice, among other capitalised words.
func voyages(seed uint64, documents int) []corpus.Document {
	random := rand.New(rand.NewPCG(seed, 0))
	name := func(from int) string {
		word := transfertest.Word(from + random.IntN(2*documents))
		return strings.ToUpper(word[:1]) + word[1:]
	}
	texts := make([]string, documents)
	for i := range texts {
		first := int(seed) * 10_000
		texts[i] = fmt.Sprintf("The ferry [%s|SHIP] sailed at dawn. We asked Captain %s about it. Fog held the steamer [%s|SHIP] outside.", name(first), name(0), name(first))
	}
	return transfertest.Documents(texts...)
}

// joined returns each five documents as one.
func joined(all []corpus.Document) (long []corpus.Document) {
	for five := range slices.Chunk(all, 5) {
		d := corpus.Document{ID: five[0].ID}
		for _, part := range five {
			for _, span := range part.Spans {
				d.Spans = append(d.Spans, corpus.Span{Start: len(d.Text) + span.Start, End: len(d.Text) + span.End, Label: span.Label})
			}
			d.Text += part.Text + " "
		}
		long = append(long, d)
	}
	return long
}

// keeping returns the documents with only the spans that keep chooses.
func keeping(all []corpus.Document, keep func(document int) bool) []corpus.Document {
	all = slices.Clone(all)
	for i := range all {
		all[i].Spans = slices.DeleteFunc(slices.Clone(all[i].Spans), func(corpus.Span) bool { return !keep(i) })
	}
	return all
}

func TestUntouchedDocumentsChangeNothing(t *testing.T) {
	for name, c := range map[string]struct{ source, target []corpus.Document }{
		"phrases":  {voyages(1, 120), voyages(2, 20)},
		"passages": {transfertest.Passages{Seed: 1, Documents: 80, Topics: 4}.Generate(), transfertest.Passages{Seed: 2, Documents: 10, Topics: 4}.Generate()},
	} {
		quarter := len(c.source) / 4
		stripped := keeping(c.source, func(i int) bool { return i < quarter })
		want, _ := learned(t, pair(c.source[:quarter], c.target))
		got, log := learned(t, pair(stripped, c.target))
		if !bytes.Equal(transfertest.Encoded(got), transfertest.Encoded(want)) || !strings.Contains(log, "count as untouched") {
			t.Errorf("%s: the result differs from that of the annotated documents alone:\n%s", name, log)
		}
		if _, log := learned(t, pair(stripped, c.target), "training.empty_documents=negative"); !strings.Contains(log, "count as true negatives") {
			t.Errorf("%s: the setting did not decide:\n%s", name, log)
		}
	}
}

func TestDocumentsUnlikeTheAnnotatedOnesAreNegatives(t *testing.T) {
	source := transfertest.Documents(slices.Repeat([]string{"We liked the [soup|FOOD] there.", "We liked the place.", "The [bread|FOOD] was stale.", "The day was long."}, 10)...)
	in := pair(source, transfertest.Documents("We liked the soup and the day."))
	if found, log := learned(t, in); !strings.Contains(log, "count as true negatives") || transfertest.Found(found[0]) != "soup|FOOD" {
		t.Errorf("found %q:\n%s", transfertest.Found(found[0]), log)
	}
	if _, log := learned(t, in, "training.empty_documents=untouched"); !strings.Contains(log, "count as untouched") {
		t.Errorf("the setting did not decide:\n%s", log)
	}
}

func TestAPhraseMarkedOnceIsMarkedEverywhere(t *testing.T) {
	source := transfertest.Documents("Our [bilge pump|PART] failed. We dried the bilge pump. A bilge pump is dear. No bilge pump lasts. Bring a new bilge pump, or a bucket.")
	if found, _ := learned(t, pair(source, source)); transfertest.Found(found[0]) != strings.Join(slices.Repeat([]string{"bilge pump|PART"}, 5), "; ") {
		t.Errorf("found %q", transfertest.Found(found[0]))
	}
	if found, _ := learned(t, pair(source, source), "training.annotation=complete"); len(found[0].Spans) > 1 {
		t.Errorf("from a complete source, found %q", transfertest.Found(found[0]))
	}
	source[0].Checked = true
	if found, _ := learned(t, pair(source, transfertest.Documents("We dried the bilge pump."))); len(found[0].Spans) > 0 {
		t.Errorf("from a checked document, found %q", transfertest.Found(found[0]))
	}
}

func TestAWordThatIsMarkedOnlyInSomeContextsIsNotSpread(t *testing.T) {
	source := transfertest.Documents(slices.Repeat([]string{"We fished from the river [bank|SHORE]. The savings bank shut. My bank sent a bill. A bank lends money."}, 40)...)
	found, log := learned(t, pair(source, transfertest.Documents("They fished from the river bank. The savings bank opened.")))
	if len(found[0].Spans) != 1 || strings.Contains(log, "partly annotated") {
		t.Errorf("found %q:\n%s", transfertest.Found(found[0]), log)
	}
}

func TestAThirdOfTheSpansIsEnough(t *testing.T) {
	for name, c := range map[string]struct{ source, target []corpus.Document }{
		"phrases":  {voyages(1, 200), voyages(2, 30)},
		"passages": {transfertest.Passages{Seed: 1, Documents: 150, Topics: 4}.Generate(), transfertest.Passages{Seed: 2, Documents: 10, Topics: 4}.Generate()},
	} {
		random := rand.New(rand.NewPCG(3, 0))
		found, log := learned(t, pair(keeping(joined(c.source), func(int) bool { return random.IntN(3) == 0 }), c.target), "suggest.threshold=0.5")
		if e := exact(t, c.target, found); e.F1 < 0.9 || !strings.Contains(log, "partly annotated") {
			t.Errorf("%s: got %+v:\n%s", name, e, log)
		}
	}
}

// segmentsOf returns each span as a document of its own.
func segmentsOf(all []corpus.Document) []corpus.Document {
	var texts []string
	for _, d := range all {
		for _, span := range d.Spans {
			texts = append(texts, "["+d.Text[span.Start:span.End]+"|"+span.Label+"]")
		}
	}
	return transfertest.Documents(texts...)
}

func TestTheTargetStandsInForTheTextAroundSegments(t *testing.T) {
	passages := transfertest.Passages{Seed: 2, Documents: 30, Topics: 4}.Generate()
	for i := range passages {
		passages[i].Text += strings.Repeat("The "+transfertest.Word(i)+" "+transfertest.Word(i+1)+" came later. ", 8)
	}
	for name, c := range map[string]struct{ source, target []corpus.Document }{
		"phrases":  {segmentsOf(voyages(1, 60)), voyages(1, 60)[:40]},
		"passages": {segmentsOf(transfertest.Passages{Seed: 1, Documents: 30, Topics: 4}.Generate()), passages},
	} {
		found, log := learned(t, pair(c.source, c.target))
		if e := exact(t, c.target, found); e.F1 < 0.85 || !strings.Contains(log, "stands in") {
			t.Errorf("%s: got %+v:\n%s", name, e, log)
		}
		if _, log := learned(t, pair(c.source, c.source)); strings.Contains(log, "stands in") {
			t.Errorf("%s: a target of segments was taken for running text:\n%s", name, log)
		}
	}
}

func TestASegmentMayComeOnceForEachOfItsLabels(t *testing.T) {
	together := segmentsOf(transfertest.Passages{Seed: 1, Documents: 30, Topics: 4}.Generate())
	var apart []corpus.Document
	for i, segment := range together {
		second := segment.Spans[0]
		second.Label += "b"
		apart = append(apart, segment, corpus.Document{ID: segment.ID + "b", Text: segment.Text, Spans: []corpus.Span{second}})
		together[i].Spans = []corpus.Span{segment.Spans[0], second}
	}
	target := transfertest.Passages{Seed: 2, Documents: 30, Topics: 4}.Generate()
	got, log := learned(t, pair(apart, target))
	want, _ := learned(t, pair(together, target))
	if !strings.Contains(log, "stands in") || string(transfertest.Encoded(got)) != string(transfertest.Encoded(want)) {
		t.Errorf("got %s, want %s:\n%s", transfertest.Found(got[0]), transfertest.Found(want[0]), log)
	}
}

func TestThePublishedMethodReadsNoTargetBesideSegments(t *testing.T) {
	in := pair(segmentsOf(voyages(1, 10)), nil)
	in.Target = func(func(corpus.Document, error) bool) { t.Error("the target was read") }
	fit(t, settings(t, baseline), in)
}

func TestTheTargetDoesNotStandInWhereEachPassageHasItsOwnLabel(t *testing.T) {
	var source []corpus.Document
	for i := range 2000 {
		content := "The " + transfertest.Word(i) + " came long before the " + transfertest.Word(i+1) + " did."
		source = append(source, corpus.Document{ID: transfertest.Word(i), Text: content, Spans: []corpus.Span{{End: len(content), Label: content}}})
	}
	target := transfertest.Documents(strings.Repeat("Nothing happened there for years. ", 9) + source[7].Text)
	found, log := learned(t, pair(source, target))
	if strings.Contains(log, "stands in") || !slices.ContainsFunc(found[0].Spans, func(s corpus.Span) bool { return s.Label == source[7].Text }) {
		t.Errorf("got %v:\n%s", found[0].Spans, log)
	}
}

func TestSingleDecisionsSayNothingOfOtherText(t *testing.T) {
	source := transfertest.Documents("He has a [fever|ILL] today.", "She had a [rash|ILL] then.", "A [rash|ILL] and a [fever|ILL] came.")
	review := transfertest.Documents("A fever, a rash, a fever, a rash, a fever and a rash came with [gout|ILL].")
	for name, c := range map[string]struct {
		checked  bool
		rejected []corpus.Rejection
		want     string
	}{
		"one span": {false, nil, "fever|ILL; rash|ILL; gout|ILL"},
		"rejected": {false, []corpus.Rejection{{Start: 2, End: 7, Label: "ILL"}, {Start: 19, End: 24, Label: "ILL"}, {Start: 36, End: 41, Label: "ILL"}}, "rash|ILL; gout|ILL"},
		"checked":  {true, nil, "gout|ILL"},
	} {
		review[0].Checked, review[0].Rejected = c.checked, c.rejected
		in := pair(source, transfertest.Documents("His fever, her rash and their gout."))
		in.Reviewed = corpus.Of(review)
		if found, _ := learned(t, in); transfertest.Found(found[0]) != c.want {
			t.Errorf("%s: found %q, want %q", name, transfertest.Found(found[0]), c.want)
		}
	}
}

func TestARejectedPassageIsLearnedAsANegative(t *testing.T) {
	source := transfertest.Passages{Seed: 1, Documents: 6, Topics: 2}.Generate()
	first := source[0].Text[:source[0].Spans[0].End]
	second := source[0].Text[source[0].Spans[1].Start:source[0].Spans[1].End]
	review := transfertest.Documents(first + " " + second)
	scores := func(rejected ...corpus.Rejection) (byLabel map[string]float32) {
		review[0].Rejected = rejected
		in := pair(source, transfertest.Documents(second+" Then it rained. "+first))
		in.Reviewed = corpus.Of(review)
		found, _ := learned(t, in)
		byLabel = map[string]float32{}
		for _, span := range found[0].Spans {
			byLabel[span.Label] = span.Score
		}
		return byLabel
	}
	before, after := scores(), scores(corpus.Rejection{End: len(first), Label: "L000"})
	if after["L000"] > before["L000"]/2 || after["L001"] < 0.9*before["L001"] || before["L001"] == 0 {
		t.Errorf("the scores went from %v to %v", before, after)
	}
}

func TestAQuestionMarkIsNoLabelAndNoNegative(t *testing.T) {
	source := transfertest.Documents("He has [gout|ILL].", "Is it [gout|?], or [gout|?] again, or [gout|?] still?", "It is [gout|?], not [mumps|?] or [gout|?].")
	found, log := learned(t, pair(source, transfertest.Documents("Her gout came back.")))
	if transfertest.Found(found[0]) != "gout|ILL" || found[0].Spans[0].Score < 0.4 || !strings.Contains(log, "labels=1") {
		t.Errorf("found %+v:\n%s", found[0].Spans, log)
	}
}

func TestWithAnEncoderSegmentsLeadToPhrasesThatTheyLack(t *testing.T) {
	// The segments have half of the names of one word, and no name of two.
	name := func(i int) string { return strings.ToUpper(transfertest.Word(i)[:1]) + transfertest.Word(i)[1:] }
	var listed []string
	for i := range 100 {
		listed = append(listed, "["+name(100+2*i)+"|PERSON]")
	}
	texts := make([]string, 50)
	for i := range 400 {
		whole := name(100 + i%200)
		if i%3 == 0 {
			whole = name(100+2*(i%97)) + " " + whole
		}
		texts[i/8] += fmt.Sprintf("then the %s met [%s|PERSON] at the %s %s. ", transfertest.Word(i%13), whole, transfertest.Word(i%17), transfertest.Word(i%19))
	}
	target := transfertest.Documents(texts...)
	in := pair(transfertest.Documents(listed...), target)
	if e := exact(t, target, annotate(t, fit(t, withTinyEncoder(t), in), in.Target, Options{Fresh: true})); e.F1 < 0.85 {
		t.Errorf("got %+v", e)
	}
}
