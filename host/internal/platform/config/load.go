package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/postil/postil/host/internal/platform/files"
)

// Limits on a config file.
const (
	MaxBytes   = 1 << 20 // its size
	MaxNesting = 32      // lists and tables within each other, and the parts of a key
	MaxExtends = 16      // files in one chain of extends
)

// Load layers the defaults, the TOML file at path unless path is empty, and
// sets, each of the form KEY=VALUE. It then calls the Validate method of every
// section that has one.
func Load[T any, P pointer[T]](path string, sets []string) (P, error) {
	c := P(Default[T]())
	h := &c.common().history
	if path != "" {
		if err := applyFile(c, path, nil); err != nil {
			return nil, err
		}
	}
	for _, set := range sets {
		key, value, ok := strings.Cut(set, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, fmt.Errorf("--set %s: write KEY=VALUE, such as text.language=en", set)
		}
		h.commandLine = append(h.commandLine, Override{Key: key, Value: unparsed(value), Origin: "--set"})
	}
	return With(c, h.commandLine)
}

// With returns a validated copy of c with more layers of settings on top.
func With[C Config](c C, layers ...Overrides) (none C, err error) {
	c = Clone(c)
	for _, settings := range layers {
		c.common().history.layers++
		for _, s := range settings {
			l := layer{config: c, dir: s.Dir, where: func(string) string { return s.Origin }}
			if err := l.descend(root(c), "", strings.Split(s.Key, "."), s.Value); err != nil {
				return none, err
			}
		}
	}
	if err := validate(c); err != nil {
		return none, err
	}
	return c, nil
}

// WithFile returns a validated copy of c with another file layered above c's
// own files and below its command line.
func WithFile[C Config](c C, path string) (none C, err error) {
	c = Clone(c)
	if err := applyFile(c, path, nil); err != nil {
		return none, err
	}
	return With(c, c.common().history.commandLine)
}

// WithOnly returns a validated config of the defaults, settings, and c's command line. Nothing
// of c's files remains, and the section named except keeps its defaults.
func WithOnly[C Config](c C, settings Overrides, except string) (C, error) {
	fresh := reflect.New(root(c).Type()).Interface().(C)
	setDefaults(root(fresh))
	commandLine := c.common().history.commandLine
	commandLine = slices.DeleteFunc(slices.Clone(commandLine), func(o Override) bool {
		section, _, _ := strings.Cut(o.Key, ".")
		return section == except
	})
	return With(fresh, settings, commandLine)
}

// applyFile layers a file, after the one that it extends. chain holds the files that led to it.
func applyFile(c Config, path string, chain []string) error {
	tree, where, err := parseFile(path)
	if err != nil {
		return err
	}
	if version, ok := tree["version"].(int64); ok && version > Version {
		return fmt.Errorf("%s: %w", where("version"), versionError(int(version)))
	}
	if value, ok := tree["extends"]; ok {
		delete(tree, "extends")
		name, _ := value.(string)
		parent, chain := files.From(filepath.Dir(path), name), append(chain, filepath.Clean(path))
		_, err := os.Stat(parent)
		switch {
		case name == "":
			return fmt.Errorf("%s: extends: must name one config file", where("extends"))
		case err != nil:
			return fmt.Errorf("%s: extends: %w", where("extends"), err)
		case slices.Contains(chain, parent):
			return fmt.Errorf("%s: extends: %s leads back to this file", where("extends"), name)
		case len(chain) >= MaxExtends:
			return fmt.Errorf("%s: extends: more than %d files extend each other", where("extends"), MaxExtends)
		}
		if err := applyFile(c, parent, chain); err != nil {
			return err
		}
	}
	c.common().history.layers++
	return layer{config: c, dir: filepath.Dir(path), where: where}.assign(root(c), "", tree)
}

// parseFile returns a file's values, and a function that gives the file and line of a key.
func parseFile(path string) (tree map[string]any, where func(key string) string, err error) {
	in, err := files.Open(path, "")
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	data, err := files.ReadAll(in, path, MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	source := string(data)
	statements, tooDeep := split(source)
	if tooDeep > 0 {
		return nil, nil, fmt.Errorf("%s:%d: nested more than %d deep", path, tooDeep, MaxNesting)
	}
	if _, err := toml.Decode(source, &tree); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, nil, fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, explain(syntax))
		}
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	lines := locate(statements)
	return tree, func(key string) string {
		if line, ok := innermost(lines, key); ok {
			return fmt.Sprintf("%s:%d", path, line)
		}
		return path
	}, nil
}

// explain names the cause of a syntax error that comes of copying from a page.
func explain(syntax toml.ParseError) string {
	switch {
	case strings.Contains(syntax.Message, "got '`'"):
		return "remove the lines of Markdown's fence (```)"
	case strings.Contains(syntax.Message, `'\u00a0'`):
		return "a no-break space stands where TOML needs a plain one"
	case strings.Contains(syntax.Message, "'0x0d'"):
		return "lines end in CR alone: save the file with LF or CRLF"
	}
	return syntax.Message
}

func versionError(version int) error {
	if version > Version {
		return fmt.Errorf("this config has version %d and needs a newer Postil: this one reads version %d", version, Version)
	}
	return fmt.Errorf("there is no config version %d: this Postil reads version %d", version, Version)
}

// history records where the settings of a Config came from.
type history struct {
	origins     map[string]origin
	layers      int
	commandLine Overrides
	// whole is the config of which this one is a Part, if any.
	whole Config
}

type origin struct {
	where string
	layer int
}

// Where returns the place that set key, or else the table around it, such as
// "run.toml:12" or "--set". It is empty for a default.
func (c *Common) Where(key string) string {
	found, _ := innermost(c.history.origins, key)
	return found.where
}

// IsSet reports whether a file or the command line set key, or a key under it.
func (c *Common) IsSet(key string) bool {
	_, ok := c.history.origins[key]
	return ok
}

// Errorf returns an error about a key that begins with the place that set it.
func (c *Common) Errorf(key, format string, args ...any) error {
	return keyError(c.Where(key), key, fmt.Errorf(format, args...))
}

func keyError(where, key string, err error) error {
	if where == "" {
		return fmt.Errorf("%s: %w", key, err)
	}
	return fmt.Errorf("%s: %s: %w", where, key, err)
}

// Clone returns a copy of c that shares nothing that can change.
func Clone[C Config](c C) C {
	copied := reflect.New(root(c).Type()).Interface().(C)
	root(copied).Set(root(c))
	copied.common().history.origins = maps.Clone(c.common().history.origins)
	unshare(root(copied))
	return copied
}

// innermost looks up a dotted key, and then each table around it.
func innermost[T any](values map[string]T, key string) (T, bool) {
	for {
		value, ok := values[key]
		dot := strings.LastIndexByte(key, '.')
		if ok || dot < 0 {
			return value, ok
		}
		key = key[:dot]
	}
}

// join returns the key of name within table.
func join(table, name string) string {
	if table == "" || name == "" {
		return table + name
	}
	return table + "." + name
}
