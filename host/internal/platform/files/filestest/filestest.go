// Package filestest keeps tests out of the user's record of writes.
package filestest

import (
	"os"

	"github.com/postil/postil/host/internal/platform/files"
)

// Run calls run, which is a testing.M's, with a record of writes that is removed afterwards.
func Run(run func() int) int {
	dir, err := os.MkdirTemp("", "postil-writes-")
	if err == nil {
		err = os.Setenv(files.RecordVariable, dir)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	return run()
}
