package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/triage"
)

// TriageResult is the outcome of a triage.
type TriageResult struct {
	// Verdicts are in the order of the candidates.
	Verdicts []Verdict
	// Summary has a profile of each class among the Candidates, and among the
	// Variants that the indicators were fitted on, if they decided. A profile has its
	// Class, its number of Documents, and their mean Indicators, which are as in a
	// [Verdict]: Max, Min, Range, Mean and Jump, each with Value and Level.
	// Related counts the unrelated candidates on the corpus's subject, RelatedIn says
	// whether they go in, and Encoder names the encoder that ran or is "none".
	// Its String method gives a table.
	Summary triage.Summary

	result triage.Result
}

// Verdict is all that triage says of one candidate. Offsets count Unicode code points, End exclusive.
type Verdict struct {
	ID string `json:"id"`
	// Class is "known", "extended", "revised" or "unrelated".
	Class triage.Class `json:"class"`
	// Decision is "out", "in", or "replace" for a candidate that takes the place of its base.
	Decision triage.Decision `json:"decision"`
	// Base is the id of the nearest corpus document, or nil if none shares a word.
	Base *string `json:"base"`
	// Relevance is how well it fits the corpus's subject, from 0 to 1.
	Relevance float32 `json:"relevance"`
	// Restated says that the encoder found it to be a paraphrase or a translation of its base.
	Restated bool `json:"restated,omitempty"`
	// Rank orders the candidates that do not stay out by what they add, from 1.
	Rank int `json:"rank,omitempty"`
	// Adds counts the words of the new passages that no better-ranked candidate has.
	Adds int `json:"adds"`
	// CopyOf names a better-ranked candidate that brings nearly the same.
	CopyOf string `json:"copy_of,omitempty"`
	// Indicators are the published Max, Min, Range, Mean and Jump, each with its Value and Level.
	Indicators triage.Indicators `json:"indicators"`
	// Coverage has the shares Explained, Changed, Added, Kept and Intact, which docs/guides/triage.md defines.
	Coverage triage.Coverage `json:"coverage"`
	// New has the Start and End of each passage that no corpus document has, even in other words.
	New []triage.Passage `json:"new"`
	// Spans are the corpus's annotations that carry over to the rest. Under triage.related,
	// a new document on the subject also has transfer's suggestions, here or in Labels.
	Spans []Span `json:"spans"`
	// Labels are on the whole document, each with Label, Name, Score and Suggested.
	Labels []corpus.DocumentLabel `json:"document_labels,omitempty"`
	// Offers are spans of the corpus that fit the candidate's own annotations on new passages.
	Offers []Offer `json:"offers,omitempty"`
	// Curve has each sentence's Passage, and its similarity to the nearest Sentence and Description.
	Curve []triage.Step `json:"-"`
}

// Offer is an annotation that is suggested for a document of the corpus.
type Offer struct {
	Document string `json:"document"`
	Span
}

// Accepted returns the corpus with the candidates that add to it, as docs/guides/triage.md
// describes. It follows r.Verdicts, so it obeys a change to a verdict's Decision,
// Rank, CopyOf, Spans, Labels or Offers.
func (r *TriageResult) Accepted() Corpus {
	result := r.result
	result.Verdicts = slices.Clone(result.Verdicts)
	for i, v := range r.Verdicts[:min(len(r.Verdicts), len(result.Verdicts))] {
		to := &result.Verdicts[i]
		to.Decision, to.Rank, to.CopyOf, to.Spans = v.Decision, v.Rank, v.CopyOf, convertAll(v.Spans, Span.internal)
		to.Labels = v.Labels
		to.Offers = convertAll(v.Offers, func(o Offer) triage.Offer { return triage.Offer{Document: o.Document, Span: o.internal()} })
	}
	return publicCorpus(result.Accepted())
}

