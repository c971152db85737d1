// Package examples holds the bundled data, which `postil init` writes out.
package examples

import "embed"

// Files holds the examples, a folder for each task.
//
//go:embed *
var Files embed.FS
