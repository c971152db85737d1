package corpus

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
)

// object is JSON being written. It is several times faster than reflection, and
// lets members that Postil only passes on stand among its own.
type object []byte

// comma separates what follows from an earlier member or element.
func (o object) comma() object {
	if n := len(o); n > 0 && o[n-1] != '{' && o[n-1] != '[' && o[n-1] != ':' {
		return append(o, ',')
	}
	return o
}

// key starts a member whose name needs no escaping.
func (o object) key(name string) object {
	return append(append(append(o.comma(), '"'), name...), '"', ':')
}

func (o object) begin() object   { return append(o.comma(), '{') }
func (o object) end() object     { return append(o, '}') }
func (o object) list() object    { return append(o.comma(), '[') }
func (o object) endList() object { return append(o, ']') }

func (o object) text(value string) object {
	o, _ = jsontext.AppendQuote(o.comma(), value) // bad UTF-8 becomes U+FFFD, one for one
	return o
}

func (o object) whole(value int) object { return strconv.AppendInt(o.comma(), int64(value), 10) }

func (o object) score(value float32) object {
	// Most scores are rounded to four places, and their digits need no search.
	if n := int(value*1e4 + 0.5); n > 0 && n < 1e4 && float32(float64(n)/1e4) == value {
		o = append(o.comma(), '0', '.', byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
		for o[len(o)-1] == '0' {
			o = o[:len(o)-1]
		}
		return o
	}
	if v := float64(value); !math.IsNaN(v) && !math.IsInf(v, 0) {
		return jsontext.AppendFloat(o.comma(), v, 32)
	}
	return o.whole(0)
}

// value adds valid JSON, on one line.
func (o object) value(value jsontext.Value) object {
	o, _ = jsontext.AppendFormat(o.comma(), value, records.Lenient(), jsontext.PreserveRawStrings(true)) // it has been decoded once
	return o
}

// raw adds a member of any name.
func (o object) raw(name string, value jsontext.Value) object {
	return append(o.text(name), ':').value(value)
}

// members adds each member of m.
func (o object) members(m members) object {
	for name, value := range m.all {
		o = o.raw(name, value)
	}
	return o
}

// optional adds a member unless its value is empty.
func (o object) optional(name, value string) object {
	if value == "" {
		return o
	}
	return o.key(name).text(value)
}

func (o object) values(values []jsontext.Value) object {
	for _, value := range values {
		o = o.value(value)
	}
	return o
}
