// Package scaffold writes the folder of a new plugin, which builds offline.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/postil/postil/examples"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// sources has a template for each language, which defines a plugin's files under
// their names, and an example for each kind and language. The examples of one kind
// all compute the same, with one parameter.
//
//go:embed templates examples
var sources embed.FS

// subject is the data of the templates.
type subject struct {
	*kind.Descriptor
	Name, Code string
	File       string // which holds the code
}

// Imports returns the standard packages that an example in Go uses.
func (s subject) Imports() []string {
	unused := func(name string) bool { return !strings.Contains(s.Code, name+".") }
	return slices.DeleteFunc([]string{"cmp", "math", "slices", "strings", "unicode"}, unused)
}

// User returns the descriptor of the kind without which this one has no effect, or nil.
func (s subject) User() *kind.Descriptor { return kind.Of(s.UsedBy) }

// Files returns the files of a plugin, by their paths with slashes. The language is
// go, c or rust. The plugin's name is made from title.
func Files(k sdk.Kind, language, title string) (map[string][]byte, error) {
	if kind.Of(k) == nil {
		return nil, fmt.Errorf("there is no kind of strategy %q; choose one of %v", k, sdk.Kinds())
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
	code, err := sources.ReadFile("examples/" + string(k) + "." + language + ".txt")
	if err != nil {
		return nil, err
	}
	about := subject{kind.Of(k), cmp.Or(name[:min(len(name), 64)], "my-"+string(k)), string(code), written[0]}
	set := template.Must(template.ParseFS(sources, "templates/common.tmpl", "templates/"+language+".tmpl"))
	bundle := map[string][]byte{}
	for _, file := range append(written, "Makefile", "try.toml", "README.md") {
		var content bytes.Buffer
		if err := set.ExecuteTemplate(&content, file, about); err != nil {
			return nil, err
		}
		bundle[file] = content.Bytes()
	}
	for _, file := range []string{"source.jsonl", "target.jsonl"} {
		bundle["data/"+file], err = fs.ReadFile(examples.Files, "transfer/"+file)
		if err != nil {
			return nil, err
		}
	}
	return bundle, addSDK(bundle, language)
}

func addSDK(bundle map[string][]byte, language string) error {
	return fs.WalkDir(sdk.Source, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || file == "source.go" || strings.HasSuffix(file, "_test.go"):
		case language == "go" && path.Ext(file) == ".go":
			bundle["postil/sdk/"+file], err = sdk.Source.ReadFile(file)
		case path.Dir(file) == language:
			bundle[path.Base(file)], err = sdk.Source.ReadFile(file)
		}
		return err
	})
}
