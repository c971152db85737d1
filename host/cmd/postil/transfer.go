package main

import (
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, transferCommand, trainCommand, annotateCommand) }

func transferCommand(g *globals) *cobra.Command {
	var job host.TransferJob
	var formats formatFlags
	cmd := &cobra.Command{
		Use:   "transfer SOURCE TARGET -o OUT",
		Short: "Learn the annotations of SOURCE, adapt them to TARGET, and annotate it",
		Example: `  postil transfer source.jsonl target.jsonl -o suggested.jsonl
  postil transfer source.jsonl target.jsonl --given --explain -o labelled.jsonl
  postil transfer source.jsonl target.jsonl --reviewed checked/ -o next/`,
		Args:   takes("SOURCE", "TARGET"),
		PreRun: tuneHeap,
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			job.Source, job.Target, job.In, job.Out = args[0], args[1], formats.in, formats.output()
			summary, err := job.Transfer(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			return g.printSummary(cmd, job, summary)
		}),
	}
	learningFlags(cmd, g, &job)
	annotatingFlags(cmd, &job)
	formats.readsAndWrites(cmd)
	return cmd
}

func trainCommand(g *globals) *cobra.Command {
	var job host.TransferJob
	var formats formatFlags
	cmd := &cobra.Command{
		Use:     "train SOURCE [--target TARGET] -o MODEL",
		Short:   "Learn the annotations of SOURCE, and save the model",
		Example: "  postil train source.jsonl --target target.jsonl -o reviews.model",
		Args:    takes("SOURCE"),
		PreRun:  tuneHeap,
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			job.Source, job.In = args[0], formats.in
			return job.Train(cmd.Context(), cfg)
		}),
	}
	learningFlags(cmd, g, &job)
	cmd.Flags().StringVar(&job.Target, "target", "", "adapt to this `CORPUS`, and learn the decisions in it")
	cmd.Flags().BoolVar(&job.Fresh, "fresh", false, "read no decision from the target")
	cmd.Flags().BoolVar(&job.Explain, "explain", false, "keep passages of the source in the model, for explanations to show")
	outputFlag(cmd, &job.Output, "write the model to `FILE`")
	formats.reads(cmd)
	return cmd
}

func annotateCommand(g *globals) *cobra.Command {
	var job host.TransferJob
	var formats formatFlags
	cmd := &cobra.Command{
		Use:     "annotate MODEL TARGET -o OUT",
		Short:   "Annotate TARGET with a saved model",
		Example: "  postil annotate reviews.model target.jsonl -o suggested.jsonl --set suggest.threshold=0.7",
		Args:    takes("MODEL", "TARGET"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			job.Model, job.Target, job.In, job.Out = args[0], args[1], formats.in, formats.output()
			summary, err := job.Annotate(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			return g.printSummary(cmd, job, summary)
		}),
	}
	annotatingFlags(cmd, &job)
	formats.readsAndWrites(cmd)
	return cmd
}

func learningFlags(cmd *cobra.Command, g *globals, job *host.TransferJob) {
	g.encoderFlag(cmd)
	cmd.Flags().StringVar(&job.Labels, "labels", "", "learn from this table of labels, codebook or SKOS, OWL or OBO `FILE` too")
	cmd.Flags().StringArrayVar(&job.Sources, "source", nil, "learn from this `CORPUS` too; may be repeated")
	cmd.Flags().StringVar(&job.Map, "map", "", "rename, merge or drop the labels of the sources by this table (`FILE`) of from and to")
	cmd.Flags().StringVar(&job.Documents, "documents", "", "place coded segments in their full texts, which are in this `DIR`")
	cmd.Flags().StringVar(&job.Reviewed, "reviewed", "", "learn from the decisions in `CORPUS`: chosen documents that you have checked, or an edited output")
}

func annotatingFlags(cmd *cobra.Command, job *host.TransferJob) {
	cmd.Flags().StringVarP(&job.Output, "output", "o", "-", "write the annotated corpus to `PATH`")
	forceFlag(cmd)
	cmd.Flags().BoolVar(&job.Given, "given", false, "label the places of the target's spans, and find no others")
	cmd.Flags().BoolVar(&job.Fresh, "fresh", false, "leave the target's own spans and decisions out")
	cmd.Flags().BoolVar(&job.Explain, "explain", false, "give each suggestion the words that drove it and the nearest source example")
}

// printSummary names the documents to review next: in the log or, with --json, on a free standard output.
func (g *globals) printSummary(cmd *cobra.Command, job host.TransferJob, summary host.Summary) error {
	if g.json && job.Output != "-" {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(summary)
	}
	if next := summary.ReviewNext; len(next) > 0 {
		hclog.FromContext(cmd.Context()).Info("review next", "documents", strings.Join(next[:min(5, len(next))], ", "))
	}
	return nil
}
