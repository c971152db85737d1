package config

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"
)

// unparsed is a value as typed on the command line, where strings need no quotes.
type unparsed string

// plain returns the TOML value that value stands for.
func plain(value any) any {
	text, ok := value.(unparsed)
	if !ok {
		return value
	}
	source := "value = " + string(text)
	var tree map[string]any
	if _, tooDeep := split(source); tooDeep > 0 || strings.Contains(source, "#") && !strings.ContainsAny(source, `"'`) {
		return string(text)
	}
	if _, err := toml.Decode(source, &tree); err == nil && len(tree) == 1 {
		return tree["value"]
	}
	// A shell takes the quotes out of ["a","b"].
	if inside, ok := strings.CutPrefix(string(text), "["); ok && strings.HasSuffix(inside, "]") {
		var list []any
		for element := range strings.SplitSeq(strings.TrimSuffix(inside, "]"), ",") {
			list = append(list, plain(unparsed(strings.TrimSpace(element))))
		}
		return list
	}
	return string(text)
}

// List returns the elements of a TOML array, or else the value alone.
func List(value any) []any {
	list := reflect.ValueOf(plain(value))
	if list.Kind() != reflect.Slice {
		return []any{value}
	}
	elements := make([]any, list.Len())
	for i := range elements {
		elements[i] = list.Index(i).Interface()
	}
	return elements
}

func asString(value any) (string, bool) {
	if text, ok := plain(value).(string); ok {
		return text, true
	}
	text, ok := value.(unparsed)
	return string(text), ok
}

func asNumber(value any) (float64, bool) {
	number := reflect.ValueOf(plain(value))
	switch {
	case number.CanInt():
		return float64(number.Int()), true
	case number.CanFloat():
		return number.Float(), !math.IsNaN(number.Float())
	}
	return 0, false
}

// asInteger also takes a whole number written like 1e6.
func asInteger(value any) (int64, bool) {
	if n, ok := plain(value).(int64); ok {
		return n, true
	}
	number, ok := asNumber(value)
	return int64(number), ok && number == math.Trunc(number) && math.Abs(number) < 1<<53
}

// setScalar stores a value in a target that is no table or list.
func setScalar(target reflect.Value, value any) error {
	text, isText := asString(value)
	switch {
	case target.Kind() == reflect.Interface:
		target.Set(reflect.ValueOf(plain(value)))
	case target.Kind() == reflect.String:
		if !isText {
			return mismatch("a string", value)
		}
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		truth, ok := plain(value).(bool)
		if !ok {
			return mismatch("true or false", value)
		}
		target.SetBool(truth)
	case target.CanFloat():
		number, ok := asNumber(value)
		if !ok || target.OverflowFloat(number) || math.IsInf(number, 0) {
			return mismatch("a number", value)
		}
		target.SetFloat(number)
	case target.CanInt():
		n, ok := asInteger(value)
		if !ok || target.OverflowInt(n) {
			return mismatch("a whole number", value)
		}
		target.SetInt(n)
	default:
		n, ok := asInteger(value)
		if !ok || n < 0 || target.OverflowUint(uint64(n)) {
			return mismatch("a whole number from 0 up", value)
		}
		target.SetUint(uint64(n))
	}
	return nil
}

func mismatch(want string, value any) error {
	got := plain(value)
	switch reflect.ValueOf(got).Kind() {
	case reflect.String:
		return fmt.Errorf("must be %s, not %q", want, got)
	case reflect.Map:
		return fmt.Errorf("must be %s, not a table", want)
	case reflect.Slice:
		return fmt.Errorf("must be %s, not a list", want)
	default:
		return fmt.Errorf("must be %s, not %v", want, got)
	}
}
