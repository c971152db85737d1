package tokenizer

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	d := try.Document(" IL-2 . Größe\r\n\r\n \n ok then ")
	tokens, err := try.Make(t, "whitespace", nil, Builtins()...).Tokenize(d)
	try.Ranges(t, err, d, tokens.Words, "IL-2", ".", "Größe", "ok", "then")
	tokens, err = try.Make(t, "lines", nil, Builtins()...).Tokenize(d)
	try.Ranges(t, err, d, tokens.Sentences, "IL-2 . Größe", "ok then")
}
