package reporttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

var misfit = regexp.MustCompile(`(?m)^(Overfull|LaTeX Warning: Float too large|Missing character).*`)

// ExpectLaTeXFits compiles tables in the article class, with only booktabs loaded. It
// fails the test if that stops, or if anything is too wide or too tall for its page.
func ExpectLaTeXFits(t *testing.T, tables, classOptions string) {
	t.Helper()
	program, err := exec.LookPath("pdflatex")
	if err != nil {
		t.Skip("no pdflatex")
	}
	dir := t.TempDir()
	paper := `\documentclass[` + classOptions + `]{article}\usepackage{booktabs}\begin{document}Text.` + "\n" + tables + `\end{document}`
	if err := os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(paper), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex")
	cmd.Dir = dir
	log, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	for _, line := range misfit.FindAll(log, -1) {
		t.Errorf("with %s: %s", classOptions, line)
	}
}
