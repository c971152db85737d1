package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// Override is a dotted key with a TOML value, which With layers on a config.
type Override struct {
	Key   string
	Value any
	// Dir is the folder against which paths in Value are resolved.
	Dir string
	// Origin says where it was written, for errors.
	Origin string
}

// Overrides is one layer. As a section's field it takes a table of any keys,
// which are checked when they are applied.
type Overrides []Override

// layer writes the values of one file or one Override into a Config.
type layer struct {
	config Config
	dir    string
	where  func(key string) string
}

func (l layer) fail(key string, err error) error { return keyError(l.where(key), key, err) }

// note records that this layer set key.
func (l layer) note(key string) {
	h := &l.config.common().history
	if h.origins == nil {
		h.origins = map[string]origin{}
	}
	h.origins[key] = origin{l.where(key), h.layers}
}

// descend follows path down from target, whose key is given, and assigns value at its end.
func (l layer) descend(target reflect.Value, key string, path []string, value any) error {
	if len(path) == 0 {
		return l.assign(target, key, value)
	}
	l.note(key)
	name, inner := path[0], join(key, path[0])
	switch target.Kind() {
	case reflect.Pointer:
		return l.descend(pointee(target), key, path, value)
	case reflect.Struct:
		field, ok := fieldsOf(target)[name]
		if !ok {
			return fmt.Errorf("%s: unknown key %q; the nearest known one is %q", l.where(inner), inner, nearestKey(l.config, target, key, name))
		}
		if strategy, ok := target.Addr().Interface().(*Strategy); ok {
			l.prepare(strategy, key, name, value)
		}
		return l.descend(field, inner, path[1:], value)
	case reflect.Map:
		if target.IsNil() {
			target.Set(reflect.MakeMap(target.Type()))
		}
		index, element := reflect.ValueOf(name).Convert(target.Type().Key()), reflect.New(target.Type().Elem()).Elem()
		if old := target.MapIndex(index); old.IsValid() {
			element.Set(old)
		}
		err := l.descend(element, inner, path[1:], value)
		target.SetMapIndex(index, element)
		return err
	case reflect.Slice:
		if settings, ok := target.Addr().Interface().(*Overrides); ok {
			l.collect(settings, key, strings.Join(path, "."), value)
			return nil
		}
		i, err := strconv.Atoi(name)
		if err != nil && target.Type() == reflect.TypeFor[[]Strategy]() && target.Len() <= 1 {
			// A list of at most one strategy needs no position, so decoder.use works as pruner.use does.
			return l.descend(target, key, append([]string{"0"}, path...), value)
		}
		if err != nil || i < 0 || i > target.Len() {
			return l.fail(inner, fmt.Errorf("%s is a list of %d, so a position from 0 to %[2]d must follow it", key, target.Len()))
		}
		if i == target.Len() {
			target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		}
		return l.descend(target.Index(i), inner, path[1:], value)
	}
	return l.fail(inner, fmt.Errorf("%s has no keys within it", key))
}

// assign gives target a value. A table is merged into it; anything else replaces it.
func (l layer) assign(target reflect.Value, key string, value any) error {
	l.note(key)
	table, isTable := plain(value).(map[string]any)
	kind := target.Kind()
	switch {
	case kind == reflect.Pointer:
		return l.assign(pointee(target), key, value)
	case target.Type() == reflect.TypeFor[Strategy]() && !isTable:
		return l.descend(target, key, []string{"use"}, value)
	case kind == reflect.Struct || kind == reflect.Map || target.Type() == reflect.TypeFor[Overrides]():
		if !isTable {
			return l.fail(key, mismatch("a table", value))
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if err := l.descend(target, key, []string{name}, table[name]); err != nil {
				return err
			}
		}
	case kind == reflect.Slice:
		target.Set(reflect.MakeSlice(target.Type(), 0, 0))
		for i, element := range List(value) {
			if err := l.descend(target, key, []string{strconv.Itoa(i)}, element); err != nil {
				return err
			}
		}
	default:
		if err := setScalar(target, value); err != nil {
			return l.fail(key, err)
		}
		if path, ok := target.Addr().Interface().(*Path); ok {
			*path = Path(files.From(l.dir, string(*path)))
		}
	}
	return nil
}

// collect adds the leaves of value to settings, in place of any with the same keys.
func (l layer) collect(settings *Overrides, table, key string, value any) {
	if inner, ok := plain(value).(map[string]any); ok && len(inner) > 0 {
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			l.collect(settings, table, join(key, name), inner[name])
		}
		return
	}
	*settings = slices.DeleteFunc(*settings, func(s Override) bool { return s.Key == key })
	*settings = append(*settings, Override{Key: key, Value: value, Dir: l.dir, Origin: l.where(join(table, key))})
}

// prepare is called before the named field of a strategy gets a new value. If that
// chooses another strategy, it drops what earlier layers set for the old one.
func (l layer) prepare(s *Strategy, key, name string, value any) {
	h := l.config.common().history
	earlier := func(name string) bool { return h.origins[join(key, name)].layer < h.layers }
	text, _ := asString(value)
	another := name == "use" && text != s.Use || name == "wasm" && Path(files.From(l.dir, text)) != s.WASM
	if another && (s.Use != "" && earlier("use") || s.WASM != "" && earlier("wasm")) {
		if earlier("use") {
			s.Use = ""
		}
		if earlier("wasm") {
			s.WASM = ""
		}
		if earlier("sha256") {
			s.SHA256 = ""
		}
		if earlier("replace") {
			s.Replace = false
		}
		maps.DeleteFunc(s.Params, func(param string, _ any) bool { return earlier("params." + param) })
	}
	if s.Dir != l.dir {
		// Parameters from another file must go on meaning the files that they meant.
		for param, old := range s.Params {
			s.Params[param] = mapFiles(old, s.Dir, Path.Abs)
		}
		s.Dir = l.dir
	}
	s.Origin = l.where(key)
}
