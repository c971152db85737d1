package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// TestDocs runs the sh blocks of each page in order, in a folder made by `postil init`.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no shell")
	}
	runManual(t, checkout, func(t *testing.T, dir string) {
		if err := host.Init(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
	})
}

// runManual runs the sh blocks of each page of the source tree at root, in a folder that prepare fills.
func runManual(t *testing.T, root string, prepare func(t *testing.T, dir string)) {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	for _, page := range append(pages, root+"/README.md") {
		var script strings.Builder
		for _, block := range shellBlock.FindAllStringSubmatch(contentOf(t, page), -1) {
			script.WriteString(block[1])
		}
		if script.Len() == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			prepare(t, dir)
			runShell(t, dir, script.String())
		})
	}
}

// runShell runs a script in dir, with an empty library of plugins, and stops the test if a command fails.
func runShell(t *testing.T, dir, script string) {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-exc", script)
	shell.Dir = dir
	shell.Env = append(shell.Environ(), "POSTIL_PLUGINS="+t.TempDir())
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
