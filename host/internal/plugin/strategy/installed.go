package strategy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/library"
	"github.com/postil/postil/sdk"
)

// installed returns the installed plugin that a choice names, or nil if it names a built-in or a file.
func (k Kind[S]) installed(choice config.Strategy) (*library.Entry, error) {
	if choice.WASM != "" || slices.Contains(k.names, choice.Use) {
		return nil, nil
	}
	entry, err := library.Find(choice.Use)
	if errors.Is(err, library.ErrNotInstalled) && !strings.Contains(choice.Use, "@") {
		return nil, k.unknown(choice.Use)
	}
	return &entry, err
}

func (k Kind[S]) unknown(name string) error {
	return fmt.Errorf("there is no built-in %s %q; use one of %s, an installed plugin, or name a plugin's file with wasm",
		sdk.KindOf[S](), name, strings.Join(k.names, ", "))
}

// Pin gives each choice of an installed plugin its version and its hash, so that the
// choice means the same code for good. It returns the plugins' files.
func Pin(c *Choices) (paths []string, err error) {
	for _, kind := range sdk.Kinds() {
		for _, choice := range Chosen(c, kind) {
			if choice.Use == "" {
				continue
			}
			entry, err := kinds[kind].installed(*choice)
			if err != nil {
				return nil, at(*choice, err)
			}
			if entry == nil {
				continue
			}
			choice.Use = entry.Use
			if choice.SHA256 == "" {
				choice.SHA256 = entry.SHA256
			}
			paths = append(paths, entry.Path)
		}
	}
	return paths, nil
}

// pointers returns the address of each choice.
func pointers(choices []config.Strategy) []*config.Strategy {
	all := make([]*config.Strategy, len(choices))
	for i := range choices {
		all[i] = &choices[i]
	}
	return all
}
