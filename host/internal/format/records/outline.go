package records

import (
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// The start of a file shows its shape within this many tokens, and this many levels.
const outlineTokens, outlineDepth = 2000, 5

// Outline returns the kinds of the first values in a JSON file, by their JSON pointers,
// such as '[' for "/0/paragraphs". It stops at a record's text, and leaves errors to the reader.
func Outline(in files.Input) map[jsontext.Pointer]jsontext.Kind {
	outline := map[jsontext.Pointer]jsontext.Kind{}
	file, err := in.Open()
	if err != nil {
		return outline
	}
	defer file.Close()
	decoder := jsontext.NewDecoder(io.LimitReader(file, MaxRecord), rawjson.Lenient())
	for range outlineTokens {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			break
		}
		if decoder.StackDepth() > outlineDepth || token.Kind() == '}' || token.Kind() == ']' {
			continue
		}
		at := decoder.StackPointer()
		if at == "/text" || at == "/0/text" || at == "/1" && outline["/0"] == '{' {
			break
		}
		outline[at] = token.Kind() // a member's value comes after its name, and replaces it
	}
	return outline
}
