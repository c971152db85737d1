package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

func init() { commands = append(commands, runCommand) }

func runCommand(g *globals) *cobra.Command {
	var options host.RunOptions
	var slurm bool
	var step string
	cmd := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Run an experiment, compare its systems, and write a report",
		Long: `Run every system of an experiment on every data set, and compare them with the
baseline. Predictions, metrics, tables and report.html go into a run folder.

A run that was stopped goes on where it was when the command is repeated.`,
		Example: `  postil run quickstart.toml
  postil run sweep.toml -o runs/sweep --set 'experiment.seeds=[1,2,3]'
  postil run sweep.toml --slurm`,
		Args: takes("CONFIG"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if step != "" {
				return host.RunStep(ctx, args[0], step)
			}
			if g.configPath != "" {
				return errors.New("run takes its config as CONFIG, not with -c; a config can name another in 'extends'")
			}
			cfg, err := host.LoadConfig(args[0], g.sets...)
			if err != nil {
				return err
			}
			options.Name = strings.TrimSuffix(filepath.Base(args[0]), ".toml")
			options.Config, options.Sets = args[0], g.sets
			if !slurm {
				results, err := host.Run(ctx, cfg, options)
				if err != nil {
					return err
				}
				return g.showResults(cmd, results)
			}
			submission, err := host.Submit(ctx, cfg, options)
			if err != nil {
				return err
			}
			if submission.Results != nil {
				return g.showResults(cmd, submission.Results)
			}
			return g.show(cmd, submission, submission.String())
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Dir, "output", "o", "", "use `DIR` as the run folder (default runs/CONFIG-HASH)")
	flags.BoolVar(&slurm, "slurm", false, "submit what is missing as Slurm jobs, and return")
	flags.StringVar(&step, "step", "", "do one Slurm job's `STEP` in the run folder that is given as CONFIG")
	flags.Lookup("step").Hidden = true
	g.encoderFlag(cmd)
	return forceFlag(cmd)
}

func (g *globals) showResults(cmd *cobra.Command, results *host.Results) error {
	if g.json {
		hclog.FromContext(cmd.Context()).Info("finished", "report", results.Report)
	}
	return g.show(cmd, results, fmt.Sprintf("%s\nReport: %s\n", results, results.Report))
}

// show prints text or, with --json, value.
func (g *globals) show(cmd *cobra.Command, value any, text string) error {
	if g.json {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
