package host_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up. A package belongs to the longest
// folder that holds it, and imports only from its own layer and those below.
var layers = [][]string{
	{"sdk"},
	{"plugins", "configs", "examples"},
	{"host/internal"}, // the ground floor is all that is not named below
	internal("window", "learn", "phrase", "topic", "transfer", "triage", "vectors", "rerank", "localise"),
	internal("experiment", "serve"),
	{"host"},
	{"host/cmd", "bench"},
}

func internal(names ...string) (folders []string) {
	for _, name := range names {
		folders = append(folders, "host/internal/"+name)
	}
	return folders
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
		if layer < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, path := range paths[1:] {
			first, _, _ := strings.Cut(path, "/")
			imported, ours := strings.CutPrefix(path, module)
			switch {
			case ours && layerOf(imported) > layer:
				t.Errorf("%s imports %s, which lies above it", importer, imported)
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
