//go:build unix

package experiment

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSqueueDoesNotSeeTheUsersFilters(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "squeue"), []byte("#!/bin/sh\necho \"[$SQUEUE_STATES$SQUEUE_FORMAT2] $SLURM_CONF\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder)
	t.Setenv("SQUEUE_STATES", "all")
	t.Setenv("SQUEUE_FORMAT2", "Name")
	t.Setenv("SLURM_CONF", "site.conf")
	if got, err := slurm(t.Context(), "squeue"); err != nil || got != "[] site.conf\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
