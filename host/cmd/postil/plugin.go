package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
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
		Short:   "Write, check, install and list strategies",
		Example: "  postil plugin new pruner mine\n  make -C mine\n  postil plugin check mine/plugin.wasm\n  postil run mine/try.toml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(pluginNewCommand(), pluginCheckCommand(g), pluginInstallCommand(g), pluginRemoveCommand(), pluginListCommand(g))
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
		Use:     "check FILE|NAME[@VERSION]",
		Short:   "Test a plugin, and print its manifest, its speed and a pinned config",
		Example: "  postil plugin check mine/plugin.wasm\n  postil plugin check mine/plugin.wasm --set pruner.params.power=2\n  postil plugin check mine@1.2.0",
		Args:    takes("FILE|NAME"),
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

func pluginInstallCommand(g *globals) *cobra.Command {
	var sha256 string
	cmd := &cobra.Command{
		Use:     "install FILE|URL",
		Short:   "Install a plugin, so that a config can name it as NAME@VERSION",
		Example: "  postil plugin install mine/plugin.wasm\n  postil plugin install https://example.org/mine-1.2.0.wasm --sha256 HASH",
		Args:    takes("FILE|URL"),
		RunE: g.withConfig(func(cmd *cobra.Command, cfg *host.Config, args []string) error {
			p, err := host.InstallPlugin(cmd.Context(), cfg, args[0], sha256)
			if err != nil {
				return err
			}
			return g.show(cmd, p, fmt.Sprintf("# Installed. A config chooses it with:\n%s\nuse = %q\nsha256 = %q\n", kind.Of(p.Manifest.Kind).Table(), p.Use, p.SHA256))
		}),
	}
	cmd.Flags().StringVar(&sha256, "sha256", "", "refuse a file whose SHA-256 is not `HASH`; a URL needs it")
	forceFlag(cmd).Flags().Lookup("force").Usage = "replace other code of the same name and version"
	return cmd
}

func pluginRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME[@VERSION]",
		Short:   "Remove one version of an installed plugin, or all",
		Example: "  postil plugin remove mine@1.2.0",
		Args:    takes("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := host.RemovePlugin(args[0])
			for _, use := range removed {
				cmd.Println("Removed", use)
			}
			return err
		},
	}
}

// listed is a strategy in the output of plugin list. Only an installed one has Use and SHA256.
type listed struct {
	sdk.Manifest
	Use    string `json:"use,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

func pluginListCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Show the built-in and the installed strategies, and their parameters",
		Example: "  postil plugin list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			installed, err := host.InstalledPlugins()
			if err != nil {
				return err
			}
			var all []listed
			for _, m := range host.Builtins() {
				all = append(all, listed{Manifest: m})
			}
			for _, p := range installed {
				all = append(all, listed{p.Manifest, p.Use, p.SHA256})
			}
			slices.SortStableFunc(all, func(a, b listed) int { return slices.Index(sdk.Kinds(), a.Kind) - slices.Index(sdk.Kinds(), b.Kind) })
			return g.show(cmd, all, describeStrategies(all))
		},
	}
}

func describeStrategies(all []listed) string {
	var out strings.Builder
	for i, s := range all {
		if i == 0 || s.Kind != all[i-1].Kind {
			fmt.Fprintf(&out, "\n%s\n", kind.Of(s.Kind).Table())
		}
		fmt.Fprintf(&out, "  %-15s %s\n", cmp.Or(s.Use, s.Name), s.Summary)
		if s.Use != "" {
			fmt.Fprintf(&out, "  %-18sinstalled, sha256 %s\n", "", s.SHA256)
		}
		for _, p := range s.Params {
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
	choice := "wasm = " + tomlValue(filepath.ToSlash(path), sdk.TypeFile)
	if v.Use != "" {
		choice = fmt.Sprintf("use = %q", v.Use)
	}
	fmt.Fprintf(&out, "%s\n%s\nsha256 = %q\n", kind.Of(v.Manifest.Kind).Table(), choice, v.SHA256)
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
