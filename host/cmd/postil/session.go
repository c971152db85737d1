package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, sessionCommand) }

// statusMark starts the line that ends an answer. It is the ASCII record separator, which JSON never holds unescaped.
const statusMark = "\x1e"

// sessionCommand is the process behind a Model of the Python package, and changes with it.
func sessionCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "session MODEL",
		Short: "Load MODEL once, and annotate on request",
		Long: `Load MODEL once, and annotate on request. Each line of standard input is a JSON list
of the arguments that annotate takes after MODEL. Loading and each request end in a
status line: the character 0x1E and a JSON string, which is empty or an error.`,
		Example: `  echo '["target.jsonl", "--given"]' | postil session reviews.model`,
		Hidden:  true,
		Args:    takes("MODEL"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			model, err := host.LoadModel(cmd.Context(), cfg, args[0])
			if err != nil {
				return err
			}
			defer model.Close()
			var failure error
			for requests := json.NewDecoder(cmd.InOrStdin()); ; {
				if err := writeStatus(cmd.OutOrStdout(), failure); err != nil {
					return err
				}
				var arguments []string
				if err := requests.Decode(&arguments); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				failure = answer(cmd.Context(), cfg, model, args[0], arguments)
			}
		}),
	}
}

// answer runs annotate's arguments with a model that was loaded from path.
func answer(ctx context.Context, cfg *host.Config, model *host.Model, path string, arguments []string) error {
	job := host.TransferJob{Model: path}
	var formats formatFlags
	cmd := &cobra.Command{
		Use: "annotate", Args: takes("TARGET"), SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Target, job.In, job.Out = args[0], formats.in, formats.output()
			_, err := job.AnnotateWith(forced(cmd), cfg, model)
			return err
		},
	}
	annotatingFlags(cmd, &job)
	formats.readsAndWrites(cmd)
	cmd.SetArgs(append([]string{}, arguments...)) // Cobra takes nil for the process's own arguments.
	return cmd.ExecuteContext(ctx)
}

// writeStatus starts a new line first, since a failure may have cut the output short.
func writeStatus(out io.Writer, failure error) error {
	message := ""
	if failure != nil {
		message = failure.Error()
	}
	quoted, err := json.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(out, "\n%s%s\n", statusMark, quoted)
	}
	return err
}
