// Package filestest keeps tests out of the user's record of writes, and away from the model hub.
package filestest

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/postil/postil/host/internal/platform/files"
)

// Run calls run, which is a testing.M's, with a record of writes that is removed afterwards. It hides
// the hub and its cache, so that the encoder auto is none.
func Run(run func() int) int {
	dir, err := os.MkdirTemp("", "postil-writes-")
	if err == nil {
		err = errors.Join(os.Setenv(files.RecordVariable, dir), os.Setenv("HF_HUB_OFFLINE", "1"), os.Setenv("HF_HUB_CACHE", filepath.Join(dir, "hub")))
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	return run()
}
