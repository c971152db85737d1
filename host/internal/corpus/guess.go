package corpus

import (
	"cmp"

	"github.com/postil/postil/host/internal/files"
)

func guessInput(in files.Input) (string, error) { return cmp.Or(byExtension(in.Path), "jsonl"), nil }

func guessOutput(path string) (string, error) { return cmp.Or(byExtension(path), "jsonl"), nil }
