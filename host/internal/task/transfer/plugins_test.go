package transfer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

// offer makes a strategy the built-in "mine" for one test.
func offer[S any](t *testing.T, kind *strategy.Kind[S], s S) {
	before := *kind
	*kind = kind.With(sdk.Plugin[S]{Name: "mine", New: func(sdk.Values) (S, error) { return s, nil }})
	t.Cleanup(func() { *kind = before })
}

func wordsOnly(t *testing.T, sets ...string) *Config {
	return settings(t, "", append([]string{"encoder.use=none"}, sets...)...)
}

// quoted returns each span as text=label.
func quoted(d corpus.Document) string {
	var all []string
	for _, span := range d.Spans {
		all = append(all, string([]rune(d.Text)[span.Start:span.End])+"="+span.Label)
	}
	return strings.Join(all, ", ")
}

// marked returns a document in which every match of a pattern has a label.
func marked(text, pattern, label string) corpus.Document {
	d := corpus.Document{ID: text, Text: text}
	for _, match := range regexp.MustCompile(pattern).FindAllStringIndex(text, -1) {
		d.Spans = append(d.Spans, corpus.Span{Start: match[0], End: match[1], Label: label})
	}
	return d
}

func drugs() []corpus.Document {
	return []corpus.Document{
		marked("She takes aspirin daily.", "aspirin", "Drug"), marked("He was given aspirin too.", "aspirin", "Drug"),
		marked("A fever came on.", "fever", "Sign"), marked("Then the fever fell.", "fever", "Sign"),
	}
}

// matcher proposes the matches of patterns, each with the label and score of its span.
type matcher map[string]sdk.Span

func (m matcher) Propose(d sdk.Document) (spans []sdk.Span, _ error) {
	for pattern, span := range m {
		for _, match := range regexp.MustCompile(pattern).FindAllStringIndex(d.Text, -1) {
			span.Start, span.End = uint32(match[0]), uint32(match[1])
			spans = append(spans, span)
		}
	}
	return spans, nil
}

func TestLabelledProposalsJoinTheSuggestionsOrReplaceThem(t *testing.T) {
	offer[sdk.Proposer](t, &strategy.Proposer, matcher{"hay fever": {Label: "Sign"}, "Über": {Label: "Drug", Score: 0.3}, "rin d": {Label: "Sign", Score: 0.01}})
	for sets, want := range map[string]string{
		"proposer.use=none":                       "aspirin=Drug, fever=Sign",
		"proposer.use=mine":                       "Über=Drug, aspirin=Drug, hay fever=Sign",
		"proposer.use=mine suggest.threshold=0.4": "aspirin=Drug, hay fever=Sign",
		"proposer.use=mine proposer.replace=true": "Über=Drug, rin d=Sign, hay fever=Sign",
	} {
		if got := quoted(suggest(t, wordsOnly(t, strings.Fields(sets)...), drugs(), "Über takes aspirin daily for hay fever.", Options{})); got != want {
			t.Errorf("%s: got %q, want %q", sets, got, want)
		}
	}
}

// Only the proposer knows which words are drugs, so the calibrator must learn to trust it.
func TestTheCalibratorLearnsFromProposals(t *testing.T) {
	var source []corpus.Document
	var names []string
	for i := range 201 {
		words := []string{transfertest.Word(4 * i), transfertest.Word(4*i + 1), transfertest.Word(4*i + 2), transfertest.Word(4*i + 3)}
		names = append(names, words[i*i/7%4])
		source = append(source, marked(strings.Join(words, " plus "), `\b`+names[i]+`\b`, "Drug"))
	}
	offer[sdk.Proposer](t, &strategy.Proposer, matcher{`\b(` + strings.Join(names, "|") + `)\b`: {}})
	for use, finds := range map[string]bool{"none": false, "mine": true} {
		got := quoted(suggest(t, wordsOnly(t, "proposer.use="+use), source[:200], source[200].Text, Options{}))
		if (got == names[200]+"=Drug") != finds {
			t.Errorf("with %s it found %q, where the drug is %s", use, got, names[200])
		}
	}
}

// parity tells a candidate's label by a sign, which no built-in feature shows.
type parity struct{}

func (parity) Extract(d sdk.Document, candidates []sdk.Candidate) (features []sdk.Feature, _ error) {
	for i := range candidates {
		features = append(features, sdk.Feature{Candidate: uint32(i), Name: "even", Value: float32(1 - 2*(len(d.Text)%2))})
	}
	return features, nil
}

