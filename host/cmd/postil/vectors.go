package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, vectorsCommand) }

func vectorsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "vectors",
		Short:   "Adapt, train, search, score and convert word vectors",
		Example: "  postil vectors adapt general.vec --corpus domain.jsonl --terms terms.txt -o adapted.vec\n  postil vectors neighbours adapted.vec pressure",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(adaptVectorsCommand(g), trainVectorsCommand(g), neighboursCommand(g), rateVectorsCommand(g), convertVectorsCommand())
	return cmd
}

func vectorsFormatFlag(cmd *cobra.Command, value *string, name, usage string) {
	formatFlag(cmd, value, name, usage, []string{"word2vec", "word2vec-binary", "glove", "fasttext"})
}

// readsVectors adds the flags of a command that reads one file of vectors.
func readsVectors(cmd *cobra.Command, format *host.VectorsFormat) {
	vectorsFormatFlag(cmd, (*string)(&format.Format), "input-format", "read the vectors as `FORMAT`")
	encodingFlag(cmd, &format.Encoding)
}

// buildingFlags are those that adapt and train share.
type buildingFlags struct {
	job                host.VectorsJob
	language, encoding string
}

func (f *buildingFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	outputFlag(cmd, &f.job.Output, "write the vectors to `FILE`")
	flags.StringVar(&f.language, "language", "", "the corpus's language `CODE`, such as ar or en (default: told from the text)")
	encodingFlag(cmd, &f.encoding)
	vectorsFormatFlag(cmd, &f.job.OutputFormat, "output-format", "write the vectors as `FORMAT`")
}

// build runs the job with the shared flags layered on cfg.
func (f *buildingFlags) build(cmd *cobra.Command, cfg *host.Config) error {
	cfg.Text.Language, cfg.Vectors.Encoding = cmp.Or(f.language, cfg.Text.Language), cmp.Or(f.encoding, cfg.Vectors.Encoding)
	_, err := f.job.Build(cmd.Context(), cfg)
	return err
}

func adaptVectorsCommand(g *globals) *cobra.Command {
	var building buildingFlags
	var format, pairs, corpus, terms, contexts string
	cmd := &cobra.Command{
		Use:   "adapt VECTORS (--pairs FILE | --corpus FILE --terms FILE) -o OUT",
		Short: "Pull together the words that belong together in a domain",
		Example: `  postil vectors adapt general.vec --corpus domain.jsonl --terms terms.txt -o adapted.vec --write-pairs pairs.tsv
  postil vectors adapt general.bin --pairs synonyms.txt -o adapted.bin`,
		Args: takes("VECTORS"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			v := &cfg.Vectors
			v.File, v.Format = host.Path(args[0]), cmp.Or(format, v.Format)
			v.Corpus, v.Terms = cmp.Or(host.Path(corpus), v.Corpus), cmp.Or(host.Path(terms), v.Terms)
			if pairs+corpus+terms != "" {
				v.Pairs = host.Path(pairs)
			}
			if contexts != "" {
				v.Context, v.Method = host.Path(contexts), "average"
			}
			return building.build(cmd, cfg)
		}),
	}
	building.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&pairs, "pairs", "", "take ready pairs from `FILE`, two words on a line")
	flags.StringVar(&corpus, "corpus", "", "find the pairs in the corpus at `FILE`")
	flags.StringVar(&terms, "terms", "", "find the pairs around the key terms in `FILE`")
	flags.StringVar(&contexts, "context", "", "average with the context vectors in `FILE`, in place of ATTRACT")
	flags.StringVar(&building.job.Pairs, "write-pairs", "", "also write the pairs and their counts to the table `FILE`")
	vectorsFormatFlag(cmd, &format, "input-format", "read the vectors as `FORMAT`")
	cmd.MarkFlagsMutuallyExclusive("pairs", "corpus")
	cmd.MarkFlagsMutuallyExclusive("pairs", "terms")
	return cmd
}

func trainVectorsCommand(g *globals) *cobra.Command {
	var building buildingFlags
	var format string
	cmd := &cobra.Command{
		Use:     "train CORPUS -o OUT",
		Short:   "Learn vectors from a corpus (Eigenwords)",
		Example: "  postil vectors train domain.jsonl -o local.vec --set vectors.train.dimensions=100",
		Args:    takes("CORPUS"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			v := &cfg.Vectors
			v.Corpus, v.CorpusFormat, v.File, v.Method = host.Path(args[0]), cmp.Or(format, v.CorpusFormat), "", "none"
			return building.build(cmd, cfg)
		}),
	}
	building.add(cmd)
	cmd.Flags().StringVar(&building.job.Contexts, "write-context", "", "also write the context vectors to `FILE`")
	readable, _ := host.Formats()
	formatFlag(cmd, &format, "input-format", "read the corpus as `FORMAT`", readable)
	return cmd
}

func neighboursCommand(g *globals) *cobra.Command {
	var format host.VectorsFormat
	var wordsFile string
	var top int
	cmd := &cobra.Command{
		Use:     "neighbours VECTORS [WORD]...",
		Aliases: []string{"neighbors"},
		Short:   "List the nearest words by cosine",
		Example: "  postil vectors neighbours adapted.vec pressure sugar\n  postil vectors neighbours adapted.vec --words words.txt --top 3 --json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && wordsFile == "" || top < 1 {
				return errors.New("neighbours takes VECTORS, some words or --words, and a --top of at least 1")
			}
			return nil
		},
		RunE: g.withConfig(func(cmd *cobra.Command, _ *host.Config, args []string) error {
			space, err := host.ReadVectors(cmd.Context(), args[0], format)
			if err != nil {
				return err
			}
			found, err := host.ListNeighbours(cmd.Context(), space, args[1:], wordsFile, format.Encoding, top)
			if err != nil {
				return err
			}
			return g.show(cmd, found, found.String())
		}),
	}
	readsVectors(cmd, &format)
	cmd.Flags().StringVar(&wordsFile, "words", "", "also look up the word on each line of `FILE`")
	cmd.Flags().IntVarP(&top, "top", "k", 10, "list `N` neighbours of each word")
	return cmd
}

func rateVectorsCommand(g *globals) *cobra.Command {
	var format host.VectorsFormat
	cmd := &cobra.Command{
		Use:     "eval VECTORS RATINGS",
		Short:   "Correlate cosines with people's ratings of word pairs",
		Example: "  postil vectors eval adapted.vec SimLex-999.txt",
		Args:    takes("VECTORS", "RATINGS"),
		RunE: g.withConfig(func(cmd *cobra.Command, _ *host.Config, args []string) error {
			space, err := host.ReadVectors(cmd.Context(), args[0], format)
			if err != nil {
				return err
			}
			agreement, err := host.RateVectors(space, args[1], format.Encoding)
			if err != nil {
				return err
			}
			return g.show(cmd, agreement, agreement.String())
		}),
	}
	readsVectors(cmd, &format)
	return cmd
}

func convertVectorsCommand() *cobra.Command {
	var from host.VectorsFormat
	var to string
	cmd := &cobra.Command{
		Use:     "convert IN OUT",
		Short:   "Write vectors in another format",
		Example: "  postil vectors convert glove.txt glove.bin\n  postil vectors convert news.bin.gz news.txt --output-format glove",
		Args:    takes("IN", "OUT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return host.ConvertVectors(cmd.Context(), args[0], from, args[1], to)
		},
	}
	readsVectors(cmd, &from)
	vectorsFormatFlag(cmd, &to, "output-format", "write the vectors as `FORMAT`")
	return forceFlag(cmd)
}
