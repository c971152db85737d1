package files

import (
	"context"
	"io"
	"os"

	json "github.com/go-json-experiment/json/v1"
)

// WriteJSON stores a value as indented JSON, whole or not at all.
func WriteJSON(ctx context.Context, path string, value any) error {
	return Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}

// ReadJSON reads what WriteJSON stored.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return At(path, 0, json.Unmarshal(data, value))
}