func publicVerdict(v triage.Verdict) Verdict {
	offers := convertAll(v.Offers, func(o triage.Offer) Offer { return Offer{o.Document, publicSpan(o.Span)} })
	return Verdict{
		v.ID, v.Class, v.Decision, v.Base, v.Relevance, v.Restated, v.Rank, v.Adds, v.CopyOf,
		v.Indicators, v.Coverage, v.New, convertAll(v.Spans, publicSpan), v.Labels, offers, v.Curve,
	}
}

// Triage says which candidates add something to a corpus, and ranks those.
// docs/guides/triage.md describes the method.
func Triage(ctx context.Context, cfg *Config, documents, candidates Corpus) (*TriageResult, error) {
	return runTriage(ctx, cfg, internalCorpus(documents), internalCorpus(candidates))
}

func runTriage(ctx context.Context, cfg *Config, documents, candidates corpus.Stream) (*TriageResult, error) {
	result, err := triage.Run(ctx, config.Part[triage.Config](cfg), documents, candidates)
	if err != nil {
		return nil, err
	}
	err = result.AnnotateRelated(func(source, target corpus.Stream) ([]corpus.Document, error) {
		var in transfer.Inputs
		in.Source, in.Target = source, target
		return transferAll(ctx, cfg, in, false, Options{})
	})
	if errors.Is(err, dataset.ErrUnannotatedSource) {
		hclog.FromContext(ctx).Info("the new documents on the subject get no suggestions", "reason", err)
	} else if err != nil {
		return nil, fmt.Errorf("annotating the new documents on the subject: %w", err)
	}
	return &TriageResult{convertAll(result.Verdicts, publicVerdict), result.Summary, *result}, nil
}

// TriageJob names the files of a triage.
type TriageJob struct {
	Corpus, Candidates string
	In                 Format
	// Output gets the verdicts, as JSON Lines.
	Output string
	// Accept, unless it is empty, gets the corpus with the accepted candidates, in the format Out.
	Accept string
	Out    Format
}

// Triage is [Triage] from file to file.
func (j TriageJob) Triage(ctx context.Context, cfg *Config) (*TriageResult, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	documents, candidates := format.ReadAndWarn(ctx, j.Corpus, j.In.internal()), format.ReadAndWarn(ctx, j.Candidates, j.In.internal())
	ctx, err := j.claim(ctx, cfg, &documents, &candidates)
	if err != nil {
		return nil, err
	}
	public, err := runTriage(ctx, cfg, documents, candidates)
	if errors.Is(err, triage.ErrEmptyCorpus) {
		err = files.At(j.Corpus, 0, err)
	}
	if err == nil && j.Accept != "" {
		err = format.Write(ctx, j.Accept, j.Out.internal(), public.result.Accepted())
	}
	if err != nil {
		return nil, err
	}
	return public, triage.Write(ctx, j.Output, public.result.Verdicts)
}

// claim starts the job, and watches the inputs whose decisions pass into the accepted corpus.
func (j TriageJob) claim(ctx context.Context, cfg *Config, documents, candidates *corpus.Stream) (context.Context, error) {
	job := files.Job{Command: "triage", Inputs: append(cfg.Files(), cfg.Encoder.Folder(), j.Corpus, j.Candidates, j.In.LabelConfig, j.Out.LabelConfig), Outputs: files.Outputs(j.Output)}
	if j.Accept != "" {
		held := []files.Decisions{watch(documents, decisions), watch(candidates, decisions)}
		accepted, err := format.Outputs(j.Accept, j.Out.internal(), format.Join([]corpus.Stream{*documents, *candidates}), held...)
		if err != nil {
			return ctx, err
		}
		job.Outputs = append(job.Outputs, accepted...)
	}
	return files.Claim(ctx, job)
}

func (j TriageJob) check() error {
	switch {
	case j.Corpus == "-" && j.Candidates == "-":
		return errors.New("standard input can be the corpus or the candidates, but not both")
	case format.NamesOtherThanJSON(j.Output):
		return files.Errorf(j.Output, 0, "verdicts are written only as JSON Lines: end the name in .jsonl")
	case j.Accept == "" && j.Out.Format != "":
		return errors.New("an output format is for the accepted corpus, and none is asked for: verdicts are always JSON Lines")
	}
	return nil
}
