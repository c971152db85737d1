package main

import (
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, convertCommand) }

func convertCommand(*globals) *cobra.Command {
	var formats formatFlags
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
			return host.Convert(cmd.Context(), args[0], formats.in, args[1], formats.output())
		},
	}
	formats.readsAndWrites(cmd)
	return cmd
}
