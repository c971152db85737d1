package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, initCommand) }

func initCommand(*globals) *cobra.Command {
	return forceFlag(&cobra.Command{
		Use:     "init DIR",
		Short:   "Write out the bundled configs and examples",
		Example: "  postil init demo\n  postil run demo/quickstart.toml",
		Args:    takes("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := host.Init(cmd.Context(), args[0]); err != nil {
				return err
			}
			cmd.Println("Next: postil run", filepath.Join(args[0], "quickstart.toml"))
			return nil
		},
	})
}
