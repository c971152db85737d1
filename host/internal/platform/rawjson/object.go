// Package rawjson reads and builds JSON without decoding it into Go values, so that
// members which Postil does not know keep their order and their spelling.
package rawjson

import (
	"bytes"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient reads JSON as Python does, where half a surrogate pair is one character.
func Lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Object is a valid JSON object that is kept as it was written. It may be empty.
type Object jsontext.Value

// Kinds lets an object serve as the extra data of a span.
func (m Object) Kinds() []string {
	if len(m) <= len("{}") {
		return nil
	}
	return []string{"metadata"}
}

// Get returns a member's value, or nil.
func (m Object) Get(name string) jsontext.Value {
	for key, value := range m.members {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// HasAny reports, in one pass, whether a member has one of the names.
func (m Object) HasAny(names ...string) bool {
	for key := range m.members {
		if slices.Contains(names, string(key)) {
			return true
		}
	}
	return false
}

// Text returns a member that is a string or a number, or "".
func (m Object) Text(name string) string { return Text(m.Get(name)) }

// Text returns a value that is a string or a number, or "".
func Text(value jsontext.Value) string {
	var word Word
	_ = word.UnmarshalJSON(value) // any other value leaves it empty
	return string(word)
}

// With returns the members with one value replaced, or added at the end.
func (m Object) With(name string, value Builder) Object {
	o, found := Builder{'{'}, false
	for key, old := range m.All {
		if key == name {
			old, found = jsontext.Value(value), true
		}
		o = o.Member(key, old)
	}
	if !found {
		o = o.Member(name, jsontext.Value(value))
	}
	return Object(o.End())
}

// Elements returns the values of a list, or none if it is no list. They share the list's memory.
func Elements(list jsontext.Value) (values []jsontext.Value) {
	if list.Kind() == '[' {
		items(list, func(value []byte) bool {
			values = append(values, value)
			return true
		})
	}
	return values
}

// Checked returns data if it is valid JSON, and else nil. The rest of the package takes that for granted.
func Checked(data []byte) jsontext.Value {
	if !jsontext.Value(data).IsValid(Lenient()) {
		return nil
	}
	return data
}

// All yields the members in order.
func (m Object) All(yield func(string, jsontext.Value) bool) {
	m.members(func(name []byte, value jsontext.Value) bool { return yield(string(name), value) })
}

// members is All without a copy of each name.
func (m Object) members(yield func(name []byte, value jsontext.Value) bool) {
	if jsontext.Value(m).Kind() != '{' {
		return
	}
	var quoted []byte
	items(m, func(item []byte) bool {
		if quoted == nil {
			quoted = item
			return true
		}
		name := unquote(quoted)
		quoted = nil
		return yield(name, item)
	})
}

func unquote(quoted []byte) []byte {
	if len(quoted) > 1 && bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // bad UTF-8 becomes U+FFFD
	return text
}

// Without returns all but the named members.
func (m Object) Without(names ...string) Object {
	if len(m) == 0 {
		return nil
	}
	kept := Builder{'{'}
	for key, value := range m.All {
		if !slices.Contains(names, key) {
			kept = kept.Member(key, value)
		}
	}
	return Object(kept.End())
}

// Over returns the members, followed by those that only under has.
func (m Object) Over(under Object) Object {
	if len(m) == 0 {
		return under
	}
	o, own := Builder{'{'}.Members(m), maps.Collect(m.All)
	for name, value := range under.All {
		if own[name] == nil {
			o = o.Member(name, value)
		}
	}
	return Object(o.End())
}
