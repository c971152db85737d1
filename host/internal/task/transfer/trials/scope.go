package trials

import (
	"context"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/task"
)

// A corpus has its labels on phrases if phraseShare of its spans have at most phraseWords words.
// The bounds of longer spans are a matter of taste, so an exact match says little about them.
const phraseWords, phraseShare = 4, 0.75

// Scope names the measures of the protocol that suits the data set, and the gold's coverage.
func (e Experiment) Scope(ctx context.Context, t task.Trial) (task.Scope, error) {
	gold, err := goldOf(ctx, t)
	if err != nil {
		return task.Scope{}, err
	}
	protocol, err := mainProtocol(ctx, t, gold)
	scope := task.Scope{Coverage: gold.Coverage()}
	if !protocol.Ranked() {
		scope.Measures = slices.DeleteFunc(e.Spec().Measures, func(name string) bool { return !strings.HasPrefix(name, string(protocol)) })
	}
	return scope, err
}

// mainProtocol returns the protocol of the first measure in the tables. Where places are found
// and the experiment names no measure, that is Exact if both corpora have their labels on phrases.
func mainProtocol(ctx context.Context, t task.Trial, gold *spaneval.Gold) (spaneval.Protocol, error) {
	protocols := protocolsOf(t)
	if len(protocols) == 1 {
		return protocols[0], nil
	}
	for _, name := range t.Measures {
		if i := slices.IndexFunc(protocols, func(p spaneval.Protocol) bool { return strings.HasPrefix(name, string(p)) }); i >= 0 {
			return protocols[i], nil
		}
	}
	return cache.Get(ctx, cache.NewKey("protocol", t.Inputs), func() (spaneval.Protocol, error) {
		for _, documents := range []corpus.Stream{corpus.Of(gold.Documents), corpusOf(ctx, t, "source")} {
			if ok, err := onPhrases(documents); !ok {
				return spaneval.Sentence, err
			}
		}
		return spaneval.Exact, nil
	})
}

func onPhrases(documents corpus.Stream) (bool, error) {
	var phrases, spans float64
	for document, err := range documents {
		if err != nil {
			return false, err
		}
		characters := []rune(document.Text)
		for _, span := range document.Spans {
			spans++
			if len(strings.Fields(string(characters[span.Start:span.End]))) <= phraseWords {
				phrases++
			}
		}
	}
	return phrases >= phraseShare*spans, nil
}
