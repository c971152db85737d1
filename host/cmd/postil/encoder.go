package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, encoderCommand, embedCommand) }

func encoderCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "encoder",
		Short:   "Download, list and remove pre-trained encoders",
		Example: "  postil encoder get\n  postil encoder list",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "get [NAME]...",
		Short: "Download encoders and prepare them, for use without the network",
		Long: `Download encoders and prepare them, for use without the network.

Without a name, get all those among which "auto" chooses. They go into Hugging
Face's cache, as HF_HOME, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE say.`,
		Example: "  postil encoder get\n  postil encoder get intfloat/e5-small-v2",
		RunE:    func(cmd *cobra.Command, args []string) error { return host.GetEncoders(cmd.Context(), args...) },
	}, &cobra.Command{
		Use:     "list",
		Short:   "Show the pinned encoders, and the others that are downloaded",
		Example: "  postil encoder list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list := host.Encoders(cmd.Context())
			return g.show(cmd, list, describeEncoders(list))
		},
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Delete an encoder from the caches",
		Example: "  postil encoder remove intfloat/e5-small-v2",
		Args:    takes("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			freed, err := host.RemoveEncoder(args[0])
			return g.showFreed(cmd, freed, err)
		},
	}, &cobra.Command{
		Use:     "clear",
		Short:   "Empty the cache of the vectors of texts",
		Example: "  postil encoder clear",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			freed, err := host.ClearEmbeddings()
			return g.showFreed(cmd, freed, err)
		},
	})
	return cmd
}

func (g *globals) showFreed(cmd *cobra.Command, freed int64, err error) error {
	if err != nil {
		return err
	}
	return g.show(cmd, map[string]int64{"freed_bytes": freed}, "Freed "+megabytes(freed)+".\n")
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func describeEncoders(list []host.EncoderInfo) string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "name\tdownload\ton disk\tlicence\tfor")
	for _, e := range list {
		download, onDisk := "-", "-"
		if e.Download > 0 {
			download = fmt.Sprint(e.Download, " MB")
		}
		if e.Downloaded {
			onDisk = megabytes(e.Bytes)
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\n", e.Name, download, onDisk, cmp.Or(e.Licence, "-"), cmp.Or(e.Purpose, "(not pinned)"))
	}
	_ = columns.Flush() // A strings.Builder does not fail.
	return out.String()
}

func embedCommand(*globals) *cobra.Command {
	var (
		job     host.EmbedJob
		formats formatFlags
	)
	cmd := &cobra.Command{
		Use:   "embed CORPUS -o OUT.jsonl",
		Short: "Write a vector for each document",
		Long: `Write a vector for each document, as JSON lines of "id" and "embedding".

A long document is read whole, in overlapping windows. Vectors from different
encoders cannot be compared, so name one when you embed several corpora.`,
		Example: "  postil embed corpus.jsonl -o vectors.jsonl\n  postil embed notes/ -o vectors.jsonl --encoder ./my-model",
		Args:    takes("CORPUS"),
		PreRun:  tuneHeap,
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Input, job.In = args[0], formats.in
			return job.Embed(cmd.Context())
		},
	}
	outputFlag(cmd, &job.Output, "write the vectors to `FILE`")
	cmd.Flags().StringVar(&job.Encoder, "encoder", "auto", "use the model of this `NAME|DIR`, or choose by the language")
	formats.reads(cmd)
	return cmd
}
