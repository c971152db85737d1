package main

import (
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, evalCommand) }

func evalCommand(g *globals) *cobra.Command {
	var formats formatFlags
	var options host.EvaluateOptions
	var source string
	cmd := &cobra.Command{
		Use:   "eval GOLD PREDICTED",
		Short: "Score predicted annotations against gold",
		Long: `Score predicted annotations against gold, under several protocols. Read the row that
fits how the predictions were made:

  given     the gold's places were labelled (transfer --given)
  windows   tumbling windows were labelled, as in the published method
  sentence  places were found, and count by the sentence that they lie in
  exact     places were found, and count only with the gold's own offsets
  documents the labels on whole documents, if the gold has any`,
		Example: `  postil eval gold.jsonl out.jsonl --source source.jsonl
  postil eval gold.jsonl out.jsonl --per-label sentence --json`,
		Args: takes("GOLD", "PREDICTED"),
		RunE: g.withConfig(func(cmd *cobra.Command, _ *host.Config, args []string) error {
			in := formats.in
			if source != "" {
				options.Source = host.ReadCorpus(source, in)
			}
			evaluation, err := host.Evaluate(cmd.Context(), host.ReadCorpus(args[0], in), host.ReadCorpus(args[1], in), options)
			if err != nil {
				return err
			}
			return g.show(cmd, evaluation, evaluation.String())
		}),
	}
	cmd.Flags().StringVar(&source, "source", "", "count only the labels that the `CORPUS` has, and give their coverage")
	cmd.Flags().StringVar(&options.PerLabel, "per-label", "", "add labels and confusions for the `PROTOCOL`: given, windows, sentence, exact or documents")
	formats.reads(cmd)
	return cmd
}
