package corpus

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
)

// members are those of a JSON object that Postil only passes on.
type members jsontext.Value

func (m members) extras() []string {
	if len(m) <= len("{}") {
		return nil
	}
	return []string{"metadata"}
}

// get returns a member's value, or nil.
func (m members) get(name string) jsontext.Value {
	for key, value := range m.all {
		if key == name {
			return value
		}
	}
	return nil
}

// text returns a member that is a string or a number, or "".
func (m members) text(name string) string {
	var value records.Word
	_ = value.UnmarshalJSON(m.get(name))
	return string(value)
}

// decode reads the members into a struct.
func decode[T any](m members) (value T, err error) {
	if len(m) > 0 {
		err = records.Explain(json.Unmarshal(m, &value, records.Lenient()))
	}
	return value, err
}

// with returns the members with one value replaced, or added at the end.
func (m members) with(name string, value object) members {
	o, found := object{'{'}, false
	for key, old := range m.all {
		if key == name {
			old, found = jsontext.Value(value), true
		}
		o = o.raw(key, old)
	}
	if !found {
		o = o.raw(name, jsontext.Value(value))
	}
	return members(o.end())
}

// elements returns the values of a list, or none if it is no list.
func elements(list jsontext.Value) (values []jsontext.Value) {
	if list.Kind() == '[' {
		_ = json.Unmarshal(list, &values, records.Lenient()) // it has been decoded once
	}
	return values
}

// all yields the members in order.
func (m members) all(yield func(string, jsontext.Value) bool) {
	if jsontext.Value(m).Kind() != '{' {
		return
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(m), records.Lenient())
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		key, _ := decoder.ReadToken() // m has been decoded once
		name := key.String()
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err == nil && !yield(name, value) {
			return
		}
	}
}

// without returns all but the named members.
func (m members) without(names ...string) members {
	if len(m) == 0 {
		return nil
	}
	kept := object{'{'}
	for key, value := range m.all {
		if !slices.Contains(names, key) {
			kept = kept.raw(key, value)
		}
	}
	return members(kept.end())
}
