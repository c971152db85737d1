package main

import (
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, triageCommand) }

func triageCommand(g *globals) *cobra.Command {
	var job host.TriageJob
	var formats formatFlags
	var related bool
	cmd := &cobra.Command{
		Use:   "triage CORPUS CANDIDATES -o OUT.jsonl",
		Short: "Say which new documents add something to a corpus",
		Long: `Say which new documents add something to a corpus.

OUT gets a line for each candidate: whether it is known, extended, revised or
unrelated, its nearest corpus document, its relevance to the corpus's subject,
its rank by what it adds, its new passages, and the annotations that carry over
to the rest.`,
		Example: `  postil triage corpus.jsonl candidates.jsonl -o verdicts.jsonl
  postil triage corpus.jsonl inbox/ -o verdicts.jsonl --related --accept grown.jsonl
  postil triage corpus.jsonl candidates.jsonl -o verdicts.jsonl --set triage.decide=indicators`,
		Args:   takes("CORPUS", "CANDIDATES"),
		PreRun: tuneHeap,
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			job.Corpus, job.Candidates, job.In, job.Out = args[0], args[1], formats.in, formats.output()
			cfg.Triage.Related = cfg.Triage.Related || related
			result, err := job.Triage(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			if job.Output == "-" || job.Accept == "-" {
				cmd.SetOut(cmd.ErrOrStderr())
			}
			return g.show(cmd, result.Summary, result.Summary.String())
		}),
	}
	outputFlag(cmd, &job.Output, "write the verdicts to `FILE`")
	cmd.Flags().StringVar(&job.Accept, "accept", "", "write the corpus with the accepted candidates to `NEW_CORPUS`")
	cmd.Flags().BoolVar(&related, "related", false, "also accept new documents on the corpus's subject, and annotate them")
	g.encoderFlag(cmd)
	formats.readsAndWrites(cmd)
	return cmd
}
