package transfer

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func withTinyEncoder(t *testing.T, sets ...string) *Config {
	return settings(t, "", append(sets, "encoder.use="+strconv.Quote(transfertest.Encoder(t)))...)
}

func TestWithAnEncoderASavedModelGivesWhatALeanFitGivesOnAnyThreads(t *testing.T) {
	for name, in := range map[string]Inputs{
		"phrases":     pair(transfertest.Names(1, 20, 6), transfertest.Names(2, 5, 6)),
		"many labels": pair(transfertest.Names(1, 80, 150), transfertest.Names(2, 5, 150)),
		"passages":    bundledPair(t),
	} {
		cfg := withTinyEncoder(t)
		trained := transfertest.Must(Fit(work.WithThreads(transfertest.Quiet(t), 1), cfg, in))
		file := saved(t, trained)
		trained.Close()
		loaded := transfertest.Must(Read(transfertest.Quiet(t), "saved", bytes.NewReader(file), config.Default[Config]()))
		for _, options := range []Options{{Given: true, Explain: true}, {Fresh: true, Explain: true}} {
			in.Given, in.Find = options.Given, !options.Given
			lean := transfertest.Must(Fit(work.WithThreads(transfertest.Quiet(t), 3), cfg, in))
			want := transfertest.Encoded(annotate(t, lean, in.Target, options))
			if len(lean.Heads[0].Scorers.Others) == 0 || !bytes.Contains(want, []byte(`"suggested":true`)) {
				t.Errorf("%s, %+v: the encoder has no scorer, or there is no suggestion", name, options)
			}
			lean.Close()
			transfertest.Must(encoder.ClearVectors())
			if !bytes.Equal(transfertest.Encoded(annotate(t, loaded, in.Target, options)), want) {
				t.Errorf("%s, %+v: the saved model differs", name, options)
			}
			if written := transfertest.Must(encoder.ClearVectors()); written > 0 {
				t.Errorf("%s: a saved model wrote %d bytes of vectors", name, written)
			}
		}
		loaded.Close()
	}
}

func TestAnotherSeedEncodesNoWordAgain(t *testing.T) {
	in, cfg := pair(transfertest.Names(1, 20, 6), transfertest.Names(2, 5, 6)), withTinyEncoder(t)
	annotate(t, fit(t, cfg, in), in.Target, Options{})
	cfg.Seed = 2
	m := fit(t, cfg, in)
	annotate(t, m, in.Target, Options{})
	if hits, misses := m.Embedder.Cache.Counts(); hits == 0 || misses > 0 {
		t.Errorf("%d texts came from the cache, and %d did not", hits, misses)
	}
}

var (
	english = strings.Repeat("The child had a [fever|fever] and was sent home from the school by the nurse. ", 8)
	german  = strings.Repeat("Das Kind hatte Fieber und wurde von der Schule mit dem Bus nach Hause geschickt. ", 8)
)

