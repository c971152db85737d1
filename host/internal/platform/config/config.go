// Package config fills a struct of settings from layers: the defaults, a TOML file
// and the command line. It knows no task.
//
// A setting is a field with a toml tag, in a struct that its component owns. That
// struct, a section, may have two methods, which the loader calls:
//
//	func (s *Settings) SetDefaults()
//	func (s *Settings) Validate() error
//
// A task lists the sections that it reads in a struct that embeds [Common]. Package
// host lists them all, and hands each task its share with [Part].
package config

import (
	"reflect"
	"slices"
)

// Version is the config format that this build reads and writes.
const Version = 1

// Config is a pointer to a struct of sections that embeds Common.
type Config interface {
	common() *Common
	Where(key string) string
	Errorf(key, format string, args ...any) error
}

// Common holds the settings that every task has, and records where each setting was made.
type Common struct {
	Version int    `toml:"version"`
	Seed    uint64 `toml:"seed"`

	history history
}

func (c *Common) common() *Common { return c }

// Path is a setting that names a file. Loading resolves it against the folder
// of the config file that set it.
type Path string

// Default returns a config or a section with the settings that apply when nothing is set.
func Default[T any]() *T {
	settings := new(T)
	setDefaults(reflect.ValueOf(settings).Elem())
	return settings
}

func setDefaults(root reflect.Value) {
	_ = walk(root, "", func(_ string, v reflect.Value) error {
		switch section := v.Addr().Interface().(type) {
		case *Common:
			section.Version, section.Seed = Version, 1
		case interface{ SetDefaults() }:
			section.SetDefaults()
		}
		return nil
	})
}

// Part returns a config of type T with the values that whole has under the same
// keys. It panics if whole lacks one of T's sections, which is a mistake in the program.
func Part[T any, P pointer[T]](whole Config) P {
	part, sections := P(new(T)), fieldsOf(root(whole))
	for key, section := range fieldsOf(root(part)) {
		section.Set(sections[key])
	}
	part.common().history = whole.common().history
	part.common().history.whole = whole
	return part
}

// Section returns the section of type T in c, which must have one. A change to it is a change to c.
func Section[T any](c Config) *T {
	field := reflect.VisibleFields(root(c).Type())
	i := slices.IndexFunc(field, func(f reflect.StructField) bool { return f.Type == reflect.TypeFor[T]() })
	return root(c).FieldByIndex(field[i].Index).Addr().Interface().(*T)
}

// pointer is *T, where T embeds Common.
type pointer[T any] interface {
	*T
	Config
}

// root returns the struct that c points to.
func root(c Config) reflect.Value { return reflect.ValueOf(c).Elem() }
