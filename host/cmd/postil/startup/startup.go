// Package startup puts off the first garbage collection until the heap has 16 MiB. The
// initialisers of Postil's dependencies allocate enough to set one off, which makes a
// short command a quarter slower. Package main is initialised too late to prevent that,
// but one that imports as little as this is initialised early.
package startup

import (
	"os"
	"runtime/debug"
)

func init() {
	if !UserTuned() {
		debug.SetGCPercent(400) // The heap's least goal is this percentage of 4 MiB.
	}
}

// UserTuned reports whether the user has set the garbage collector up, so that it must be left alone.
func UserTuned() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }
