// The twin plugin is the built-ins of one kind, compiled to WebAssembly. The linker
// flag -X main.kind=KIND picks the kind, and the parameter "use" the built-in.
package main

import (
	"errors"

	"github.com/postil/postil/plugins/adapter"
	"github.com/postil/postil/plugins/alignment"
	"github.com/postil/postil/plugins/distance"
	"github.com/postil/postil/plugins/influence"
	"github.com/postil/postil/plugins/pruner"
	"github.com/postil/postil/plugins/similarity"
	"github.com/postil/postil/plugins/weighting"
	"github.com/postil/postil/sdk"
)

var kind string

func init() {
	offer(influence.Builtins())
	offer(similarity.Builtins())
	offer(weighting.Builtins())
	offer(distance.Builtins())
	offer(alignment.Builtins())
	offer(pruner.Builtins())
	offer(adapter.Builtins())
}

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
