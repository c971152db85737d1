// Package rawjson reads and builds JSON without decoding it into Go values, so that
// members which Postil does not know keep their order and their spelling.
package rawjson

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient reads JSON as Python does, where half a surrogate pair is one character.
func Lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Object is a JSON object that is kept as it was written. It may be empty.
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
	if m.surelyLacks(name) {
		return nil
	}
	for key, value := range m.All {
		if key == name {
			return value
		}
	}
	return nil
}

// surelyLacks reports that a name is nowhere in the object, and that no escape could spell it.
// Each format asks each record for its own keys, and searching is much faster than decoding.
func (m Object) surelyLacks(name string) bool {
	if !isPlain(name) || strings.Contains(name, "/") {
		return false
	}
	return !bytes.Contains(m, []byte(name+`"`)) && !bytes.Contains(m, []byte(`\u00`))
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

// Elements returns the values of a list, or none if it is no list.
func Elements(list jsontext.Value) (values []jsontext.Value) {
	if list.Kind() == '[' {
		_ = json.Unmarshal(list, &values, Lenient()) // it has been decoded once
	}
	return values
}

// decoders saves making one for each look-up. A decoder reads a bytes.Buffer in place, so
// the values that it returns outlive it.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// All yields the members in order.
func (m Object) All(yield func(string, jsontext.Value) bool) {
	if jsontext.Value(m).Kind() != '{' {
		return
	}
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(m), Lenient())
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		key, _ := decoder.ReadToken() // m has been decoded once
		name := key.String()
		var value jsontext.Value
		value, err = decoder.ReadValue()
		if err == nil && !yield(name, value) {
			return
		}
	}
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