func TestAutoChoosesByLanguageAndKindOfSpan(t *testing.T) {
	passages := "[" + strings.Repeat("Your invoice must be paid by the end of this month at the bank. ", 8) + "|billing]"
	for want, in := range map[string]Inputs{
		encoder.RoBERTa:            pair(transfertest.Documents(english), transfertest.Documents("Too short to tell: Fieber.")),
		encoder.XLMRoBERTa:         pair(transfertest.Documents(english), transfertest.Documents(german)),
		encoder.MiniLM:             pair(transfertest.Documents(passages), nil),
		encoder.MultilingualMiniLM: pair(transfertest.Documents(passages), transfertest.Documents("请在月底之前付款。")),
	} {
		f := &fitter{cfg: config.Default[Config](), log: hclog.NewNullLogger()}
		if got := needsOf(transfertest.Must(f.readDataset(transfertest.Quiet(t), in.Inputs))).encoder(); got != want || !slices.Contains(encoder.Defaults(), got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var codebook = []corpus.Label{
	{ID: "L000", Definition: transfertest.Word(40) + " " + transfertest.Word(41) + " " + transfertest.Word(42)},
	{ID: "L001", Definition: transfertest.Word(45) + " " + transfertest.Word(46) + " " + transfertest.Word(47)},
}

func TestWithoutTheHubAutoIsNoneUnlessItCannotDo(t *testing.T) {
	in := pair(transfertest.Documents(english), transfertest.Documents(english))
	m := fit(t, config.Default[Config](), in)
	none := fit(t, settings(t, "", "encoder.use=none"), in)
	if m.Embedder.Name() != encoder.None || !bytes.Equal(saved(t, m), saved(t, none)) {
		t.Errorf("auto ran as %s, or gave another model than none", m.Embedder.Name())
	}
	onlyCodebook := pair(nil, transfertest.Documents(english))
	onlyCodebook.Labels = codebook
	for _, in := range []Inputs{pair(transfertest.Documents(english), transfertest.Documents(german)), onlyCodebook} {
		if _, err := Fit(transfertest.Quiet(t), config.Default[Config](), in); err == nil || !strings.Contains(err.Error(), "postil encoder get") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := Fit(transfertest.Quiet(t), settings(t, "", "encoder.use="+encoder.MiniLM), in); !errors.Is(err, encoder.ErrUnavailable) {
		t.Errorf("a named encoder gave %v", err)
	}
}

func TestTheTargetIsAnalysedInItsOwnLanguage(t *testing.T) {
	m := fit(t, withTinyEncoder(t), pair(transfertest.Documents(english), transfertest.Documents(german)))
	if got := m.Analyzer.Text.Settings().Language; got != "de" {
		t.Errorf("got %s", got)
	}
}

func TestACodebookAloneLabelsPassagesThatShareNoWordWithIt(t *testing.T) {
	// A passage has three of its topic's five words. The definitions name three, so the others must be learned from the target.
	target := transfertest.Passages{Seed: 1, Documents: 40, Topics: 2}.Generate()
	target = append(target, transfertest.Documents("["+transfertest.Word(43)+" "+transfertest.Word(44)+"|L000]", "["+transfertest.Word(48)+" "+transfertest.Word(49)+"|L001]")...)
	in := pair(nil, target)
	in.Labels = codebook
	out := annotate(t, fit(t, withTinyEncoder(t), in), in.Target, Options{Given: true})
	for i := len(target) - 2; i < len(target); i++ {
		if got, want := transfertest.Found(out[i]), transfertest.Found(target[i]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMentionOfNoKnownLabelIsUndecided(t *testing.T) {
	// Most labels occur once, so held-out documents keep bringing new ones.
	source := append(transfertest.Names(1, 100, 400), transfertest.Names(2, 60, 20)...)
	got := suggest(t, withTinyEncoder(t), source, "The "+transfertest.Word(1)+" "+transfertest.Word(990)+" "+transfertest.Word(2)+".", Options{})
	if transfertest.Found(got) != transfertest.Word(990)+"|?" || len(got.Spans[0].Alternatives) == 0 {
		t.Errorf("got %+v", got.Spans)
	}
}

func TestOddInputsNeverPanicWithAnEncoder(t *testing.T) {
	odd := transfertest.Documents("", "[!!!|A]", "[the|A] of", "[🙂|B] ", "x[y|A]z", "[a b c d e f g h i j k l m n o p q r s t|C]")
	for _, find := range []string{"auto", "sentences", "size"} {
		for _, source := range [][]corpus.Document{odd, odd[:2], odd[5:]} {
			m := fit(t, withTinyEncoder(t, "windows.find="+find), pair(source, odd))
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

func TestAListOfNamesIsInTheLanguageOfTheTarget(t *testing.T) {
	for script, want := range map[string]dataset.Languages{"Name": {Source: "de", Target: "de"}, "Ναμε": {Source: "other", Target: "de"}} {
		in := pair(nil, transfertest.Documents(german))
		in.OwnLanguage = true
		for i := range 1000 {
			in.Labels = append(in.Labels, corpus.Label{ID: strconv.Itoa(i), Name: script + transfertest.Word(i)})
		}
		cfg := settings(t, "")
		data := transfertest.Must(dataset.New(transfertest.Quiet(t), cfg.Text, cfg.Transfer.Features(), in.Inputs))
		if data.Languages != want || data.Analyzer.Text.Settings().Language != "de" {
			t.Errorf("%s: got %+v, analysed as %s", script, data.Languages, data.Analyzer.Text.Settings().Language)
		}
	}
}
