package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	d := try.Document("A well-known IL-2 (c.123A>G) in Ca(OH)2, max_len.")
	tokens, err := try.Make(t, "identifiers", nil, plugin).Tokenize(d)
	try.Ranges(t, err, d, tokens.Words, "A", "well", "known", "IL-2", "c.123A>G", "in", "Ca(OH)2", "max_len")
}
