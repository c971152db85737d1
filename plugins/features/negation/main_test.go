package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestAScopeEndsAtAStopASentenceOrItsLength(t *testing.T) {
	d := try.Document("No fever but cough. It isn't clean. Quiet and never a very long wait")
	candidates := []sdk.Candidate{{Lo: 1, Hi: 2}, {Lo: 3, Hi: 4}, {Lo: 4, Hi: 7}, {Lo: 7, Hi: 8}, {Lo: 12, Hi: 14}}
	got, err := try.Make(t, "negation", try.Settings{"scope": 3, "weight": 1}, plugin).Extract(d, candidates)
	is := func(candidate uint32, name string) sdk.Feature {
		return sdk.Feature{Candidate: candidate, Name: name, Value: 1}
	}
	try.Same(t, err, got, is(0, "negated"), is(0, "not fever"), is(2, "not clean"), is(4, "negated"), is(4, "not long"))
}
