package review

import (
	"fmt"
	"testing"
)

func TestABriefAnswerHasNoSuggestions(t *testing.T) {
	for brief, want := range map[bool]int{false: 1, true: 0} {
		s := newSite(t, suggestingParis("Paris and Paris"), false)
		request := fmt.Sprintf(`{"brief": %t, "changes": [{"doc": 1, "start": 0, "end": 5, "label": "place", "state": "accepted"}]}`, brief)
		d := call[actionView](s.session, "POST /api/actions", request).Documents[0]
		if len(d.Marks) != 1 || len(d.Suggestions) != want {
			t.Errorf("with brief %t: got %d marks and %d suggestions, want 1 and %d", brief, len(d.Marks), len(d.Suggestions), want)
		}
	}
}
