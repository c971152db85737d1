package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, reviewCommand) }

func reviewCommand(g *globals) *cobra.Command {
	var job host.ReviewJob
	var formats formatFlags
	var tokenFile string
	cmd := &cobra.Command{
		Use:   "review PROJECT",
		Short: "Check suggestions on a page in your browser, while Postil learns from you",
		Long: `Check suggestions on a page in your browser, while Postil learns from you.

PROJECT is one file, whose name ends in .postil. It is created if need be, and every
other command reads it as a corpus. Add documents by the flags or on the page. Open the
link that is printed: it holds a token, without which nothing of the project is shown.`,
		Example: `  postil review interviews.postil
  postil review reviews.postil --source source.jsonl --target target.jsonl`,
		Args: takes("PROJECT"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			secret, err := token(tokenFile)
			if err != nil {
				return err
			}
			job.Project, job.In, job.Serve.Token = args[0], formats.in, secret
			job.Ready = func(url string) { fmt.Fprintln(cmd.OutOrStdout(), url) }
			return job.Review(g.leaveRoom(cmd.Context()), cfg)
		}),
	}
	g.encoderFlag(cmd)
	cmd.Flags().StringArrayVar(&job.Sources, "source", nil, "learn from this `CORPUS` or codebook; may be repeated")
	cmd.Flags().StringVar(&job.Target, "target", "", "add the documents of this `CORPUS` for review")
	cmd.Flags().StringVar(&job.Labels, "labels", "", "add the labels of this table, codebook or SKOS, OWL or OBO `FILE`")
	cmd.Flags().BoolVar(&job.Fresh, "fresh", false, "leave the target's own spans and decisions out")
	cmd.Flags().StringVar(&job.Serve.Listen, "listen", "127.0.0.1:0", "listen at `HOST:PORT`; port 0 picks a free one")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "take the token from `FILE` (default $POSTIL_TOKEN, or a new one)")
	formats.reads(cmd)
	return cmd
}

// leaveRoom lets Go run more threads than learning uses, with a full fit and an update at once. A
// request then starts at once, and does not wait at each step for a training thread to be preempted.
func (g *globals) leaveRoom(ctx context.Context) context.Context {
	const spareThreads = 4
	threads := cmp.Or(int(g.threads), runtime.GOMAXPROCS(0))
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 2*threads+spareThreads))
	return host.Runtime{Threads: threads, Logger: hclog.FromContext(ctx)}.Context(ctx)
}
