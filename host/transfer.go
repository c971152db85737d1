package host

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// TransferJob is the commands transfer, train and annotate: their files, each
// by its path, and their options. An output appears whole or not at all.
type TransferJob struct {
	Source, Target, Reviewed, Labels string
	Model                            string // what Annotate reads
	Output                           string
	// Sources are learned from beside Source. Each may be a table of labels.
	Sources []string
	// Map is a table of from and to, which renames the labels of the sources and of Labels.
	Map string
	// Documents is a folder with the full texts of sources that are coded segments.
	Documents string
	// In and Out say how the corpora are read and written.
	In, Out Format
	Options
}

// Summary says what was written.
type Summary struct {
	Documents   int `json:"documents"`
	Suggestions int `json:"suggestions"`
	// Encoder names the encoder that ran, or is "none".
	Encoder string `json:"encoder"`
	// ReviewNext lists the documents whose review would teach the most, best first.
	ReviewNext []string `json:"review_next"`
}

// Transfer trains on the source, adapts to the target, and writes it annotated.
func (j TransferJob) Transfer(ctx context.Context, cfg *Config) (Summary, error) {
	in, err := j.inputs(ctx)
	if err == nil {
		ctx, err = j.claimCorpus(ctx, "transfer", cfg, &in)
	}
	if err != nil {
		return Summary{}, err
	}
	model, err := fit(ctx, cfg, j.only(in))
	if err != nil {
		return Summary{}, j.locate(err)
	}
	defer model.Close()
	return j.write(ctx, model.fitted, in.Target, in.Labels)
}

// Train trains on the source, adapts to the target if there is one, and writes the model.
func (j TransferJob) Train(ctx context.Context, cfg *Config) error {
	ctx, err := claimFiles(ctx, "train", cfg, j.paths(), j.Output)
	if err != nil {
		return err
	}
	in, err := j.inputs(ctx)
	if err != nil {
		return err
	}
	in.Given, in.Find, in.Explain = true, true, j.Explain
	model, err := fit(ctx, cfg, in)
	if err != nil {
		return j.locate(err)
	}
	defer model.Close()
	return model.Save(ctx, j.Output)
}

// Annotate writes the target as the model annotates it.
func (j TransferJob) Annotate(ctx context.Context, cfg *Config) (Summary, error) {
	if err := refuseFolder(j.Model); err != nil {
		return Summary{}, err
	}
	fitted, err := transfer.Load(ctx, j.Model, config.Part[transfer.Config](cfg))
	if err != nil {
		return Summary{}, err
	}
	defer fitted.Close()
	return j.AnnotateWith(ctx, cfg, &Model{fitted: fitted})
}

// AnnotateWith is Annotate with a model that is open already.
func (j TransferJob) AnnotateWith(ctx context.Context, cfg *Config, model *Model) (Summary, error) {
	fitted := model.fitted
	in := transfer.Inputs{}
	in.Target = format.ReadAndWarn(ctx, j.Target, j.In.internal())
	// The reviews that the model was trained with pass into the output too.
	reviewed := watch(&in.Target, func(document corpus.Document) []files.Fingerprint {
		review, _ := fitted.Reviews.Find(document)
		return decisions(review)
	})
	ctx, err := j.claimCorpus(ctx, "annotate", cfg, &in, reviewed)
	if err != nil {
		return Summary{}, err
	}
	return j.write(ctx, fitted, in.Target, nil)
}

// paths returns the files and folders that the job reads.
func (j TransferJob) paths() []string {
	return append([]string{j.Source, j.Target, j.Reviewed, j.Labels, j.Model, j.Map, j.Documents, j.In.LabelConfig, j.Out.LabelConfig}, j.Sources...)
}

// claimCorpus starts a job that writes the annotated target, and watches the inputs whose decisions pass into it.
func (j TransferJob) claimCorpus(ctx context.Context, command string, cfg *Config, in *transfer.Inputs, held ...files.Decisions) (context.Context, error) {
	job := files.Job{Command: command, Inputs: append(j.paths(), cfg.Files()...)}
	held = append(held, watch(&in.Reviewed, decisions))
	if j.ignoresDecisions() {
		job.Decisions = append(job.Decisions, decisionsIn(in.Target))
	} else {
		held = append(held, watch(&in.Target, decisions))
	}
	job.Decisions = append(job.Decisions, decisionsIn(in.Source))
	outputs, err := format.Outputs(j.Output, j.Out.internal(), in.Target, held...)
	if err != nil {
		return ctx, err
	}
	job.Outputs = outputs
	return files.Claim(ctx, job)
}

func (j TransferJob) inputs(ctx context.Context) (in transfer.Inputs, err error) {
	if j.Target != "" {
		in.Target = format.ReadAndWarn(ctx, j.Target, j.In.internal())
	}
	if j.Reviewed != "" {
		in.Reviewed = nonEmpty(format.ReadAndWarn(ctx, j.Reviewed, j.In.internal()), j.Reviewed)
	}
	in.Source, in.Labels, err = j.sources(ctx)
	if err != nil {
		return in, err
	}
	err = gatherDecisions(ctx, &in, j.ignoresDecisions())
	return in, err
}

// locate names the source's file in an error that is about all of it.
func (j TransferJob) locate(err error) error {
	if errors.Is(err, dataset.ErrEmptySource) || errors.Is(err, dataset.ErrUnannotatedSource) {
		return files.At(j.Source, 0, err)
	}
	return err
}

func (j TransferJob) write(ctx context.Context, model *transfer.Model, target corpus.Stream, codebook []corpus.Label) (Summary, error) {
	summary := Summary{Encoder: model.Embedder.Name()}
	queue := model.NewQueue()
	err := format.Write(ctx, j.Output, j.Out.internal(), func(yield func(corpus.Document, error) bool) {
		for document, err := range markEnd(model.Annotate(ctx, j.annotatable(target), transfer.Options(j.Options))) {
			summary.Documents++
			for _, suggested := range document.Annotations {
				if suggested {
					summary.Suggestions++
				}
			}
			queue.Add(document)
			if len(codebook) > 0 {
				document.Origin.Codebook = codebook
			}
			if !yield(document, err) || err != nil {
				return
			}
		}
		// The selector runs before the output is complete, so that its failure leaves none.
		var err error
		summary.ReviewNext, err = queue.Next(ctx, transfer.ReviewBatch)
		if err != nil {
			yield(corpus.Document{}, err)
		}
	})
	if err != nil {
		return Summary{}, err
	}
	hclog.FromContext(ctx).Info("annotated", "documents", summary.Documents, "suggestions", summary.Suggestions)
	return summary, nil
}

// annotatable returns the target, ending in an error if it has nothing to annotate.
func (j TransferJob) annotatable(target corpus.Stream) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		documents, spans := 0, 0
		for document, err := range target {
			if !yield(document, err) || err != nil {
				return
			}
			documents, spans = documents+1, spans+len(document.Spans)
		}
		switch {
		case documents == 0:
			yield(corpus.Document{}, files.Errorf(j.Target, 0, "the target has no documents"))
		case spans == 0 && j.Given:
			yield(corpus.Document{}, files.Errorf(j.Target, 0, "the target has no spans to take as places: leave out --given to find them"))
		}
	}
}
