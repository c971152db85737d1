package main

import (
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, convertCommand) }

func convertCommand(*globals) *cobra.Command {
	var (
		job     host.ConvertJob
		formats formatFlags
	)
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a corpus in another format",
		Long: `Write a corpus in another format, and report what that cannot hold.

Formats follow the extension. An output without one is a brat folder, and "-" is
standard input or output.`,
		Example: `  postil convert corpus.pubtator review/
  postil convert export.json corpus.xlsx
  postil convert review/ - --output-format doccano`,
		Args: takes("IN", "OUT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Input, job.Output, job.In, job.Out = args[0], args[1], formats.in, formats.output()
			return job.Convert(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&job.Map, "map", "", "rename, merge or drop labels by this table (`FILE`) of from and to")
	cmd.Flags().StringVar(&job.Documents, "documents", "", "place coded segments in their full texts, which are in this `DIR`")
	formats.readsAndWrites(cmd)
	return forceFlag(cmd)
}
