package config

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/postil/postil/host/internal/platform/files"
)

// Abs returns the path in a form that does not depend on the working folder.
func (p Path) Abs() Path {
	if abs, err := filepath.Abs(string(p)); err == nil {
		return Path(abs)
	}
	return p
}

// MapPaths returns a copy of c in which every path is replaced by what change
// makes of it. A strategy's parameter counts as a path if it names a file.
func MapPaths[C Config](c C, change func(key string, path Path) Path) C {
	c = Clone(c)
	_ = walk(root(c), "", func(key string, v reflect.Value) error {
		switch setting := v.Addr().Interface().(type) {
		case *Path:
			if *setting != "" {
				*setting = change(key, *setting)
			}
		case *Strategy:
			for name, value := range setting.Params {
				setting.Params[name] = mapFiles(value, setting.Dir, func(p Path) Path { return change(join(key, "params."+name), p) })
			}
		case *Override:
			setting.Value = mapFiles(setting.Value, setting.Dir, func(p Path) Path { return change(key, p) })
		}
		return nil
	})
	return c
}

// Files returns the config files that set anything, and the files that the
// settings name. No output may replace one of them.
func Files(c Config) []string {
	if whole := c.common().history.whole; whole != nil {
		return Files(whole)
	}
	var paths []string
	MapPaths(c, func(_ string, path Path) Path {
		paths = append(paths, string(path))
		return path
	})
	for _, origin := range c.common().history.origins {
		if line := strings.LastIndexByte(origin.where, ':'); line > 0 {
			paths = append(paths, origin.where[:line])
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// mapFiles changes the strings within an untyped value that name a file, seen from dir.
func mapFiles(value any, dir string, change func(Path) Path) any {
	switch v := plain(value).(type) {
	case string:
		path := files.From(dir, v)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && strings.ContainsAny(v, `./\`) {
			return string(change(Path(path)))
		}
	case map[string]any:
		table := map[string]any{}
		for name, inner := range v {
			table[name] = mapFiles(inner, dir, change)
		}
		return table
	case []any, []map[string]any:
		list := List(v)
		for i, inner := range list {
			list[i] = mapFiles(inner, dir, change)
		}
		return list
	}
	return value
}

// Write writes every setting as TOML that loads back to the same settings.
// Paths are written as they stand: see MapPaths and Path.Abs.
func Write(w io.Writer, c Config) error {
	encoder := toml.NewEncoder(w)
	encoder.Indent = ""
	return encoder.Encode(untyped(reflect.ValueOf(c)))
}

// Resolved returns every setting of c, but for the section named except, in the form that WithOnly takes.
func Resolved(c Config, except string) (settings Overrides) {
	sections, _ := untyped(reflect.ValueOf(c)).(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(sections)) {
		if key != except {
			settings = append(settings, Override{Key: key, Value: sections[key]})
		}
	}
	return settings
}

// untyped returns a setting as TOML values, or nil if it is unset.
func untyped(v reflect.Value) any {
	table := map[string]any{}
	put := func(key string, value any) {
		if value != nil {
			table[key] = value
		}
	}
	setting, kind := v.Interface(), v.Kind()
	overrides, isOverrides := setting.(Overrides)
	switch {
	case isOverrides:
		for _, o := range overrides {
			put(o.Key, plain(o.Value))
		}
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
	case kind == reflect.Pointer:
		return untyped(v.Elem())
	case kind == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			// An element that sets nothing keeps its position, as an empty table.
			list[i] = cmp.Or(untyped(v.Index(i)), any(table))
		}
		return list
	case kind == reflect.Map:
		for name, element := range v.Seq2() {
			put(name.String(), untyped(element))
		}
	case kind == reflect.Struct:
		_, isStrategy := setting.(Strategy)
		for key, field := range fieldsOf(v) {
			if !isStrategy || !field.IsZero() {
				put(key, untyped(field))
			}
		}
	default:
		return setting
	}
	if len(table) == 0 {
		return nil
	}
	return table
}
