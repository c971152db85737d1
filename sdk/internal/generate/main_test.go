package main

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Chdir("../..")
	for path, want := range generate() {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("sdk/%s is out of date; run go generate ./sdk", path)
		}
	}
}

// A misspelt argument would compile, and the host would silently drop its output.
func TestDescriptorsNameRealArgumentsAndDistinctExports(t *testing.T) {
	t.Chdir("../..")
	called := map[string]bool{}
	for _, k := range readKinds() {
		for _, m := range k.Methods {
			if called[m.Export()] {
				t.Errorf("%s: another method has the export %q", k.Kind, m.Export())
			}
			called[m.Export()] = true
			for _, name := range []string{m.Out, m.Resident, m.Inline} {
				if name != "" && !slices.ContainsFunc(m.Args, func(arg *field) bool { return arg.Name == name }) {
					t.Errorf("%s.%s has no argument %q", m.Interface, m.Method, name)
				}
			}
		}
	}
}
