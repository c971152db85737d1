package main

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func TestALaterSetKeepsTheEncoderFlag(t *testing.T) {
	var g globals
	cmd := &cobra.Command{}
	cmd.PersistentFlags().StringArrayVar(&g.sets, "set", nil, "")
	g.encoderFlag(cmd)
	if err := cmd.ParseFlags([]string{"--encoder", "none", "--set", "seed=2"}); err != nil {
		t.Fatal(err)
	}
	if want := []string{`encoder.use="none"`, "seed=2"}; !slices.Equal(g.sets, want) {
		t.Errorf("got %q, want %q", g.sets, want)
	}
}
