package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

// commands makes the subcommands. Each file adds its own.
var commands []func(*globals) *cobra.Command

// globals holds the flags that every command takes.
type globals struct {
	configPath string
	sets       []string
	threads    uint16
	logLevel   string
	json       bool
}

// config loads the settings that -c and --set name.
func (g *globals) config() (*host.Config, error) {
	return host.LoadConfig(g.configPath, g.sets...)
}

// withConfig makes a command's RunE from a function that needs the settings.
func (g *globals) withConfig(run func(cmd *cobra.Command, cfg *host.Config, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := g.config()
		if err != nil {
			return err
		}
		return run(cmd, cfg, args)
	}
}

// encoderFlag adds --encoder, which sets encoder.use.
func (g *globals) encoderFlag(cmd *cobra.Command) {
	cmd.Flags().Func("encoder", "use this `ENCODER`: auto (the default), none, a model's name on the hub, or a folder", func(use string) error {
		// It goes through --set, whose first use would otherwise drop what g.sets already holds.
		return cmd.Flags().Set("set", "encoder.use="+strconv.Quote(use))
	})
}

// outputFlag adds a required -o, and --force.
func outputFlag(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVarP(path, "output", "o", "", usage)
	_ = cmd.MarkFlagRequired("output") // It fails only for a flag that does not exist.
	forceFlag(cmd)
}

func rootCommand() *cobra.Command {
	var g globals
	root := &cobra.Command{
		Use:   "postil",
		Short: "Learn the annotations of one corpus, and suggest them on another",
		Example: `  postil init demo
  postil transfer demo/examples/transfer/source.jsonl demo/examples/transfer/target.jsonl --fresh -o out.jsonl`,
		Version:       host.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			runtime, err := g.runtime()
			cmd.SetContext(runtime.Context(forced(cmd)))
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&g.configPath, "config", "c", "", "read settings from the TOML `FILE`")
	flags.StringArrayVar(&g.sets, "set", nil, "change one setting, as `KEY=VALUE`")
	flags.Uint16Var(&g.threads, "threads", 0, "use `N` threads (default all cores)")
	flags.StringVar(&g.logLevel, "log-level", "info", "log from this `LEVEL` up: debug, info, warn, error or off")
	flags.BoolVar(&g.json, "json", false, "print tables as JSON")
	for _, command := range commands {
		root.AddCommand(command(&g))
	}
	return root
}

func (g *globals) runtime() (host.Runtime, error) {
	level := hclog.LevelFromString(g.logLevel)
	if level == hclog.NoLevel {
		return host.Runtime{}, fmt.Errorf("--log-level %q is none of debug, info, warn, error and off", g.logLevel)
	}
	runtime := host.Runtime{
		Threads: int(g.threads),
		Logger:  hclog.New(&hclog.LoggerOptions{Level: level, Output: os.Stderr, TimeFormat: "15:04:05"}),
	}
	if level <= hclog.Info && isatty.IsTerminal(os.Stderr.Fd()) {
		runtime.Terminal = os.Stderr
	}
	return runtime, nil
}

// takes accepts exactly the named arguments, and names them if it gets others.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == len(names) {
			return nil
		}
		return fmt.Errorf("%s takes %s, but got %d arguments: see '%s --help'",
			cmd.Name(), strings.Join(names, " and "), len(args), cmd.CommandPath())
	}
}
