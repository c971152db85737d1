package review

import (
	"strconv"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
)

func TestTheEncoderFindsSentencesWithoutASharedWord(t *testing.T) {
	const passage = "We waited eight months for an assessment and then they lost the form."
	more := texts(passage, "Nobody rings back.", passage)
	more.Labels = []corpus.Label{{ID: "services", Definition: "Experiences of health and social services"}}
	s := start(t, more, "encoder.use="+strconv.Quote(encodertest.Folder(t)))
	s.settle()
	hits := call[hitsView](s, "GET /api/similar?doc=1&start=0&end="+strconv.Itoa(len(passage)), "").Hits
	if len(hits) != 2 || hits[0].Number != 3 || hits[0].Score < 0.99 || hits[1].Score >= hits[0].Score {
		t.Errorf("got %+v", hits)
	}
}
