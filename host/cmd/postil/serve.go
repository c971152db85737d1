package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand(g *globals) *cobra.Command {
	var options host.ServeOptions
	var tokenFile string
	cmd := &cobra.Command{
		Use:   "serve MODEL|PROJECT",
		Short: "Annotate over HTTP, also as a backend of Label Studio",
		Long: `Annotate over HTTP, also as a backend of Label Studio.

A MODEL never learns. A PROJECT, whose name ends in .postil, is created if need be. It
stores the annotations that Label Studio's webhook sends, and learns from them.

Any address but loopback needs a token, from POSTIL_TOKEN or --token-file. Clients
send it as a bearer token, or as the password of basic authentication.`,
		Example: `  postil serve reviews.model
  curl -d '{"text": "The battery died."}' http://127.0.0.1:9090/annotate`,
		Args: takes("MODEL"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			secret, err := token(tokenFile)
			if err != nil {
				return err
			}
			options.Token = secret
			if host.IsProject(args[0]) {
				return host.ReviewJob{Project: args[0], Serve: options}.Backend(g.leaveRoom(cmd.Context()), cfg)
			}
			model, err := host.LoadModel(cmd.Context(), cfg, args[0])
			if err != nil {
				return err
			}
			defer model.Close()
			return model.Serve(cmd.Context(), options)
		}),
	}
	g.encoderFlag(cmd)
	cmd.Flags().StringVar(&options.Listen, "listen", "127.0.0.1:9090", "listen at `HOST:PORT`; port 0 picks a free one")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "take the token from `FILE` (default $POSTIL_TOKEN)")
	return cmd
}

// token reads the server's token from a file or the environment. It has no flag, since other users can read a command line.
func token(path string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv("POSTIL_TOKEN")), nil
	}
	content, err := os.ReadFile(path)
	token := strings.Trim(string(content), "\ufeff \t\r\n")
	if err == nil && token == "" {
		err = fmt.Errorf("%s: holds no token", path)
	}
	return token, err
}
