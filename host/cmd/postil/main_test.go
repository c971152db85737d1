package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/files/filestest"
)

const checkout = "../../.."

// isolated runs the tests with a record of writes of their own.
type isolated struct{ *testing.M }

func (m isolated) Run() int { return filestest.Run(m.M.Run) }

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"postil": main})
}

// TestScripts runs testdata/script. A script finds the checkout in $CHECKOUT,
// and can build Go code.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// tinyencoder DIR writes an encoder with random weights.
			"tinyencoder": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(encodertest.Tiny().Write(ts.MkAbs(args[0])))
			},
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("CHECKOUT", root)
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("HF_HUB_OFFLINE", "1")
			env.Setenv("POSTIL_PLUGINS", filepath.Join(env.WorkDir, ".plugins"))
			env.Setenv(files.RecordVariable, filepath.Join(env.WorkDir, ".writes"))
			return nil
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
}
