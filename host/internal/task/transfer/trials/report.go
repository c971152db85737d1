package trials

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
)

// listed is the most rows in a table of labels or of source documents.
const listed = 500

// Report fits the first system again, since only the few documents that the page
// has room for need explanations, and only the page needs the scores below the threshold.
func (Experiment) Report(ctx context.Context, trials []task.Trial) ([]report.Block, error) {
	shown := shownTrial{Trial: trials[0]}
	var differences []report.Block
	if own := slices.DeleteFunc(slices.Clone(trials), func(t task.Trial) bool { return t.External }); len(own) > 0 {
		model, err := fit(quietly(ctx), own[0], true, true)
		if err != nil {
			return nil, err
		}
		defer model.Close()
		if !shown.External {
			shown.model = model
		}
		differences, err = corporaSections(model.Diagnostics, own)
		if err != nil {
			return nil, err
		}
	}
	blocks, err := shown.sections(ctx)
	return append(blocks, differences...), err
}

// shownTrial is the trial that the report shows in detail.
type shownTrial struct {
	task.Trial
	model    *transfer.Model // nil for predictions that were made elsewhere
	gold     *spaneval.Gold  // nil if there is none
	protocol spaneval.Protocol
}

// viewer is the ID of the block of documents.
func (s shownTrial) viewer() string { return s.Data + " suggestions" }

func (s shownTrial) sections(ctx context.Context) (blocks []report.Block, err error) {
	s.gold, err = goldOf(ctx, s.Trial)
	if s.gold != nil {
		s.protocol, err = mainProtocol(ctx, s.Trial, s.gold)
	}
	if err != nil {
		return nil, err
	}
	documents, err := s.documents(ctx)
	if err != nil {
		return nil, err
	}
	about := report.Text(fmt.Sprintf("The target, as the system “%s” annotates it.", s.Name))
	suggestions := report.Section{Title: "Suggestions", Blocks: []report.Block{about, documents}}
	if s.gold == nil {
		return []report.Block{suggestions}, nil
	}
	labels, err := s.labelSection(ctx)
	return []report.Block{labels, suggestions}, err
}

// documents returns the first documents with explanations, and all that the gold has with their verdicts.
func (s shownTrial) documents(ctx context.Context) (block report.Documents, err error) {
	first, total, err := sample(predictionsOf(s.Trial))
	if err == nil && s.model != nil {
		first, err = explained(ctx, s.Trial, s.model, first)
	}
	if err != nil {
		return block, err
	}
	block = report.Documents{ID: s.viewer(), Total: total}
	seen := map[string]bool{}
	add := func(document corpus.Document) {
		seen[document.ID] = true
		block.Documents = append(block.Documents, highlighted(document, s.gold, s.protocol))
	}
	for _, document := range first {
		add(document)
	}
	if s.gold == nil {
		return block, nil
	}
	block.Caption = fmt.Sprintf("Green is right, dashed red is wrong, and dotted yellow is gold that was missed, under the %s protocol. Blue is not scored.", s.protocol)
	for document, err := range predictionsOf(s.Trial) {
		if err != nil {
			return block, err
		}
		if _, scored := s.gold.Find(document.ID); scored && !seen[document.ID] {
			add(document)
		}
	}
	for _, document := range s.gold.Documents {
		if !seen[document.ID] {
			add(corpus.Document{ID: document.ID})
		}
	}
	return block, nil
}

// sample returns the first documents that a page has room for, and the number of all.
func sample(predictions corpus.Stream) (documents []corpus.Document, total int, err error) {
	const markBytes = 500 // about what an explained suggestion takes
	room := report.MaxDocumentBytes
	for document, err := range predictions {
		if err != nil {
			return nil, 0, err
		}
		total++
		if size := len(document.Text) + markBytes*(1+len(document.Spans)); size <= room {
			documents, room = append(documents, document), room-size
		}
	}
	return documents, total, nil
}

// explained annotates the target's documents with the given ids again, with explanations.
func explained(ctx context.Context, t task.Trial, model *transfer.Model, documents []corpus.Document) ([]corpus.Document, error) {
	wanted := map[string]bool{}
	for _, document := range documents {
		wanted[document.ID] = true
	}
	var chosen []corpus.Document
	for document, err := range corpusOf(ctx, t, "target") {
		if err != nil {
			return nil, err
		}
		if wanted[document.ID] {
			chosen = append(chosen, document)
		}
	}
	options := optionsOf(t)
	options.Explain = true
	return corpus.Collect(model.Annotate(ctx, corpus.Of(chosen), options))
}
