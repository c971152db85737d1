package decode

import (
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// minQuestions is the number of interviewers' turns that show whether people annotate those.
	minQuestions = 5
	// maxOnQuestions is the share of the transcripts' annotations that may begin in such a turn by a slip.
	maxOnQuestions = 0.05
)

// LearnOnlyAnswers reports whether people have annotated interviews, and left out what the interviewer
// says. A question names its topic more plainly than the answer, so a scorer needs many examples to learn that.
func LearnOnlyAnswers(training []dataset.Document, annotations func(*dataset.Document) []dataset.Annotation) bool {
	var questions, annotated, onQuestions float64
	for i := range training {
		doc := &training[i]
		turns := text.FindTurns(doc.Text)
		if turns == nil {
			continue
		}
		own := annotations(doc)
		for _, a := range own {
			annotated++
			if turns.At(a.Start).Interviewer {
				onQuestions++
			}
		}
		for _, turn := range turns {
			if turn.Interviewer && len(own) > 0 && !doc.HasOnlyDecisions() {
				questions++
			}
		}
	}
	return questions >= minQuestions && onQuestions <= maxOnQuestions*annotated
}
