package align

import (
	"context"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

func TestLinks(t *testing.T) {
	cases := []struct {
		source, target string
		want           []string
	}{
		{"cargo ship", "buque de carga", []string{"cargo carga", "ship buque"}},
		{"red ship", "buque rojo", []string{"red rojo", "ship buque"}},
		{"red wine", "vino rojo", []string{"red rojo", "wine vino"}},
		{"wine glass", "copa de vino", []string{"wine vino", "glass copa"}},
		{"renal dysplasia", "displasia renal", []string{"renal renal", "dysplasia displasia"}}, // by spelling alone
	}
	c := bitext.New("en", "es")
	for _, pair := range cases {
		c.Add(pair.source, pair.target, bitext.Term, 0)
	}
	if err := c.Finish(); err != nil {
		t.Fatal(err)
	}
	if err := Align(context.Background(), c, 4); err != nil {
		t.Fatal(err)
	}
	for p, pair := range cases {
		var got []string
		for _, link := range c.Links(p) {
			got = append(got, c.Source.Words[c.Source.Text(p)[link.Source]]+" "+c.Target.Words[c.Target.Text(p)[link.Target]])
		}
		if !slices.Equal(got, pair.want) {
			t.Errorf("%s: got %q, want %q", pair.source, got, pair.want)
		}
	}
}