func TestFeaturesOfEitherSignAreLearned(t *testing.T) {
	offer[sdk.Features](t, &strategy.Features, parity{})
	var source []corpus.Document
	for i := range 20 {
		source = append(source, marked("word"+strings.Repeat(" ", i), "word", fmt.Sprint("L", i%2)))
	}
	for _, replace := range []string{"false", "true"} {
		m := fit(t, wordsOnly(t, "features.use=mine", "features.replace="+replace), pair(source, source))
		for i, d := range annotate(t, m, corpus.Of(source), Options{Given: true}) {
			if quoted(d) != quoted(source[i]) {
				t.Fatalf("replace = %s: document %d got %s", replace, i, quoted(d))
			}
		}
	}
}

// contrarian votes for the last label, and notes the length of the embeddings that it is given.
type contrarian struct{ width *atomic.Int64 }

func (contrarian) ScorerEmbeds() int { return 1 }

func (contrarian) Fit(t sdk.Training) ([]byte, error) {
	if rows := t.Instances.Embeddings.Len(); rows != 0 && rows != len(t.Weights) || t.Gold.Len() != len(t.Instances.Texts) {
		return nil, fmt.Errorf("%d embeddings for %d instances", rows, len(t.Weights))
	}
	return []byte{byte(len(t.Labels) - 1)}, nil
}

func (c contrarian) Score(saved []byte, instances sdk.Instances) (votes []sdk.Vote, _ error) {
	c.width.Store(int64(len(instances.Embeddings.Values) / len(instances.Texts)))
	for i := range instances.Texts {
		votes = append(votes, sdk.Vote{Instance: uint32(i), Label: uint32(saved[0]), Probability: 0.1})
	}
	return votes, nil
}

func TestAScorerJoinsTheOthersOrReplacesThem(t *testing.T) {
	scorer, target := contrarian{new(atomic.Int64)}, corpus.Of(drugs()[:1])
	offer[sdk.Scorer](t, &strategy.Scorer, scorer)
	for _, c := range []struct {
		replace, encoder, want string
		width                  int64
	}{{"false", "none", "aspirin=Drug", 0}, {"true", "none", "aspirin=Sign", 0}, {"true", encodertest.Folder(t), "aspirin=Sign", 3 * 64}} {
		m := fit(t, wordsOnly(t, "scorer.use=mine", "scorer.replace="+c.replace, "encoder.use="+c.encoder, "adapter=[]"), pair(drugs(), drugs()))
		if got := quoted(annotate(t, m, target, Options{Given: true})[0]); got != c.want || scorer.width.Load() != c.width || m.SavedBytes() != 2 {
			t.Errorf("%+v: got %s, embeddings of %d and %d saved bytes", c, got, scorer.width.Load(), m.SavedBytes())
		}
	}
}

// rewriter relabels what was suggested, and adds the first word twice.
type rewriter struct{}

func (rewriter) Decode(d sdk.Document, candidates, suggested []sdk.Span) (spans []sdk.Span, _ error) {
	for _, span := range suggested {
		if slices.ContainsFunc(candidates, func(c sdk.Span) bool { return c.Start == span.Start && c.Label == span.Label }) {
			span.Label = "Sign"
			spans = append(spans, span)
		}
	}
	first := sdk.Span{End: d.Words[0].End, Label: "Drug", Score: 0.5}
	return append(spans, first, first), nil
}

func TestADecoderHasTheLastWordButKeepsGivenSpans(t *testing.T) {
	offer[sdk.Decoder](t, &strategy.Decoder, rewriter{})
	m := fit(t, wordsOnly(t, "decoder.use=mine"), pair(drugs(), drugs()))
	target := corpus.Of([]corpus.Document{{Text: "Über takes aspirin daily.", Spans: []corpus.Span{{Start: 11, End: 18}}}})
	for options, want := range map[Options]string{{Fresh: true}: "Über=Drug, aspirin=Sign", {Given: true}: "aspirin=Sign"} {
		if got := quoted(annotate(t, m, target, options)[0]); got != want {
			t.Errorf("%+v: got %q, want %q", options, got, want)
		}
	}
}

func TestATokenizersSentencesAreTheCandidates(t *testing.T) {
	const line = "The staff were rude. The crew never smiled."
	got := suggest(t, wordsOnly(t, "tokenizer.use=lines"), transfertest.Read(t, bundled+"source.jsonl"), "Hello\nGood. "+line, Options{})
	if !strings.Contains(quoted(got), "Good. "+line+"=staff") {
		t.Errorf("got %s", quoted(got))
	}
}

