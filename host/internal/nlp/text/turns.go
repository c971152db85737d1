package text

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// maxSpeakerBytes is the furthest that the colon after a speaker's name lies from the start of its line.
const maxSpeakerBytes = 64

// speaker matches the start of a turn: a name of up to three words that does not begin in lower case, and a colon.
// A time may stand before the name, and a time or a remark in brackets after it. The group is the name.
var speaker = regexp.MustCompile(`^[ \t]*(?:[\[(]?\d+(?::\d\d)+[.\d]*[\])]?[ \t]+)?` +
	`([\p{Lu}\p{Lo}][\pL\pM\pN.'’_-]*(?: [\pL\pM\pN#.'’_-]+){0,2})` +
	`(?: ?[\[(][^\])]{1,24}[\])])?(?: ?:(?:\s+|$)|：\s*)`)

// Turn is what one speaker of a transcript says before the next does.
type Turn struct {
	// Start is that of the speaker's name, as in "Interviewer: ", and Speech that of the words after it.
	Start, Speech int
	// Interviewer says that this speaker's turns are short, and that most have a question.
	Interviewer bool

	speaker string
}

// Turns holds the turns of a transcript, in order.
type Turns []Turn

// FindTurns returns the turns of s. A text is a transcript if two speakers begin two lines each. Any other has no turns.
func FindTurns(s string) (turns Turns) {
	const least = 2
	taken, regulars, at := map[string]int{}, 0, 0
	for line := range strings.Lines(s) {
		if strings.ContainsAny(line[:min(len(line), maxSpeakerBytes)], ":：") {
			if match := speaker.FindStringSubmatch(line); match != nil {
				turns = append(turns, Turn{Start: at, Speech: at + len(match[0]), speaker: match[1]})
				taken[match[1]]++
				if taken[match[1]] == least {
					regulars++
				}
			}
		}
		at += len(line)
	}
	if regulars < least {
		return nil
	}
	turns.markInterviewers(s, taken)
	return turns
}

// markInterviewers sets Interviewer, given the number of turns that each speaker has taken.
func (t Turns) markInterviewers(s string, taken map[string]int) {
	questions, said, end := map[string]int{}, map[string]int{}, len(s)
	for _, turn := range slices.Backward(t) {
		if strings.ContainsAny(s[turn.Speech:end], "?？؟") {
			questions[turn.speaker]++
		}
		said[turn.speaker] += end - turn.Start
		end = turn.Start
	}
	for i, turn := range t {
		// One who answers may well ask "you know?" in every turn, but says more.
		saysLittle := said[turn.speaker]/taken[turn.speaker] < len(s)/len(t)
		t[i].Interviewer = saysLittle && 2*questions[turn.speaker] > taken[turn.speaker]
	}
}

// At returns the turn that an offset lies in, or the zero Turn.
func (t Turns) At(offset int) Turn {
	if i := sort.Search(len(t), func(i int) bool { return t[i].Start > offset }); i > 0 {
		return t[i-1]
	}
	return Turn{}
}

// Spoken returns a sentence without the speaker's name. Of a name alone, an empty range is left.
func (t Turns) Spoken(sentence Range) Range {
	sentence.Start = min(max(sentence.Start, t.At(sentence.Start).Speech), sentence.End)
	return sentence
}
