package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

func init() { commands = append(commands, pluginCommand) }

func pluginCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plugin",
		Short:   "Write, check and list strategies",
		Example: "  postil plugin new pruner mine\n  make -C mine\n  postil plugin check mine/plugin.wasm\n  postil run mine/try.toml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(pluginNewCommand(), pluginCheckCommand(g), pluginListCommand(g))
	return cmd
}

func pluginNewCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:   "new KIND DIR",
		Short: "Write a working plugin, with a Makefile and a config to try it with",
		Long: "Write a working plugin, with a Makefile and a config to try it with.\n" +
			fmt.Sprint("KIND is one of ", sdk.Kinds(), "."),
		Example: "  postil plugin new influence mine --lang c\n  make -C mine",
		Args:    takes("KIND", "DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := host.NewPlugin(cmd.Context(), sdk.Kind(args[0]), language, args[1]); err != nil {
				return err
			}
			cmd.Println("Next: make -C", args[1], "&& postil run", filepath.Join(args[1], "try.toml"))
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "the `LANGUAGE`: go, c or rust")
	return forceFlag(cmd)
}

func pluginCheckCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE",
		Short:   "Test a plugin, and print its manifest, its speed and a pinned config",
		Example: "  postil plugin check mine/plugin.wasm\n  postil plugin check mine/plugin.wasm --set pruner.params.power=2",
		Args:    takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := g.config()
			if err != nil {
				return err
			}
			verdict, err := host.CheckPlugin(cmd.Context(), cfg, args[0])
			if err != nil {
				return err
			}
			return g.show(cmd, verdict, describeVerdict(verdict)+"\n"+pinnedConfig(args[0], verdict))
		},
	}
}

func pluginListCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show the built-in strategies and their parameters",
		Example: "  postil plugin list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.show(cmd, host.Builtins(), describeBuiltins(host.Builtins()))
		},
	}
}

func describeBuiltins(all []sdk.Manifest) string {
	var out strings.Builder
	for i, m := range all {
		if i == 0 || m.Kind != all[i-1].Kind {
			fmt.Fprintf(&out, "\n%s\n", kind.Of(m.Kind).Table())
		}
		fmt.Fprintf(&out, "  %-16s%s\n", m.Name, m.Summary)
		for _, p := range m.Params {
			fmt.Fprintf(&out, "  %-18s%s\n", "", describeParam(p))
		}
	}
	return out.String()[1:]
}

func describeVerdict(v host.PluginVerdict) string {
	var out strings.Builder
	m := v.Manifest
	for _, field := range [][2]string{
		{"name", m.Name}, {"kind", string(m.Kind)}, {"summary", m.Summary}, {"version", m.Version},
		{"author", m.Author}, {"licence", m.Licence}, {"citation", m.Citation}, {"ABI", fmt.Sprint(m.ABI)},
	} {
		if field[1] != "" {
			fmt.Fprintf(&out, "%-11s%s\n", field[0], field[1])
		}
	}
	for _, p := range m.Params {
		fmt.Fprintf(&out, "%-11s%s\n", "parameter", describeParam(p))
	}
	for _, check := range v.Passed {
		fmt.Fprintf(&out, "%-11s%s\n", "ok", check)
	}
	fmt.Fprintf(&out, "%-11s%.0f %s a second, on one thread\n", "speed", v.Speed, v.Unit)
	return out.String()
}

func describeParam(p sdk.Param) string {
	setting := p.Name + ", required"
	if p.Default != nil {
		setting = p.Name + " = " + tomlValue(p.Default, p.Type)
	}
	return strings.TrimSuffix(setting+" ("+p.Accepts()+"): "+p.Summary, ": ")
}

// pinnedConfig returns the lines that choose exactly this plugin.
func pinnedConfig(path string, v host.PluginVerdict) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\nwasm = %s\nsha256 = %q\n",
		kind.Of(v.Manifest.Kind).Table(), tomlValue(filepath.ToSlash(path), sdk.TypeFile), v.SHA256)
	for _, p := range v.Manifest.Params {
		if p.Default == nil {
			fmt.Fprintf(&out, "# params.%s must be set to %s\n", p.Name, p.Accepts())
		} else if p.Type != sdk.TypeFile {
			fmt.Fprintf(&out, "params.%s = %s\n", p.Name, tomlValue(p.Default, p.Type))
		}
	}
	return out.String()
}

// tomlValue writes a scalar, which cannot fail.
func tomlValue(value any, of sdk.Type) string {
	if number, ok := value.(float64); ok && of == sdk.TypeInt {
		value = int64(number)
	}
	text, _ := toml.Marshal(value)
	return string(text)
}
