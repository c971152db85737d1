package wasm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// MaxManifest is the most bytes in a plugin's manifest.
const MaxManifest = 64 << 10

// exportsOf returns the functions that a plugin must export, each (i32) → i32.
func exportsOf(manifest sdk.Manifest) (exports []string) {
	for _, call := range kind.Of(manifest.Kind).Calls {
		if !call.IsSetting() && call.Needs == "" {
			exports = append(exports, call.Export())
		}
	}
	if len(manifest.Params) > 0 { // Otherwise a config could set them to no effect.
		exports = append(exports, "configure")
	}
	return exports
}

func parseManifest(text []byte) (sdk.Manifest, error) {
	var version struct{ ABI int }
	if err := json.Unmarshal(text, &version); err != nil {
		return sdk.Manifest{}, fmt.Errorf("its manifest cannot be read: %s%s", firstLine(err), nearSyntaxError(text, err))
	}
	if version.ABI != sdk.ABI {
		return sdk.Manifest{}, fmt.Errorf("it is built for ABI version %d, and this Postil has version %d", version.ABI, sdk.ABI)
	}
	var manifest sdk.Manifest
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&manifest)
	if err == nil {
		err = checkManifest(manifest)
	}
	if err != nil {
		return sdk.Manifest{}, fmt.Errorf("its manifest is wrong: %s", firstLine(err))
	}
	return manifest, nil
}

// nearSyntaxError quotes the text that leads up to a syntax error. An offset would not
// help, since an SDK puts members of its own before the author's.
func nearSyntaxError(text []byte, err error) string {
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return ""
	}
	before := strings.Join(strings.Fields(string(text[:min(int(syntax.Offset), len(text))])), " ")
	return fmt.Sprintf(", near %#q", strings.ToValidUTF8(before[max(0, len(before)-40):], ""))
}

func checkManifest(m sdk.Manifest) error {
	if kind.Of(m.Kind) == nil {
		return fmt.Errorf("kind %q is none of %v", m.Kind, sdk.Kinds())
	}
	if !isName(m.Name) {
		return fmt.Errorf("name %q is not 1 to 64 letters, digits, '-' and '_'", m.Name)
	}
	texts := []string{m.Summary, m.Version, m.Author, m.Licence, m.Citation}
	declared := map[string]bool{}
	for _, p := range m.Params {
		if !isName(p.Name) || declared[p.Name] {
			return fmt.Errorf("parameter %q needs a name of its own, of letters, digits, '-' and '_'", p.Name)
		}
		declared[p.Name] = true
		if types := []sdk.Type{sdk.TypeFloat, sdk.TypeInt, sdk.TypeBool, sdk.TypeString, sdk.TypeFile}; !slices.Contains(types, p.Type) {
			return fmt.Errorf("parameter %s has the unknown type %q, which is none of %v", p.Name, p.Type, types)
		}
		// This also refuses a default path, by which a plugin could pick a file to read.
		if _, err := sdk.Resolve([]sdk.Param{p}, nil); err != nil && p.Default != nil {
			return fmt.Errorf("parameter %s cannot have the default %v", p.Name, p.Default)
		}
		texts = append(append(texts, p.Summary), p.Choices...)
	}
	if slices.ContainsFunc(texts, hasControls) {
		return errors.New("a text in it holds a line break or a control character")
	}
	return nil
}

func isName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return s != "" && len(s) <= 64 && strings.Trim(s, allowed) == ""
}
