package host

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/triage"
)

type (
	// TriageResult holds a verdict for each candidate and their summary. Its method
	// Accepted gives the corpus with the candidates that add to it.
	TriageResult = triage.Result
	// Verdict is the class of one candidate, with its base, new passages and annotations.
	Verdict = triage.Verdict
)

// Triage says which candidates add something to a corpus, and ranks those.
// docs/triage.md describes the method.
func Triage(ctx context.Context, cfg *Config, documents, candidates Corpus) (*TriageResult, error) {
	return triage.Run(ctx, config.Part[triage.Config](cfg), documents, candidates)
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
	if err := j.check(cfg); err != nil {
		return nil, err
	}
	result, err := Triage(ctx, cfg, format.ReadAndWarn(ctx, j.Corpus, j.In), format.ReadAndWarn(ctx, j.Candidates, j.In))
	if errors.Is(err, triage.ErrEmptyCorpus) {
		err = files.At(j.Corpus, 0, err)
	}
	if err == nil && j.Accept != "" {
		err = format.Write(ctx, j.Accept, j.Out, result.Accepted())
	}
	if err != nil {
		return nil, err
	}
	return result, triage.Write(ctx, j.Output, result.Verdicts)
}

func (j TriageJob) check(cfg *Config) error {
	inputs := []string{j.Corpus, j.Candidates, j.In.LabelConfig, j.Out.LabelConfig}
	switch err := distinctOutputs(cfg, inputs, j.Output, j.Accept); {
	case err != nil:
		return err
	case j.Corpus == "-" && j.Candidates == "-":
		return errors.New("standard input can be the corpus or the candidates, but not both")
	case format.NamesOtherThanJSON(j.Output):
		return files.Errorf(j.Output, 0, "verdicts are written only as JSON Lines: end the name in .jsonl")
	case j.Accept != "":
		return format.CheckOutput(j.Accept, j.Out)
	case j.Out.Format != "":
		return errors.New("an output format is for the accepted corpus, and none is asked for: verdicts are always JSON Lines")
	default:
		return nil
	}
}
