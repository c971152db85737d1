package sdk

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the type of a parameter.
type Type string

// The types of parameter.
const (
	TypeFloat  Type = "float"
	TypeInt    Type = "int"
	TypeBool   Type = "bool"
	TypeString Type = "string"
	TypeFile   Type = "file"
)

// Param declares a parameter. Float, Int, Bool, String and File make one.
type Param struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	Summary string `json:"summary,omitempty"`
	// Default is a float64, a bool or a string, or nil if a config must set the
	// parameter. A file's default can only be "", for no file.
	Default any      `json:"default,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"`
}

// Float declares a finite number.
func Float(name string, byDefault float64, summary string) Param {
	return Param{Name: name, Type: TypeFloat, Default: byDefault, Summary: summary}
}

// Int declares a whole number that fits 32 bits.
func Int(name string, byDefault int, summary string) Param {
	return Param{Name: name, Type: TypeInt, Default: float64(byDefault), Summary: summary}
}

// Bool declares a switch.
func Bool(name string, byDefault bool, summary string) Param {
	return Param{Name: name, Type: TypeBool, Default: byDefault, Summary: summary}
}

// String declares a text, which must be one of the choices if there are any.
func String(name, byDefault, summary string, choices ...string) Param {
	return Param{Name: name, Type: TypeString, Default: byDefault, Summary: summary, Choices: choices}
}

// File declares a file. A config gives its path, and the strategy gets its bytes.
func File(name, summary string) Param {
	return Param{Name: name, Type: TypeFile, Default: "", Summary: summary}
}

// AtLeast returns p with a lowest value.
func (p Param) AtLeast(lowest float64) Param {
	p.Min = &lowest
	return p
}

// Between returns p with a lowest and a highest value.
func (p Param) Between(lowest, highest float64) Param {
	p.Min, p.Max = &lowest, &highest
	return p
}

// Required returns p without a default.
func (p Param) Required() Param {
	p.Default = nil
	return p
}

// Accepts says in words which values the parameter takes.
func (p Param) Accepts() string {
	switch p.Type {
	case TypeBool:
		return "true or false"
	case TypeFile:
		return "the path of a file"
	case TypeString:
		if len(p.Choices) > 0 {
			return "one of " + strings.Join(p.Choices, ", ")
		}
		return "a string"
	}
	number := "a number"
	if p.Type == TypeInt {
		number = "a whole number"
	}
	switch {
	case p.Min != nil && p.Max != nil:
		return number + " from " + decimal(*p.Min) + " to " + decimal(*p.Max)
	case p.Min != nil:
		return number + " of at least " + decimal(*p.Min)
	case p.Max != nil:
		return number + " of at most " + decimal(*p.Max)
	}
	return number
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// value converts a setting, and reports whether the parameter takes it.
func (p Param) value(setting any) (Value, bool) {
	switch s := setting.(type) {
	case int:
		return p.value(float64(s))
	case int64:
		return p.value(float64(s))
	case float64:
		typed := p.Type == TypeFloat || p.Type == TypeInt && s == math.Trunc(s) && math.Abs(s) <= math.MaxInt32
		within := (p.Min == nil || s >= *p.Min) && (p.Max == nil || s <= *p.Max)
		return Value{Number: s}, typed && within && math.Abs(s) <= math.MaxFloat64
	case bool:
		if s {
			return Value{Number: 1}, p.Type == TypeBool
		}
		return Value{}, p.Type == TypeBool
	case string:
		chosen := len(p.Choices) == 0 || slices.Contains(p.Choices, s)
		return Value{Bytes: []byte(s)}, p.Type == TypeString && chosen || p.Type == TypeFile && s == "" && p.Default != nil
	case []byte:
		return Value{Bytes: s}, p.Type == TypeFile
	}
	return Value{}, false
}

// Value is the value of one parameter.
type Value struct {
	Number float64 // of a float or an int; a bool is 0 or 1
	Bytes  []byte  // of a string or a file
}

// Values holds a value for each declared parameter. Its methods panic on any
// other name.
type Values map[string]Value

// Float returns the value of a float parameter.
func (v Values) Float(name string) float64 { return v.get(name).Number }

// Int returns the value of an int parameter.
func (v Values) Int(name string) int { return int(v.get(name).Number) }

// Bool returns the value of a bool parameter.
func (v Values) Bool(name string) bool { return v.get(name).Number != 0 }

// String returns the value of a string parameter.
func (v Values) String(name string) string { return string(v.get(name).Bytes) }

// File returns the content of a file parameter, which is empty if none was named.
func (v Values) File(name string) []byte { return v.get(name).Bytes }

func (v Values) get(name string) Value {
	value, ok := v[name]
	if !ok {
		panic("the plugin declares no parameter " + strconv.Quote(name))
	}
	return value
}

// Resolve checks settings against params and adds the defaults. A setting is a
// number, a bool, a string, or a file's content as []byte.
func Resolve(params []Param, settings map[string]any) (Values, error) {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if len(names) == 0 {
			return nil, errors.New("unknown parameter " + strconv.Quote(name) + "; it takes none")
		}
		if !slices.Contains(names, name) {
			return nil, errors.New("unknown parameter " + strconv.Quote(name) + "; it takes " + strings.Join(names, ", "))
		}
	}
	values := make(Values, len(params))
	for _, p := range params {
		setting, set := settings[p.Name]
		if !set {
			setting = p.Default
		}
		if setting == nil {
			return nil, errors.New("parameter " + p.Name + " must be set to " + p.Accepts())
		}
		value, ok := p.value(setting)
		if !ok {
			return nil, errors.New("parameter " + p.Name + " must be " + p.Accepts())
		}
		values[p.Name] = value
	}
	return values, nil
}
