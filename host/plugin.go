package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/library"
	"github.com/postil/postil/host/internal/plugin/scaffold"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// Builtins describes the strategies that a config can name with use.
func Builtins() []sdk.Manifest { return strategy.Builtins() }

// PluginVerdict describes a plugin that has passed the conformance kit.
type PluginVerdict struct {
	Manifest sdk.Manifest `json:"manifest"`
	SHA256   string       `json:"sha256"`
	// Use is NAME@VERSION, if an installed plugin was named.
	Use string `json:"use,omitempty"`
	conform.Report
}

// CheckPlugin runs the conformance kit on the plugin at path, under the guards of cfg and with
// the parameters that cfg sets for the plugin's kind. A path that is no file may name an installed plugin.
func CheckPlugin(ctx context.Context, cfg *Config, path string) (PluginVerdict, error) {
	entry := library.Entry{Path: path}
	// A plugin's own folder often has its name.
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		installed, err := library.Find(path)
		if err == nil {
			entry = installed
		} else if !errors.Is(err, library.ErrNotInstalled) {
			return PluginVerdict{}, err
		}
	}
	verdict, err := strategy.Check(ctx, entry.Path, cfg.Choices)
	return PluginVerdict{Manifest: verdict.Manifest, SHA256: verdict.SHA256, Use: entry.Use, Report: verdict.Report}, err
}

// NewPlugin writes into dir a working plugin in "go", "c" or "rust", with its SDK,
// a Makefile and a config to try it with. If a file that it would replace is a person's,
// as [WithForce] describes, or another plugin's, it writes nothing.
func NewPlugin(ctx context.Context, kind sdk.Kind, language, dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	bundle, err := scaffold.Files(kind, language, filepath.Base(absolute))
	if err != nil {
		return err
	}
	return files.WriteBundle(ctx, "plugin new "+string(kind)+" --lang "+language, dir, bundle)
}

// InstalledPlugin describes one version of an installed plugin.
type InstalledPlugin struct {
	// Use is NAME@VERSION, by which a config names it.
	Use      string       `json:"use"`
	SHA256   string       `json:"sha256"`
	Manifest sdk.Manifest `json:"manifest"`
	Path     string       `json:"path"`
}

// InstallPlugin installs the plugin at a path or a URL for this user. A URL needs sha256,
// the file's hash. Other code of the same name and version is replaced only under [WithForce].
func InstallPlugin(ctx context.Context, cfg *Config, from, sha256 string) (InstalledPlugin, error) {
	entry, err := library.Install(ctx, from, sha256, cfg.Plugins)
	return InstalledPlugin(entry), err
}

// InstalledPlugins returns all installed plugins, by name and then by version.
func InstalledPlugins() ([]InstalledPlugin, error) {
	entries, err := library.List()
	return convertAll(entries, func(e library.Entry) InstalledPlugin { return InstalledPlugin(e) }), err
}

// RemovePlugin removes NAME@VERSION, or every version of NAME, and returns the versions that it removed.
func RemovePlugin(use string) ([]string, error) { return library.Remove(use) }
