package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// validate calls Validate on every section that has it.
func validate(c Config) error {
	if version := c.common().Version; version != Version {
		return c.Errorf("version", "%w", versionError(version))
	}
	return walk(root(c), "", func(key string, v reflect.Value) error {
		section, ok := v.Addr().Interface().(interface{ Validate() error })
		if !ok {
			return nil
		}
		err := section.Validate()
		if fault, ok := errors.AsType[*invalid](err); ok {
			return c.Errorf(join(key, fault.key), "%w", fault.err)
		}
		if err != nil && key != "" {
			return c.Errorf(key, "%w", err)
		}
		return err
	})
}

type invalid struct {
	key string
	err error
}

func (e *invalid) Error() string { return e.key + ": " + e.err.Error() }

// Invalid is the error for a section's Validate method to return. key is the
// one at fault, relative to the section; Load adds the file and line that set it.
//
//	return Invalid("count", "must be at least 1, not %d", t.Count)
func Invalid(key, format string, args ...any) error {
	return &invalid{key, fmt.Errorf(format, args...)}
}

// Within returns an Invalid error unless value lies from least to most.
func Within[N int | float64](key string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return Invalid(key, "must be from %v to %v, not %v", least, most, value)
}

// Among returns an Invalid error unless value is one of the choices.
func Among(key, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return Invalid(key, "must be one of %s, not %q", strings.Join(choices, ", "), value)
}

// AtLeast returns an Invalid error if value is below least.
func AtLeast(key string, value, least int) error {
	if value >= least {
		return nil
	}
	return Invalid(key, "must be at least %d, not %d", least, value)
}
