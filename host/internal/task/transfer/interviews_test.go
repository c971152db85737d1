package transfer

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// interviews returns two transcripts. question and answer are formats that take a text and its label.
func interviews(question, answer string) []corpus.Document {
	var texts [2]string
	for i := range 8 {
		topic := [...]struct{ label, question, answer string }{
			{"pay", "Are the wages low?", "The wages are too low to pay the rent with."},
			{"sleep", "Is your sleep poor?", "My sleep is poor after every night shift."},
		}[i%2]
		texts[i/4] += "Interviewer: " + fmt.Sprintf(question, topic.question, topic.label) + "\n\n"
		texts[i/4] += "Ann: " + fmt.Sprintf(answer, topic.answer, topic.label) + " We took the " + transfertest.Word(i) + " bus.\n\n"
	}
	return transfertest.Documents(texts[:]...)
}

func TestATranscriptIsCodedAsPeopleCodeIt(t *testing.T) {
	const (
		coded, plain = "[%s|%s]", "%[1]s"
		answer       = "The wages are too low to pay the rent."
		question     = "Are the wages too low to pay the rent?"
		target       = "Interviewer: " + question + "\n\nBob: " + answer + "\n\nBob: " + answer + "\n\nInterviewer: " + question + "\n\nBob: We took the bus. We took it to town, and we took it back again. Then we took the same bus to town once more."
	)
	for format, want := range map[string][]string{plain: {answer, answer}, coded: {question, answer, answer, question}} {
		in, cfg := pair(interviews(format, coded), transfertest.Documents(target)), config.Default[Config]()
		m := transfertest.Must(Read(transfertest.Quiet(t), "saved", bytes.NewReader(saved(t, fit(t, cfg, in))), cfg))
		got := annotate(t, m, in.Target, Options{})[0]
		m.Close()
		if found := transfertest.Found(got); found != strings.Join(want, "|pay; ")+"|pay" {
			t.Errorf("with questions as %s, got %s", format, found)
		}
	}
}

func TestTwoDocumentsAreEnoughForSuggestions(t *testing.T) {
	target := transfertest.Passages{Seed: 2, Documents: 20, Topics: 4}.Generate()
	in := pair(transfertest.Passages{Seed: 1, Documents: 2, Topics: 4}.Generate(), target)
	fitted, cfg := fit(t, config.Default[Config](), in), config.Default[Config]()
	loaded := transfertest.Must(Read(transfertest.Quiet(t), "saved", bytes.NewReader(saved(t, fitted)), cfg))
	defer loaded.Close()
	out := annotate(t, fitted, in.Target, Options{})
	if !bytes.Equal(transfertest.Encoded(out), transfertest.Encoded(annotate(t, loaded, in.Target, Options{}))) {
		t.Error("the saved model gives other suggestions")
	}
	right := 0
	for i, document := range out {
		for _, gold := range target[i].Spans {
			for _, span := range document.Spans {
				if span.Label == gold.Label && span.Start <= gold.Start && gold.End <= span.End {
					right++
				}
			}
		}
	}
	if right < 60 {
		t.Errorf("%d of 80 passages are found", right)
	}
}
