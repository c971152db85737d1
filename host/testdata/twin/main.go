// The twin plugin is the built-ins of one kind, compiled to WebAssembly. The linker
// flag -X main.kind=KIND picks the kind, and the parameter "use" the built-in.
package main

import (
	"errors"

	"github.com/postil/postil/sdk"
)

var kind string

func offer[S any](builtins []sdk.Plugin[S]) {
	if sdk.KindOf[S]() != sdk.Kind(kind) {
		return
	}
	sdk.Register(sdk.Plugin[S]{
		Name:   "twin",
		Params: []sdk.Param{sdk.String("use", "", "the built-in").Required()},
		New: func(v sdk.Values) (none S, _ error) {
			for _, builtin := range builtins {
				if builtin.Name == v.String("use") {
					return builtin.With(nil)
				}
			}
			return none, errors.New("no such built-in")
		},
	})
}

func main() {}
