// Package adapter holds the built-in strategies that learn from the unlabelled
// target.
package adapter

import "github.com/postil/postil/sdk"

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Adapter] {
	return []sdk.Plugin[sdk.Adapter]{SelfTraining, Priors}
}
