package config

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// keyOf returns the TOML key of a field, which is empty for an embedded section.
func keyOf(field reflect.StructField) (key string, isSetting bool) {
	key, _, _ = strings.Cut(field.Tag.Get("toml"), ",")
	if key == "" && !field.Anonymous {
		key = strings.ToLower(field.Name)
	}
	return key, field.IsExported() && key != "-"
}

// fieldsOf returns the settings in a section by key, with those of embedded sections.
func fieldsOf(section reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range section.Fields() {
		if key, ok := keyOf(field); ok && key == "" {
			maps.Copy(fields, fieldsOf(value))
		} else if ok {
			fields[key] = value
		}
	}
	return fields
}

// pointee returns what a pointer points to, which it makes if need be.
func pointee(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.Elem()
}

// walk visits v and then every setting within it, in a fixed order. visit may change them.
func walk(v reflect.Value, key string, visit func(key string, v reflect.Value) error) error {
	err := visit(key, v)
	enter := func(inner reflect.Value, name string) {
		if err == nil {
			err = walk(inner, join(key, name), visit)
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			enter(v.Elem(), "")
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if name, ok := keyOf(field); ok {
				enter(value, name)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			enter(v.Index(i), strconv.Itoa(i))
		}
	case reflect.Map:
		for _, name := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(name))
			enter(element, name.String())
			v.SetMapIndex(name, element)
		}
	}
	return err
}

// unshare replaces every list, map and pointer within root by a copy.
func unshare(root reflect.Value) {
	_ = walk(root, "", func(_ string, v reflect.Value) error {
		kind := v.Kind()
		switch {
		case v.IsZero():
		case kind == reflect.Slice:
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		case kind == reflect.Map:
			copied := reflect.MakeMap(v.Type())
			for name, element := range v.Seq2() {
				copied.SetMapIndex(name, element)
			}
			v.Set(copied)
		case kind == reflect.Pointer:
			copied := reflect.New(v.Type().Elem())
			copied.Elem().Set(v.Elem())
			v.Set(copied)
		}
		return nil
	})
}

// nearestKey returns the known key that was most likely meant by name in the given section.
func nearestKey(c Config, section reflect.Value, table, name string) string {
	known := slices.Sorted(maps.Keys(fieldsOf(section)))
	if table == "" {
		known = append(known, "extends")
	}
	nearest := Nearest(name, known)
	best := join(table, nearest)
	if nearest != "" && editDistance(name, nearest) <= 2 {
		return best
	}
	// The right key may stand in the wrong table.
	var elsewhere []string
	_ = walk(reflect.New(root(c).Type()).Elem(), "", func(key string, _ reflect.Value) error {
		if strings.HasSuffix("."+key, "."+name) {
			elsewhere = append(elsewhere, key)
		}
		return nil
	})
	if _, ok := section.Interface().(Strategy); ok && !slices.Contains(elsewhere, name) {
		return join(table, "params."+name)
	}
	if len(elsewhere) > 0 {
		return Nearest(join(table, name), elsewhere)
	}
	return best
}

// Nearest returns the first of known that is the fewest edits away from word,
// whatever their letter case.
func Nearest(word string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	return slices.MinFunc(known, func(a, b string) int { return editDistance(word, a) - editDistance(word, b) })
}

// editDistance is Levenshtein's, without regard to letter case.
func editDistance(from, to string) int {
	a, b := []rune(strings.ToLower(from)), []rune(strings.ToLower(to))
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
