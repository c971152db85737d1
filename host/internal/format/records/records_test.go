package records

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/platform/files"
)

func TestEach(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	for content, want := range map[string]string{
		"{\"N\":1}\n\n{\"N\":2}":              "1@1 2@3 <nil>",
		"[\n{\n\"N\":1\n},\n{\"N\":2}]":       "1@2 2@5 <nil>",
		"```json\n{}\n```":                    "a:1: bad JSON: remove the lines of Markdown's fence",
		"{}\n// more\n{}":                     "a:2: bad JSON: it has no comments",
		`{"N":1,}`:                            "a comma has no value after it",
		`{"x":` + strings.Repeat("[", 10_001): "exceeded max depth",
	} {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		var (
			next struct{ N int }
			got  strings.Builder
		)
		err := Each(files.Input{Path: path}, &next, func(line int) error {
			fmt.Fprint(&got, next.N, "@", line, " ")
			return nil
		})
		fmt.Fprint(&got, err)
		if !strings.Contains(got.String(), want) {
			t.Errorf("%.30q: got %s, want %s", content, &got, want)
		}
	}
}

func TestALongRecordIsRefused(t *testing.T) {
	counter := lineCounter{from: strings.NewReader("x"), read: MaxRecord + 1}
	if _, err := counter.Read(make([]byte, 1)); !strings.Contains(fmt.Sprint(Explain(err)), "limit of 128 MiB") {
		t.Errorf("got %v", err)
	}
}
