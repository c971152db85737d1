package text

import (
	"strings"
	"testing"
)

// spoken returns each sentence without its speaker's name, and with a star if it is an interviewer's.
func spoken(s string) string {
	var all []string
	turns := FindTurns(s)
	for _, sentence := range Sentences(s) {
		words := turns.Spoken(sentence).Of(s)
		if turns.At(sentence.Start).Interviewer {
			words = "*" + words
		}
		all = append(all, words)
	}
	return strings.Join(all, "|")
}

func TestTurnsOfATranscript(t *testing.T) {
	for transcript, want := range map[string]string{
		"Title\n\nI: Why?\n\nAnn Lee: It pays. Mostly.\n\nI: Good. And now?\n\nAnn Lee: Now it does not.":              "Title|*Why?|It pays.|Mostly.|*Good.|*And now?|Now it does not.",
		"[00:01] Q: Why?\n\nP1 (laughs): It pays well, you know?\n\nQ [0:09]: So?\n\nP1: So I stay on here, you know?": "*Why?|It pays well, you know?|*So?|So I stay on here, you know?",
		"问：为什么？\n\n答：因为工资比较高。\n\n问：现在呢？\n\n答：现在工资不高了。":                                                                 "*为什么？|因为工资比较高。|*现在呢？|现在工资不高了。",
		"Note: It rains.\n\nNote: It pours.\n\nWarning: It floods.":                                                    "Note: It rains.|Note: It pours.|Warning: It floods.",
	} {
		if got := spoken(transcript); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