func TestAModelCarriesItsPlugins(t *testing.T) {
	for _, in := range []Inputs{bundledPair(t), pair(drugs(), drugs())} {
		m := fit(t, wordsOnly(t, "tokenizer.use=whitespace", "proposer.use=clauses", "features.use=affixes",
			"scorer.use=naive-bayes", "decoder.use=best", "selector.use=random"), in)
		var file bytes.Buffer
		if err := m.Save(&file); err != nil {
			t.Fatal(err)
		}
		read := func(sets ...string) (*Model, error) {
			return Read(transfertest.Quiet(t), "model", bytes.NewReader(file.Bytes()), settings(t, "", sets...))
		}
		loaded, options := transfertest.Must(read("features.use=affixes")), Options{Fresh: true, Explain: true}
		want := transfertest.Encoded(annotate(t, m, in.Target, options))
		if !bytes.Equal(transfertest.Encoded(annotate(t, loaded, in.Target, options)), want) || len(loaded.Plugins.Selector) != 1 {
			t.Error("the loaded model differs")
		}
		if len(transfertest.Must(read("decoder=[]")).Plugins.Decoders) > 0 {
			t.Error("the decoder stayed")
		}
		if _, err := read("tokenizer.use=lines"); !strings.Contains(fmt.Sprint(err), "train again") {
			t.Errorf("another tokenizer gave %v", err)
		}
	}
}

// eraser maps every source vector to zero.
type eraser struct{ calls *atomic.Int64 }

func (eraser) Rounds() int                             { return 1 }
func (eraser) Maps() int                               { return 1 }
func (eraser) Adapt(sdk.Situation) (sdk.Advice, error) { return sdk.Advice{}, nil }

func (e eraser) Map(_, _, mapping sdk.Dense) error {
	e.calls.Add(1)
	clear(mapping.Values)
	return nil
}

func TestAnAdapterMapsTheVectorsOfWordsByLayerAndOfPassages(t *testing.T) {
	mapper, encoder := eraser{new(atomic.Int64)}, "encoder.use="+encodertest.Folder(t)
	offer[sdk.Adapter](t, &strategy.Adapter, mapper)
	for calls, in := range map[int64]Inputs{3: pair(drugs(), drugs()), 1: bundledPair(t)} {
		mapper.calls.Store(0)
		with := func(set string) []byte {
			return transfertest.Encoded(annotate(t, fit(t, settings(t, "", encoder, set), in), in.Target, Options{Given: true}))
		}
		if bytes.Equal(with("adapter=[]"), with("adapter.use=mine")) || mapper.calls.Load() != calls {
			t.Errorf("the map had no effect, or took %d calls and not %d", mapper.calls.Load(), calls)
		}
	}
}

func TestAPluginThatWouldHaveNoEffectIsRefused(t *testing.T) {
	offer[sdk.Adapter](t, &strategy.Adapter, eraser{})
	for _, sets := range []string{
		"proposer.use=capitals", "scorer.use=naive-bayes training.enabled=false", "adapter.use=mine",
		"decoder.use=best decoder.replace=true", "features.replace=true",
	} {
		in := pair(drugs(), drugs())
		in.Find = false
		if _, err := Fit(transfertest.Quiet(t), wordsOnly(t, strings.Fields(sets)...), in); !strings.Contains(fmt.Sprint(err), "would have no effect") {
			t.Errorf("%s: got %v", sets, err)
		}
	}
}

func TestAQueueKeepsTheMostUncertainOfManyDocuments(t *testing.T) {
	queue := fit(t, wordsOnly(t), pair(drugs(), drugs())).NewQueue()
	for i := range 5 * MaxPool {
		span := corpus.Span{End: 1, Label: "Drug", Score: 0.9, Suggested: true}
		if i%MaxPool == 7 {
			span.Score = 0.5
		}
		queue.Add(corpus.Document{ID: fmt.Sprint(i), Text: "x", Spans: []corpus.Span{span}, Checked: i == 7})
	}
	ids, err := queue.Next(t.Context(), 5)
	if want := []string{"2007", "4007", "6007", "8007", "0"}; err != nil || !slices.Equal(ids, want) || len(queue.pool) != MaxPool {
		t.Errorf("got %v and %v from a pool of %d", ids, err, len(queue.pool))
	}
}
