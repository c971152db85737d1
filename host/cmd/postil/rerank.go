package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, rerankCommand) }

func rerankCommand(g *globals) *cobra.Command {
	var job host.RerankJob
	var language, terms, vectors, encoding string
	cmd := &cobra.Command{
		Use:   "rerank THREADS --language CODE -o OUT",
		Short: "Order the candidate answers of each question",
		Long: `Order the candidate answers of each question.

THREADS is SemEval's XML (subtask B or D) or JSON Lines. OUT is SemEval's
predictions if it ends in .pred, a TREC run if in .trec, or JSON Lines with
the texts. --encoder may name a cross-encoder.`,
		Example: `  postil rerank threads.xml --language ar -o out.pred --gold threads.xml
  postil rerank threads.jsonl --language en --terms terms.txt --vectors adapted.vec -o out.trec`,
		Args: takes("THREADS"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			cfg.Text.Language, cfg.Vectors.Encoding = cmp.Or(language, cfg.Text.Language), cmp.Or(encoding, cfg.Vectors.Encoding)
			cfg.Rerank.Terms, cfg.Vectors.File = cmp.Or(host.Path(terms), cfg.Rerank.Terms), cmp.Or(host.Path(vectors), cfg.Vectors.File)
			job.Threads = args[0]
			quality, err := job.Rerank(cmd.Context(), cfg)
			if err != nil || quality == nil {
				return err
			}
			if job.Output == "-" {
				cmd.SetOut(cmd.ErrOrStderr())
			}
			return g.show(cmd, quality, quality.String())
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&language, "language", "", "the language's `CODE`, such as ar or en (default: told from the text)")
	flags.StringVar(&terms, "terms", "", "segment queries by the key terms in `FILE`")
	flags.StringVar(&vectors, "vectors", "", "expand queries from the word vectors in `FILE`")
	flags.StringVar(&job.Gold, "gold", "", "print MAP, MRR and nDCG by the judgments in `FILE`, which may be THREADS")
	g.encoderFlag(cmd)
	encodingFlag(cmd, &encoding)
	outputFlag(cmd, &job.Output, "write the rankings to `FILE`")
	formatFlag(cmd, &job.InputFormat, "input-format", "read THREADS as `FORMAT`", []string{"semeval", "jsonl"})
	formatFlag(cmd, &job.OutputFormat, "output-format", "write the rankings as `FORMAT`", []string{"pred", "trec", "jsonl"})
	return cmd
}
