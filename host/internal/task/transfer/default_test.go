package transfer

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

var clinic = transfertest.Documents(
	"The child had a [fever|fever] on Monday. [Please call the ward before you come back to see us.|contact] The bus was late.",
	"She reported [chest pain|angina] after the walk. The weather was mild. [Call the ward on this number if you need us.|contact]",
	"His [fever|fever] has gone. [The invoice must be paid within thirty days of the visit.|billing] We spoke about football.",
	"No [chest pain|angina] was seen today. The garden looks fine. [Your invoice is due and must be paid by bank transfer.|billing]",
)

func TestItFindsPhrasesAndPassagesAndHoldsBack(t *testing.T) {
	const target = "🙂 He woke with chest pain. The train was on time. This invoice must be paid soon. The invoice is due within thirty days. Nothing else."
	got := transfertest.Found(suggest(t, config.Default[Config](), clinic, target, Options{}))
	if want := "chest pain|angina; This invoice must be paid soon. The invoice is due within thirty days.|billing"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPlaceCanHaveSeveralLabels(t *testing.T) {
	got := transfertest.Found(suggest(t, config.Default[Config](), clinic, "Call the ward on this number, since the invoice must be paid by bank transfer.", Options{}))
	if !strings.Contains(got, "|billing") || !strings.Contains(got, "|contact") {
		t.Errorf("got %q", got)
	}
}

func TestOneExampleALabelInThreeLanguages(t *testing.T) {
	for _, c := range []struct {
		source       []string
		target, want string
	}{
		{
			[]string{"The patient has had [headaches|head] for a week.", "She came to us with a [swollen knee|knee]."},
			"He told us of a headache and of swollen knees.", "headache|head; swollen knees|knee",
		},
		{
			[]string{"Der Patient hat seit einer Woche [Kopfschmerzen|head].", "Sie kam mit einem [geschwollenen Knie|knee] zu uns."},
			"Er hat einen Kopfschmerz und ein geschwollenes Knie.", "Kopfschmerz|head; geschwollenes Knie|knee",
		},
		{
			[]string{"يعاني المريض من [الصداع|head] منذ أسبوع.", "جاءت إلى العيادة بسبب [تورم الركبة|knee] في الصباح."},
			"لديه صداع مع تورم ركبة.", "صداع|head; تورم ركبة|knee",
		},
	} {
		if got := transfertest.Found(suggest(t, config.Default[Config](), transfertest.Documents(c.source...), c.target, Options{})); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnAbbreviationCountsAsItsLongForm(t *testing.T) {
	const target = "Chest pain (CP) is common. We saw [CP|?] twice."
	if got := transfertest.Found(suggest(t, config.Default[Config](), clinic, target, Options{Fresh: true})); got != "Chest pain|angina; CP|angina; CP|angina" {
		t.Errorf("got %q", got)
	}
	if got := transfertest.Found(suggest(t, settings(t, "", "columns.abbreviations=false"), clinic, target, Options{Fresh: true})); got != "Chest pain|angina" {
		t.Errorf("without the setting, got %q", got)
	}
}

func TestATableAddsLabelsAndNames(t *testing.T) {
	in := pair(clinic, transfertest.Documents("A high temperature, a fever and hives."))
	in.Labels = []corpus.Label{{ID: "L50", Name: "Urticaria", Synonyms: []string{"hives"}}, {ID: "fever", Name: "Pyrexia", Synonyms: []string{"high temperature"}}}
	d := annotate(t, fit(t, config.Default[Config](), in), in.Target, Options{})[0]
	if transfertest.Found(d) != "high temperature|fever; fever|fever; hives|L50" || d.Spans[1].Name != "Pyrexia" || d.Spans[2].Name != "Urticaria" {
		t.Errorf("got %q: %+v", transfertest.Found(d), d.Spans)
	}
}

func TestVectorsReachWordsThatTheSourceLacks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "words.vec")
	if err := os.WriteFile(path, []byte("3 2\nfever 1 0\ninvoice 0 1\npyrexia 0.9 0.1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	cfg := settings(t, baseline, "windows.size=1")
	if got := transfertest.Found(suggest(t, cfg, clinic, "pyrexia", Options{})); got != "" {
		t.Errorf("without vectors, got %q", got)
	}
	cfg.Columns.Vectors = config.Path(path)
	if got := transfertest.Found(suggest(t, cfg, clinic, "pyrexia", Options{})); got != "pyrexia|fever" {
		t.Errorf("with vectors, got %q", got)
	}
}

func TestReviewedDocumentsTeachAndPassThrough(t *testing.T) {
	reviewed := transfertest.Documents("Gold fever gripped the town. Then a [rash|rash] appeared.", "Football fever is back. Election fever too. The [rash|rash] itched.")
	target := transfertest.Documents(reviewed[0].Text, "Gold fever again. He has a rash.")
	in := pair(clinic, target)
	if got := transfertest.Found(annotate(t, fit(t, config.Default[Config](), in), in.Target, Options{})[1]); got != "fever|fever" {
		t.Fatalf("before the review, got %q", got)
	}
	reviewed[0].Checked, reviewed[1].Checked = true, true
	in.Reviewed = corpus.Of(reviewed)
	out := annotate(t, fit(t, config.Default[Config](), in), in.Target, Options{})
	if !reflect.DeepEqual(out[0].Spans, reviewed[0].Spans) || !out[0].Checked || transfertest.Found(out[1]) != "rash|rash" {
		t.Errorf("after the review, got %+v", out)
	}
}

func TestAModelsReviewsMatchOnlyTheSameWords(t *testing.T) {
	const text = "The child had a fever on Monday and was sent home from school."
	for reviewed, want := range map[string]bool{
		text + "\r\n": true,
		"The child had a fever on Monday and was sent home from School.": false,
		"Another document that only has the same id.":                    false,
	} {
		if _, got := dataset.NewReviews(transfertest.Documents(reviewed)).Find(transfertest.Documents(text)[0]); got != want {
			t.Errorf("%q: got %v", reviewed, got)
		}
	}
}

func TestSuggestionsAreReplacedAndPeoplesSpansStay(t *testing.T) {
	in := pair(clinic, transfertest.Documents("A [fever|fever], some chest pain and a [cough|mine]."))
	m := fit(t, config.Default[Config](), in)
	first := annotate(t, m, in.Target, Options{})
	if got := transfertest.Found(first[0]); got != "fever|fever; cough|mine; chest pain|angina" || first[0].Spans[0].Suggested || !first[0].Spans[2].Suggested {
		t.Fatalf("got %q: %+v", got, first[0].Spans)
	}
	if second := annotate(t, m, corpus.Of(first), Options{}); !bytes.Equal(transfertest.Encoded(first), transfertest.Encoded(second)) {
		t.Errorf("a second run gave %q", transfertest.Found(second[0]))
	}
}

func TestExplanationsNameTheWordsAndTheNearestExample(t *testing.T) {
	d := suggest(t, config.Default[Config](), clinic, "[Pay it by bank transfer.|?]", Options{Given: true, Explain: true})
	e := d.Spans[0].Explanation
	if d.Spans[0].Label != "billing" || !slices.Contains(e.Words, "bank") && !slices.Contains(e.Words, "transfer") {
		t.Errorf("got %+v, %+v", d.Spans[0], e)
	}
	if x := e.Example; x.Document != "d3" || x.Text != clinic[3].Text[x.Start:x.End] || x.End != len(clinic[3].Text) {
		t.Errorf("the example is %+v", x)
	}
}

func TestTheThresholdTradesPrecisionForRecall(t *testing.T) {
	in := bundledPair(t)
	count := func(threshold string) (n int) {
		for _, d := range annotate(t, fit(t, settings(t, "", "suggest.threshold="+threshold), in), in.Target, Options{Fresh: true}) {
			n += len(d.Spans)
		}
		return n
	}
	if bold, careful := count("0.05"), count("0.8"); careful == 0 || bold <= careful {
		t.Errorf("%d suggestions at 0.05 and %d at 0.8", bold, careful)
	}
}

func TestTargetLabelsAreNeverReadNorItsPlacesUnlessGiven(t *testing.T) {
	source, gold := transfertest.Read(t, bundled+"source.jsonl"), transfertest.Read(t, bundled+"target.jsonl")
	var masked, bare []corpus.Document
	for _, d := range gold {
		d.Spans = slices.Clone(d.Spans)
		for i := range d.Spans {
			d.Spans[i].Label = "?"
		}
		masked = append(masked, d)
		d.Spans = nil
		bare = append(bare, d)
	}
	run := func(target []corpus.Document, options Options) []byte {
		return transfertest.Encoded(annotate(t, fit(t, config.Default[Config](), pair(source, target)), corpus.Of(target), options))
	}
	if !bytes.Equal(run(gold, Options{Given: true}), run(masked, Options{Given: true})) {
		t.Error("the target's labels changed the result")
	}
	if !bytes.Equal(run(gold, Options{Fresh: true}), run(bare, Options{Fresh: true})) {
		t.Error("the target's places changed what was found")
	}
}

func TestAModelHasTheSameBytesOnAnyThreads(t *testing.T) {
	var first []byte
	for _, threads := range []int{1, 2, 8} {
		m, err := Fit(work.WithThreads(transfertest.Quiet(t), threads), config.Default[Config](), bundledPair(t))
		var saved bytes.Buffer
		if err != nil || m.Save(&saved) != nil {
			t.Fatal(err)
		}
		if m.Close(); first == nil {
			first = saved.Bytes()
		} else if !bytes.Equal(first, saved.Bytes()) {
			t.Errorf("%d threads gave another model", threads)
		}
	}
}

func TestOddInputsNeverPanic(t *testing.T) {
	odd := transfertest.Documents("", "[!!!|A]", "[the|A] of", "[🙂|B] ", "x[y|A]z", "[a b c d e f g h i j k l m n o p q r s t|C]")
	for _, path := range []string{"", baseline} {
		for _, find := range []string{"auto", "phrases", "sentences", "size", "count"} {
			m := fit(t, settings(t, path, "windows.find="+find), pair(odd, odd))
			for _, options := range []Options{{Explain: true}, {Given: true, Explain: true}} {
				for _, d := range annotate(t, m, corpus.Of(odd), options) {
					if err := d.Check(); err != nil {
						t.Error(err)
					}
				}
			}
		}
	}
}

func TestASourcesSuggestionsAreLearnedOnlyOnRequest(t *testing.T) {
	source := transfertest.Documents("He has a [rash|rash] and a [cough|cough].")
	source[0].Spans[1].Suggested = true
	for set, want := range map[string]string{"training.suggestions=false": "rash|rash", "training.suggestions=true": "Cough|cough; rash|rash"} {
		if got := transfertest.Found(suggest(t, settings(t, "", set), source, "Cough, then a rash.", Options{})); got != want {
			t.Errorf("%s: got %q, want %q", set, got, want)
		}
	}
}

func TestTheNumberOfAlternativesChangesNothingElse(t *testing.T) {
	in := bundledPair(t)
	run := func(top string) []byte {
		all := annotate(t, fit(t, settings(t, "", "suggest.top="+top), in), in.Target, Options{Fresh: true})
		for _, d := range all {
			for i := range d.Spans {
				d.Spans[i].Alternatives = nil
			}
		}
		return transfertest.Encoded(all)
	}
	if !bytes.Equal(run("1"), run("30")) {
		t.Error("suggest.top changed the suggestions")
	}
}

func TestAVanishingInfluenceLeavesScoresFinite(t *testing.T) {
	long := "[" + strings.Repeat("pump valve seal ", 60) + "|parts]"
	d := suggest(t, settings(t, "", "influence.use=binomial"), transfertest.Documents("Before "+long+" after."), "Now "+long+" too.", Options{Given: true})
	if score := d.Spans[0].Score; !(score > 0 && score <= 1) {
		t.Errorf("the score is %v", score)
	}
}

func TestASourceWithNothingToLearnIsRefused(t *testing.T) {
	for want, source := range map[error][]corpus.Document{dataset.ErrEmptySource: nil, dataset.ErrUnannotatedSource: transfertest.Documents("no spans")} {
		if _, err := Fit(transfertest.Quiet(t), config.Default[Config](), pair(source, clinic)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestTheDefaultBeatsThePublishedMethodOnRealCorpora(t *testing.T) {
	const dir = "../../../../../shared/data/transfer/attack/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no shared corpora")
	}
	gold := transfertest.Read(t, dir+"target.jsonl.gz")
	in := Inputs{Inputs: dataset.Inputs{Source: corpus.Of(transfertest.Read(t, dir+"source.jsonl.gz")), Target: corpus.Of(gold)}, Given: true}
	right := func(path string) (n float64) {
		for i, d := range annotate(t, fit(t, settings(t, path), in), in.Target, Options{Given: true}) {
			for _, s := range d.Spans {
				if slices.ContainsFunc(gold[i].Spans, func(g corpus.Span) bool { return g.Start == s.Start && g.End == s.End && g.Label == s.Label }) {
					n++
				}
			}
		}
		return n
	}
	if published, ours := right(baseline), right(""); published < 1000 || ours < 1.3*published {
		t.Errorf("the published method has %v places right, and the default %v", published, ours)
	}
}

func TestTheGuardsScorePrefersTheBetterConfig(t *testing.T) {
	score := func(path string, sets ...string) float64 {
		s, err := GuardScore(transfertest.Quiet(t), settings(t, path, sets...), bundledPair(t))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	if good, poor := score(""), score(baseline, "windows.size=1"); good <= poor || good > 1 || poor <= 0 {
		t.Errorf("the default scores %v, and windows of one word %v", good, poor)
	}
}

func TestTheDefaultLearnsFromTheTargetWhereSpansAreGiven(t *testing.T) {
	// Only the target shows that elm goes with oak.
	in := pair(transfertest.Documents("[red oak|A]", "[raw cod|B]"), transfertest.Documents("[red oak elm|?]", "[raw cod eel|?]"))
	for set, want := range map[string]string{"seed=1": "elm|A", "adapter=[]": ""} {
		got := annotate(t, fit(t, settings(t, "", set), in), corpus.Of(transfertest.Documents("[elm|?]")), Options{Given: true})
		if transfertest.Found(got[0]) != want {
			t.Errorf("%s: got %q, want %q", set, transfertest.Found(got[0]), want)
		}
	}
}
