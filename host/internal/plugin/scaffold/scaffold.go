// Package scaffold writes the folder of a new plugin, which builds offline.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/postil/postil/examples"
	"github.com/postil/postil/sdk"
)

// templates has a file for each language. It defines the code of each kind under
// the kind's name, and the plugin's files under theirs.
//
//go:embed templates
var templates embed.FS

// subject is what the templates are about.
type subject struct {
	Name string
	Kind sdk.Kind
}

// Interface returns the name of the kind's Go interface and Rust trait.
func (s subject) Interface() string { return strings.ToUpper(string(s.Kind[:1])) + string(s.Kind[1:]) }

// Files returns the files of a plugin, by their paths with slashes. The language is
// go, c or rust. The plugin's name is made from title.
func Files(kind sdk.Kind, language, title string) (map[string][]byte, error) {
	if !slices.Contains(sdk.Kinds(), kind) {
		return nil, fmt.Errorf("there is no kind of strategy %q; choose one of %v", kind, sdk.Kinds())
	}
	written, ok := map[string][]string{
		"go":   {"main.go", "main_test.go", "go.mod", "postil/go.mod"},
		"c":    {"plugin.c"},
		"rust": {"plugin.rs"},
	}[language]
	if !ok {
		return nil, fmt.Errorf("there is no SDK for %q; choose go, c or rust", language)
	}
	name := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(title, "-"), "-")
	about := subject{Name: cmp.Or(name[:min(len(name), 64)], "my-"+string(kind)), Kind: kind}

	set, err := template.ParseFS(templates, "templates/common.tmpl", "templates/"+language+".tmpl")
	if err == nil {
		_, err = set.AddParseTree("code", set.Lookup(string(kind)).Tree)
	}
	if err != nil {
		return nil, err
	}
	bundle := map[string][]byte{}
	for _, file := range append(written, "Makefile", "try.toml") {
		var content bytes.Buffer
		if err := set.ExecuteTemplate(&content, file, about); err != nil {
			return nil, err
		}
		bundle[file] = content.Bytes()
	}
	return bundle, errors.Join(addSDK(bundle, language), addData(bundle))
}

func addSDK(bundle map[string][]byte, language string) error {
	return fs.WalkDir(sdk.Source, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case language == "go" && path.Ext(file) == ".go":
			bundle["postil/sdk/"+file], err = sdk.Source.ReadFile(file)
		case path.Dir(file) == language:
			bundle[path.Base(file)], err = sdk.Source.ReadFile(file)
		}
		return err
	})
}

func addData(bundle map[string][]byte) (err error) {
	for _, file := range []string{"source.jsonl", "target.jsonl"} {
		if bundle["data/"+file], err = fs.ReadFile(examples.Files, "transfer/"+file); err != nil {
			return err
		}
	}
	return nil
}
