package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

var (
	shellBlock   = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// pagesOf lists the README and every page under docs in the source tree at root.
func pagesOf(t *testing.T, root string) []string {
	t.Helper()
	pages := []string{filepath.Join(root, "README.md")}
	err := filepath.WalkDir(filepath.Join(root, "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func TestDocsLinkToWhatExists(t *testing.T) {
	for _, page := range append(pagesOf(t, checkout), filepath.Join(checkout, "CHANGELOG.md")) {
		prose := codeSpan.ReplaceAllString(contentOf(t, page), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// anchorsOf names the headings of a page as GitHub does.
func anchorsOf(t *testing.T, page string) []string {
	t.Helper()
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(contentOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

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
	for _, page := range pagesOf(t, root) {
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
