package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

// forceFlag adds --force, which every command that writes has. It returns the command.
func forceFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("force", false, "replace an output even if it was edited, or is not from this command")
	return cmd
}

// forced returns the command's context, with host.WithForce if --force is set.
func forced(cmd *cobra.Command) context.Context {
	if force, _ := cmd.Flags().GetBool("force"); force { // A command without the flag gives false.
		return host.WithForce(cmd.Context())
	}
	return cmd.Context()
}
