package host_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/sdk"
)

func TestRustRefusesAWrongReadOfAParameter(t *testing.T) {
	libraries, _ := exec.Command(cmp.Or(os.Getenv("RUSTC"), "rustc"), "--print", "target-libdir", "--target", "wasm32-unknown-unknown").Output()
	if _, err := os.Stat(strings.TrimSpace(string(libraries))); err != nil {
		t.Skip("needs rustc with the wasm32-unknown-unknown target")
	}
	cfg, err := host.LoadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	for read, want := range map[string]string{
		"params.bytes().len()":                "bytes() cannot read parameter 1, of the type float",
		"(params.number() + params.number())": "number() reads parameter 2, but the manifest has 1",
	} {
		dir := t.TempDir()
		if err := host.NewPlugin(t.Context(), sdk.KindProposer, "rust", dir); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(dir, "plugin.rs")
		code, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(strings.Replace(string(code), "params.number()", read, 1)), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		if output, err := exec.Command("make", "-C", dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		_, err = host.CheckPlugin(t.Context(), cfg, filepath.Join(dir, "plugin.wasm"))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "plugin.rs:") {
			t.Errorf("%s: got %v, want %q and its line", read, err, want)
		}
	}
}
