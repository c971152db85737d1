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
	pages, _ := filepath.Glob(checkout + "/docs/*.md")
	for _, page := range append(pages, checkout+"/README.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		var script strings.Builder
		for _, block := range shellBlock.FindAllSubmatch(content, -1) {
			script.Write(block[1])
		}
		if script.Len() == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			shell := exec.CommandContext(t.Context(), "sh", "-exc", script.String())
			shell.Dir = t.TempDir()
			shell.Env = append(shell.Environ(), "POSTIL_PLUGINS="+t.TempDir())
			if err := host.Init(t.Context(), shell.Dir); err != nil {
				t.Fatal(err)
			}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
