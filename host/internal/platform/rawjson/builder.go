package rawjson

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Builder is JSON being written. Each method appends to it and returns the result. It is
// faster than reflection, and can mix raw members with new ones.
type Builder []byte

// comma separates what follows from an earlier member or element.
func (o Builder) comma() Builder {
	if n := len(o); n > 0 && o[n-1] != '{' && o[n-1] != '[' && o[n-1] != ':' {
		return append(o, ',')
	}
	return o
}

// Key starts a member whose name needs no escaping.
func (o Builder) Key(name string) Builder {
	return append(append(append(o.comma(), '"'), name...), '"', ':')
}

// Begin opens an object.
func (o Builder) Begin() Builder { return append(o.comma(), '{') }

// End closes an object.
func (o Builder) End() Builder { return append(o, '}') }

// List opens a list.
func (o Builder) List() Builder { return append(o.comma(), '[') }

// EndList closes a list.
func (o Builder) EndList() Builder { return append(o, ']') }

// Text adds a string.
func (o Builder) Text(value string) Builder {
	if isPlain(value) {
		return append(append(append(o.comma(), '"'), value...), '"')
	}
	o, _ = jsontext.AppendQuote(o.comma(), value) // bad UTF-8 becomes U+FFFD, one for one
	return o
}

// isPlain reports whether a string is ASCII that needs no escape.
func isPlain(s string) bool {
	for i := range len(s) {
		if !plain[s[i]] {
			return false
		}
	}
	return true
}

var plain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// Int adds a whole number.
func (o Builder) Int(value int) Builder { return strconv.AppendInt(o.comma(), int64(value), 10) }

// Float adds a number in its shortest form, or 0 for one that JSON cannot hold.
func (o Builder) Float(value float32) Builder {
	// Most numbers are scores with four decimals, which need no search for the shortest form.
	if n := uint32(float64(value)*1e4 + 0.5); value > 0 && value < 1 && float32(float64(n)/1e4) == value {
		o = append(o.comma(), '0', '.', digit(n/1000), digit(n/100), digit(n/10), digit(n))
		for o[len(o)-1] == '0' {
			o = o[:len(o)-1]
		}
		return o
	}
	if v := float64(value); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return jsontext.AppendFloat(o.comma(), v, 32)
	}
	return o.Int(0)
}

// digit returns the last decimal digit of n.
func digit(n uint32) byte { return '0' + byte(n%10) }

// Value adds valid JSON, on one line.
func (o Builder) Value(value jsontext.Value) Builder {
	o, _ = jsontext.AppendFormat(o.comma(), value, Lenient(), jsontext.PreserveRawStrings(true)) // it has been decoded once
	return o
}

// Member adds a member of any name.
func (o Builder) Member(name string, value jsontext.Value) Builder {
	return append(o.Text(name), ':').Value(value)
}

// Members adds each member of m.
func (o Builder) Members(m Object) Builder {
	for name, value := range m.All {
		o = o.Member(name, value)
	}
	return o
}

// Optional adds a member unless its value is empty.
func (o Builder) Optional(name, value string) Builder {
	if value == "" {
		return o
	}
	return o.Key(name).Text(value)
}

// Values calls Value for each of the values.
func (o Builder) Values(values []jsontext.Value) Builder {
	for _, value := range values {
		o = o.Value(value)
	}
	return o
}
