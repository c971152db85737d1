package sdk

import (
	"strconv"
	"strings"
)

// registered is the plugin that this program is, if it is compiled to WebAssembly.
var registered struct {
	manifest Manifest
	make     func(Values) (any, error)
}

// Register makes the program a plugin. Call it once, from an init function: Postil
// never runs main. Build the program with
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o plugin.wasm
//
// What the plugin prints goes to Postil's log.
func Register[S any](plugin Plugin[S]) {
	if KindOf[S]() == "" {
		panic("sdk.Register takes a Plugin of a kind's interface, such as sdk.Plugin[sdk.Influence]")
	}
	registered.manifest = plugin.Manifest()
	registered.make = func(values Values) (any, error) { return plugin.New(values) }
}

// JSON returns the manifest as a plugin exports it. It does without encoding/json,
// which would make every plugin half as large again, and as much slower to load.
func (m Manifest) JSON() string {
	params := make([]string, len(m.Params))
	for i, p := range m.Params {
		choices := make([]string, len(p.Choices))
		for j, choice := range p.Choices {
			choices[j] = literal(choice)
		}
		params[i] = `{"name":` + literal(p.Name) + `,"type":` + literal(string(p.Type)) +
			`,"summary":` + literal(p.Summary) + `,"default":` + literal(p.Default) +
			`,"min":` + literal(p.Min) + `,"max":` + literal(p.Max) +
			`,"choices":[` + strings.Join(choices, ",") + `]}`
	}
	return `{"abi":` + strconv.Itoa(m.ABI) + `,"kind":` + literal(string(m.Kind)) + `,"name":` + literal(m.Name) +
		`,"summary":` + literal(m.Summary) + `,"version":` + literal(m.Version) + `,"author":` + literal(m.Author) +
		`,"licence":` + literal(m.Licence) + `,"citation":` + literal(m.Citation) +
		`,"params":[` + strings.Join(params, ",") + `]}`
}

// literal returns a scalar as JSON.
func literal(value any) string {
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v)
	case int:
		return strconv.Itoa(v)
	case float64:
		return decimal(v)
	case *float64:
		if v != nil {
			return decimal(*v)
		}
	case string:
		const hex = "0123456789abcdef"
		quoted := []byte{'"'}
		for _, b := range []byte(v) {
			if b < ' ' || b == '"' || b == '\\' {
				quoted = append(quoted, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
			} else {
				quoted = append(quoted, b)
			}
		}
		return string(append(quoted, '"'))
	}
	return "null"
}
