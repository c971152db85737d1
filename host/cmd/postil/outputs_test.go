//go:build unix

package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/platform/files"
)

// nonWriters are the commands that have no output but what they print. A review project is added to, and never replaced.
var nonWriters = []string{"review", "eval", "serve", "session", "plugin check", "plugin list", "vectors neighbours", "vectors eval"}

// keepers are the commands that change only a folder of Postil's own, and are given no path to write to.
var keepers = []string{"plugin install", "plugin remove", "encoder get", "encoder list", "encoder remove", "encoder clear"}

// nonOutputs are the flags that take a text, and never name something to be written.
var nonOutputs = strings.Fields(`categories comparable context corpus documents encoder encoding from gold input-format label-column
	documents label-config label-from labels lang language language-model lexicon map output-format pairs parallel phrase-table
	reviewed source step system target terms text-column to vectors`)

// TestEveryOutputIsCovered fails for a new command or flag until it is in a
// line of writers, or is listed above.
func TestEveryOutputIsCovered(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
		name := strings.TrimPrefix(cmd.CommandPath(), "postil ")
		if cmd.HasSubCommands() || slices.Contains(keepers, name) && cmd.Flags().Lookup("output") == nil {
			return
		}
		var words []string
		for _, w := range writers {
			if strings.HasPrefix(w.line, name+" ") {
				words = append(words, strings.Fields(w.line)...)
			}
		}
		writes := !slices.Contains(nonWriters, name)
		if writes && words == nil {
			t.Errorf("%s is in none of writers, nonWriters and keepers", name)
		}
		if hasForce := cmd.Flags().Lookup("force") != nil; hasForce != writes {
			t.Errorf("%s: writes is %v, but having --force is %v", name, writes, hasForce)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			used := slices.Contains(words, "--"+flag.Name) || slices.Contains(words, "-"+flag.Shorthand)
			suspect := writes || flag.Name == "output" || strings.Contains(flag.Usage, "write")
			if suspect && !used && strings.HasPrefix(flag.Value.Type(), "string") && !slices.Contains(nonOutputs, flag.Name) {
				t.Errorf("%s --%s is in no line of writers, and not in nonOutputs", name, flag.Name)
			}
		})
	}
	visit(rootCommand())
}

// TestEveryOutputFollowsTheRule walks each output of each writer, and a corpus in
// each format, through the rule on replacing files.
func TestEveryOutputFollowsTheRule(t *testing.T) {
	inputs := writerInputs(t)
	all := slices.Clone(writers)
	_, formats := format.Names()
	for _, name := range formats {
		all = append(all, writer{name: "format " + name, line: "convert @/suggested.jsonl out --output-format " + name})
	}
	for _, w := range all {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			c := trial{T: t, writer: w, inputs: inputs, record: t.TempDir()}
			dir := t.TempDir()
			c.want = c.finish(dir, "")
			c.replaces(dir, "", "its own bytes")
			for _, name := range c.sample() {
				c.walk(dir, name)
			}
			if !w.resumes && !w.bundle {
				c.record = t.TempDir()
				c.refuses(dir, "", "without a record")
			}
		})
	}
}

// sample returns the files to be walked: in a folder, one for each extension.
func (c trial) sample() []string {
	if c.resumes {
		return []string{"out/config.toml", "out/table.md", "out/report.html"}
	}
	byKind := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.want)) {
		output, _, _ := strings.Cut(name, "/")
		if c.want[name] != "" {
			byKind[output+filepath.Ext(name)] = name
		}
	}
	return slices.Sorted(maps.Values(byKind))
}

// walk takes one file through an edit, --force, and being emptied.
func (c trial) walk(dir, name string) {
	const private = 0o640
	path := filepath.Join(dir, name)
	put := func(content string) {
		err := errors.Join(os.WriteFile(path, []byte(content), private), os.Chmod(path, private))
		if c.resumes { // A finished run writes nothing.
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, "out/metrics.csv")))
		}
		if err != nil {
			c.Fatal(err)
		}
	}
	put(c.want[name] + "\n")
	c.refuses(dir, name, "after an edit")
	c.replaces(dir, "--force", name+" under --force")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != private {
		c.Errorf("%s did not keep its mode: %v, %v", name, info.Mode(), err)
	}
	if !strings.Contains(name, "/") {
		put("")
		c.replaces(dir, "", "an empty "+name)
	}
}

func (c trial) replaces(dir, flags, what string) {
	if name := c.want.differs(c.finish(dir, flags)); name != "" {
		c.Errorf("after replacing %s, %s differs", what, name)
	}
}

// refuses expects one line of error that names the file and --force, no work and no change.
func (c trial) refuses(dir, name, when string) {
	before := c.read(dir, false)
	cmd := c.command(dir, "", "")
	err := cmd.Run()
	message := fmt.Sprint(cmd.Stderr)
	if err == nil || !strings.Contains(message, name+": ") || !strings.Contains(message, "--force") {
		c.Errorf("%s %s: got %v, want a refusal\n%s", name, when, err, message)
	}
	if c.resumes {
		// A run knows which of its trials are done, and so which files it would replace, only once it knows its encoder.
		message = strings.Replace(message, "[INFO]  chose the encoder", "", 1)
	}
	if strings.Contains(message, "[INFO]") {
		c.Errorf("%s %s: the work started before the refusal\n%s", name, when, message)
	}
	if changed := before.differs(c.read(dir, false)); changed != "" {
		c.Errorf("%s %s: %s has changed", name, when, changed)
	}
}

// writerInputs returns the folder that @ stands for.
func writerInputs(t *testing.T) string {
	inputs := t.TempDir()
	if err := host.Init(t.Context(), inputs); err != nil {
		t.Fatal(err)
	}
	if err := encodertest.Tiny().Write(filepath.Join(inputs, "encoder")); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"train @/examples/transfer/source.jsonl -o @/model", "annotate @/model @/examples/transfer/target.jsonl --fresh -o @/suggested.jsonl"} {
		trial{T: t, inputs: inputs, writer: writer{line: line}, record: t.TempDir()}.finish(t.TempDir(), "")
	}
	return inputs
}

func (c trial) environment() []string {
	return append(os.Environ(), "XDG_CACHE_HOME="+c.TempDir(), files.RecordVariable+"="+c.record)
}
