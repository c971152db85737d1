package scaffold

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/sdk"
)

// Building all kinds in all languages is left to `make -C plugins check`.
func TestEveryKindInGoCompilesOffline(t *testing.T) {
	dir := t.TempDir()
	for _, kind := range sdk.Kinds() {
		bundle, err := Files(kind, "go", "mine")
		if err != nil {
			t.Fatal(err)
		}
		for name, content := range bundle {
			if strings.HasPrefix(name, "main") {
				if formatted, _ := format.Source(content); string(formatted) != string(content) {
					t.Errorf("%s of %s is not formatted", name, kind)
				}
				name = string(kind) + "/" + name
			}
			path := filepath.Join(dir, name)
			if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, content, 0o666) != nil {
				t.Fatal("cannot write", path)
			}
		}
	}
	vet := exec.Command("go", "vet", "./...")
	vet.Dir, vet.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if output, err := vet.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAnyFolderGivesAValidName(t *testing.T) {
	for title, want := range map[string]string{`My "idea" 2`: `"name": "My-idea-2"`, "想法": `"name": "my-pruner"`} {
		if bundle, err := Files(sdk.KindPruner, "c", title); err != nil || !strings.Contains(string(bundle["plugin.c"]), want) {
			t.Errorf("%s: no %s; the error is %v", title, want, err)
		}
	}
}
