package host

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer"
)

// gatherDecisions replaces in.Reviewed by all that people have decided: there and, unless
// fresh is set, in the target.
func gatherDecisions(ctx context.Context, in *transfer.Inputs, fresh bool) error {
	review, err := corpus.Gather(in.Target, in.Reviewed, fresh)
	if err != nil {
		return err
	}
	log := hclog.FromContext(ctx)
	warn := func(message string, ids []string) {
		if len(ids) > 0 {
			log.Warn(message, "documents", len(ids), "first", ids[0])
		}
	}
	switch {
	case in.Reviewed != nil && len(review.Documents) == 0:
		log.Warn("the review holds no decision: mark the documents that you have checked, or pass only those")
	case review.WholeOutput:
		log.Info("the review is a whole output, so only the documents with the mark count as checked")
	}
	if in.Target != nil {
		warn("reviewed documents that match no target document are learned from, but are not in the output", review.Unmatched)
	}
	warn("reviewed documents differ from the target's text: their decisions hold where the words still stand, and they are not checked", review.Changed)
	warn("the target has annotations that its checked review lacks: the review counts, so they are left out", review.Overruled)
	in.Reviewed, in.Target = corpus.Of(review.Documents), review.WithNotes(in.Target)
	return nil
}

// ignoresDecisions reports whether the options leave out all that people have made in the target.
func (o Options) ignoresDecisions() bool { return o.Fresh || o.Given }

// markEnd gives the last document the number of all, by which the whole output is later told from a choice of its documents.
func markEnd(documents corpus.Stream) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		var last corpus.Document
		count := 0
		for document, err := range documents {
			if count > 0 && !yield(last, nil) {
				return
			}
			if err != nil {
				yield(document, err)
				return
			}
			last = document
			count++
		}
		if count > 0 {
			last.Origin.OutputSize = count
			yield(last, nil)
		}
	}
}
