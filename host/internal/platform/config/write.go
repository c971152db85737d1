package config

import (
	"encoding"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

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
		case *Setting:
			setting.Value = mapFiles(setting.Value, setting.Dir, func(p Path) Path { return change(key, p) })
		}
		return nil
	})
	return c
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

// untyped returns a setting as TOML values, or nil if it is unset.
func untyped(v reflect.Value) any {
	table := map[string]any{}
	put := func(key string, value any) {
		if value != nil {
			table[key] = value
		}
	}
	switch setting := v.Interface().(type) {
	case time.Duration, encoding.TextMarshaler:
		return setting
	case Settings:
		for _, s := range setting {
			put(s.Key, plain(s.Value))
		}
	default:
		switch v.Kind() {
		case reflect.Pointer:
			if v.IsNil() {
				return nil
			}
			return untyped(v.Elem())
		case reflect.Slice:
			if v.IsNil() {
				return nil
			}
			list := make([]any, v.Len())
			for i := range list {
				if list[i] = untyped(v.Index(i)); list[i] == nil {
					list[i] = table
				}
			}
			return list
		case reflect.Map:
			for name, element := range v.Seq2() {
				put(name.String(), untyped(element))
			}
		case reflect.Struct:
			_, isStrategy := setting.(Strategy)
			for key, field := range fieldsOf(v) {
				if !isStrategy || !field.IsZero() {
					put(key, untyped(field))
				}
			}
		default:
			return setting
		}
	}
	if len(table) == 0 {
		return nil
	}
	return table
}
