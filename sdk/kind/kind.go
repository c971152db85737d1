// Package kind has one descriptor for each kind of strategy, each in a file with
// the checks of its results and the inputs on which package conform tries it.
//
// A kind's interface in package sdk and its descriptor are the source of all else:
// `go generate ./sdk` derives the list of kinds, the bindings for Go, C and Rust,
// the host's calls into WebAssembly, and a first scaffold.
//
// This package serves Postil itself, and may change in any release. A plugin needs
// only the packages sdk and conform.
package kind

import (
	"cmp"
	"reflect"
	"strings"
	"unicode"

	"github.com/postil/postil/sdk"
)

// Descriptor says what a kind's Go interface cannot.
type Descriptor struct {
	// Interface is the name of the interface in package sdk, and Kind is that name
	// in lower case. Both are set by register.
	Interface string
	Kind      sdk.Kind

	Calls    []Call   // one for each method, those of optional interfaces included
	Optional bool     // a config can turn the stage off
	Chained  bool     // a config names a list of strategies, which run in order
	Adds     bool     // its strategies add to a default stage, which a config can have them replace
	UsedBy   sdk.Kind // the kind without which this one has no effect, if any
	Unit     string   // what its speed is counted in
	Baseline string   // the built-in that a new plugin is compared with
	Example  string   // the summary of the plugin that `postil plugin new` writes

	// Parameter is the one of that plugin. By default it is an exponent.
	Parameter Parameter
}

// Parameter is a number from 0 to Max.
type Parameter struct {
	Name         string
	Default, Max float64
	Summary      string
}

// Call describes how one method crosses the WebAssembly boundary. The method takes
// numbers, texts, slices, matrices and structs of those, and returns an error, perhaps
// after one result. Or it is a setting, which takes nothing and returns an int.
type Call struct {
	Method string

	// Batched calls share instances of the plugin. Any other call gets a fresh
	// instance, so that it can neither see nor leave state.
	Batched bool
	// Out names the argument whose values the plugin writes.
	Out string
	// Resident names a slice or a matrix that is the same in many calls, and so is
	// sent to each instance once.
	Resident string
	// Inline names an argument whose members C has directly in the call's struct.
	Inline string
	// Work is a Go expression over the arguments, evaluated in the host's package
	// wasm. It lengthens the deadline of a call that takes more than linear time.
	Work string
	// Needs names the setting that must be above 0 for the call to be made. Such a
	// method belongs to an optional interface, which embeds the kind's.
	Needs string

	// Min and Max bound a setting. A plugin that does not export it gets Min.
	Min, Max int
}

// Export returns the name under which a plugin exports the method.
func (c Call) Export() string {
	var name []rune
	for i, letter := range c.Method {
		if i > 0 && unicode.IsUpper(letter) {
			name = append(name, '_')
		}
		name = append(name, unicode.ToLower(letter))
	}
	return string(name)
}

// IsSetting reports whether the method is a setting, which the host reads once.
func (c Call) IsSetting() bool { return c.Max > 0 }

// Table returns the header of the TOML table in which a config chooses the strategy.
func (d *Descriptor) Table() string {
	if d.Chained {
		return "[[" + string(d.Kind) + "]]"
	}
	return "[" + string(d.Kind) + "]"
}

// Contract tests the strategies whose interface is S.
type Contract[S any] struct {
	// Check returns s with its results validated, and with name in each error.
	Check func(s S, name string) S
	// Trial pairs s with a synthetic input of about the given size.
	Trial func(s S, size int) Trial
}

// TypicalSize is the size of a trial that must leave something to learn from.
// On a tiny one, a strategy may reasonably drop everything.
const TypicalSize = 300

// Trial is a strategy with an input. Its calls return all their results as one list.
type Trial struct {
	Units int // the size of the input, in the kind's Unit
	Whole func() ([]float32, error)
	// For a kind that works in batches, Part calls on the items from lo up to hi.
	Items int
	Part  func(lo, hi int) ([]float32, error)
}

func batched(units, items int, part func(lo, hi int) ([]float32, error)) Trial {
	return Trial{Units: units, Items: items, Part: part, Whole: func() ([]float32, error) { return part(0, items) }}
}

// Both maps are filled by register. Each contract is a Contract of its kind's interface.
var descriptors, contracts = map[sdk.Kind]*Descriptor{}, map[sdk.Kind]any{}

// register adds the kind whose interface is S. The decorate function wraps a
// strategy in the kind's checks.
func register[S any](d Descriptor, try func(S, int) Trial, decorate func(checked[S]) S) {
	d.Interface = reflect.TypeFor[S]().Name()
	d.Kind = sdk.Kind(strings.ToLower(d.Interface))
	d.Parameter = cmp.Or(d.Parameter, Parameter{"power", 0.5, 8, "the exponent"})
	contracts[d.Kind] = Contract[S]{Trial: try, Check: func(s S, name string) S { return decorate(checked[S]{strategyName(name), s}) }}
	descriptors[d.Kind] = &d
}

// Of returns the descriptor of a kind, or nil if there is no such kind.
func Of(k sdk.Kind) *Descriptor { return descriptors[k] }

// ContractOf returns the contract of the kind whose interface is S, if there is one.
func ContractOf[S any]() (Contract[S], bool) {
	contract, ok := contracts[sdk.KindOf[S]()].(Contract[S])
	return contract, ok
}
