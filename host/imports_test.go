package host_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up, as docs/reference/design.md does. A package belongs
// to the folder that holds it most closely, and imports only from its own layer and those below.
var layers = [][]string{
	{"sdk"},
	{"plugins", "configs", "examples"},
	{"host/internal/platform"},
	{"host/internal/corpus"},
	{"host/internal/ml"},
	{"host/internal/nlp"},
	{"host/internal/format"},
	{"host/internal/plugin"},
	{"host/internal/task"},
	{"host/internal/app"},
	{"host"},
	{"host/cmd", "bench"},
}

// taskOf returns the task that a package belongs to, if any. The contract in
// task itself, and what tasks share in task/internal, belong to none.
func taskOf(path string) string {
	rest, ok := strings.CutPrefix(path, "host/internal/task/")
	name, _, _ := strings.Cut(rest, "/")
	if !ok || name == "internal" {
		return ""
	}
	return name
}

// mayKnowTask reports whether a package may import those of the named task.
func mayKnowTask(importer, name string) bool {
	inTaskLayer := strings.HasPrefix(importer+"/", "host/internal/task/")
	return taskOf(importer) == name || !inTaskLayer && importer != "host/internal/app/experiment"
}

func layerOf(path string) int {
	layer, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path+"/", folder+"/") && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/postil/postil/"
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		seen = append(seen, importer)
		layer := layerOf(importer)
		if layer < 0 || layer == layerOf("host") && importer != "host" {
			t.Errorf("%s is in no layer", importer)
		}
		for _, path := range paths[1:] {
			first, _, _ := strings.Cut(path, "/")
			imported, ours := strings.CutPrefix(path, module)
			switch {
			case ours && layerOf(imported) > layer:
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			case ours && taskOf(imported) != "" && !mayKnowTask(importer, taskOf(imported)):
				t.Errorf("%s imports %s, a task that it must not know", importer, imported)
			case !ours && layer == 0 && strings.Contains(first, "."):
				t.Errorf("%s imports %s, which is not in the standard library", importer, path)
			case layer == len(layers)-1 && strings.HasPrefix(imported, "host/internal/"):
				t.Errorf("%s imports %s, and not the public API", importer, imported)
			}
		}
	}
	if !slices.Contains(seen, "sdk") {
		t.Errorf("go list found only %v", seen)
	}
}
