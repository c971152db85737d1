package text

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/clipperhouse/uax29/v2/words"
	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/platform/config"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	m.Run()
}

var trickyText = rapid.StringOf(rapid.RuneFrom([]rune("abZ19  .,:;'\"_-\n\r\t’éß🙂ك中\u0301\u00a0")))

func TestWordsAreThoseOfTheSegmenter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := trickyText.Draw(t, "text")
		var want []Range
		for segments := words.FromString(s); segments.Next(); {
			if strings.ContainsFunc(segments.Value(), isWordRune) {
				want = append(want, Range{segments.Start(), segments.End()})
			}
		}
		if got := slices.Collect(Words(s)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnAlphanumericRunEndsAtAnyOtherByte(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			s, want := []byte("azAZ09azAZ09azAZ09az"), at
			s[at] = byte(b)
			if alphanumeric[b] {
				want = len(s)
			}
			if got := alphanumericRun(string(s)); got != want {
				t.Fatalf("%q: got %d, want %d", s, got, want)
			}
		}
	}
}

func TestOffsetsConvertBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(trickyText).Draw(t, "texts"), "a long stretch of plain ASCII")
		offsets, point := NewOffsets(s), 0
		for offset := range s + "." {
			if offsets.Point(offset) != point || offsets.Byte(point) != offset {
				t.Fatalf("byte %d and code point %d do not match", offset, point)
			}
			point++
		}
	})
}

func TestSentences(t *testing.T) {
	for name, want := range map[string][]string{
		"plain":   {"It rains.", " ", "Does it?", " ", "Yes!"},
		"titles":  {"Dr. Who met John F. Kennedy in the U.S. Senate.", " ", "They spoke."},
		"wrapped": {"The pump was stopped on Monday by the crew of the\r\nNorthern Star, who then\r\nleft.", " ", "It stayed off."},
		"heading": {"Results", "\n", "The pump was stopped on Monday and has not run since."},
		"list":    {"It needs these parts before the crew can go on:", "\n", "- a seal", "\n", "- a valve"},
		"blank":   {"no full stop", "\n\n", "and a new paragraph"},
		"lower":   {"dr. who met john f. kennedy in the u.s. senate.", " ", "he can't.", " ", "élan vital, e.g. tea, helps.", " ", "\"so it goes.\""},
		"aside":   {"Bring seals, valves and misc. parts.", " ", "Then start it."},
		"lines":   {"The pump was stopped on Monday by the crew", "\n", "Nobody has started it since that evening", "\n", "Was it the seal or the valve?"},
		"chat":    {"the pump was stopped on monday", "\n", "nobody knows why", "\n", "ask the crew,\nor the cook"},
		"no stop": {"The pump was stopped on Monday by the crew of the\nferry, and nobody has started it since that\nevening"},
		"arabic":  {"هل تمطر؟", " ", "نعم."},
	} {
		s := strings.Join(want, "")
		var got []string
		for _, sentence := range Sentences(s) {
			got = append(got, sentence.Of(s))
		}
		want = slices.DeleteFunc(want, func(s string) bool { return strings.TrimSpace(s) == "" })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestALongRunWithoutLettersIsCut(t *testing.T) {
	if got := Sentences("Stop." + strings.Repeat("”", 2*maxRun)); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestTermsFollowTheDetectedLanguage(t *testing.T) {
	for _, c := range []struct{ text, language, terms string }{
		{"The pumps were leaking in Parkinson’s house", "en", "pump leak parkinson hous"},
		{"Die Häuser und die Straßen sind nicht alt", "de", "haus strass alt"},
		{"ذهب الطالب إلى المدرسة في الصباح", "ar", "ذهب طالب مدرس صباح"},
		{"Dog bites men", "none", "dog bites men"},
	} {
		analyzer, err := New(*config.Default[Settings](), c.text)
		if err != nil {
			t.Fatal(err)
		}
		language, terms := analyzer.Settings().Language, strings.Join(analyzer.Terms(c.text), " ")
		if language != c.language || terms != c.terms {
			t.Errorf("got %s %q, want %s %q", language, terms, c.language, c.terms)
		}
	}
}

func TestEveryLanguageTakesAnyWord(t *testing.T) {
	for _, code := range Languages() {
		analyzer, err := New(Settings{Language: code, Lowercase: true, StopWords: true, Stem: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range []string{"a", "l'a", "İ", "ال", "9", "ßß", "中"} {
			if analyzer.Word(word).Term == "" {
				t.Errorf("%s: %q has no term", code, word)
			}
		}
	}
	if _, err := New(Settings{Language: "xx"}); err == nil {
		t.Error("an unknown language was accepted")
	}
}

func TestTermsAreNumberedAsTheyFirstOccur(t *testing.T) {
	texts := slices.Repeat([]string{"Pumps leak.", "A pump leaked oil.", "Oil burns"}, 50)
	analyzer, _ := New(*config.Default[Settings](), texts...)
	got, _ := analyzer.Analyse(t.Context(), texts)
	if want := []string{"pump", "leak", "a", "oil", "burn"}; !slices.Equal(got.Terms, want) {
		t.Errorf("got terms %q, want %q", got.Terms, want)
	}
}
