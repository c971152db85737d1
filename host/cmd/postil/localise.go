package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, localiseCommand) }

func localiseCommand(g *globals) *cobra.Command {
	var job host.LocaliseJob
	cmd := &cobra.Command{
		Use:     "localise ONTOLOGY",
		Aliases: []string{"localize"},
		Short:   "Translate the labels of an ontology, thesaurus or label list",
		Long: `Translate the labels of an ontology, thesaurus or label list, offline.

Postil trains on the parallel text and lexicons that you give it, and on the
translations that the ontology has already. It keeps those, and every other triple.`,
		Example: `  postil localise examples/localise/shipping.csv --from en --to es -o shipping.es.csv \
    --parallel examples/localise/parallel.en-es.tsv --lexicon examples/localise/lexicon.en-es.tsv \
    --comparable examples/localise/comparable.en-es.tsv --save en-es.system
  postil localise examples/localise/anatomy.ttl --from en --to es -o anatomy.es.ttl \
    --system en-es.system --review review.csv`,
		Args: takes("ONTOLOGY"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			job.Ontology = args[0]
			_, err := host.Localise(cmd.Context(), cfg, job)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&job.From, "from", "", "translate from the language `TAG`, such as en")
	flags.StringVar(&job.To, "to", "", "translate into the language `TAG`, such as es or pt-BR")
	flags.StringVarP(&job.Output, "output", "o", "-", "write the ontology to `FILE`")
	flags.StringVar(&job.Review, "review", "", "write the new translations and their alternatives to the table `FILE`")
	flags.StringArrayVar(&job.Parallel, "parallel", nil, "learn from the sentences in `FILE`: a table, TMX, or NAME.en beside NAME.es (repeatable)")
	flags.StringArrayVar(&job.Lexicons, "lexicon", nil, "learn from the terms or titles in `FILE`: a table or TBX (repeatable)")
	flags.StringArrayVar(&job.PhraseTables, "phrase-table", nil, "use the Moses phrase table `FILE` (repeatable)")
	flags.StringVar(&job.LanguageModel, "language-model", "", "use the ARPA model `FILE` as the general language model")
	flags.StringVar(&job.Categories, "categories", "", "choose the domain's titles by `FILE`, a table of title and category")
	flags.StringVar(&job.Comparable, "comparable", "", "judge topics by `FILE`, a table of documents in both languages")
	flags.StringVar(&job.Save, "save", "", "save the trained system as `FILE`")
	flags.StringVar(&job.System, "system", "", "use the saved system `FILE` instead of training")
	encodingFlag(cmd, &job.Encoding)
	formatFlag(cmd, &job.InputFormat, "input-format", "read the ontology as `FORMAT`", host.OntologyFormats())
	formatFlag(cmd, &job.OutputFormat, "output-format", "write it as `FORMAT`", slices.DeleteFunc(host.OntologyFormats(), func(name string) bool { return name == "rdfxml" }))
	return forceFlag(cmd)
}
