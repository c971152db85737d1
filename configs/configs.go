// Package configs holds the bundled configs, which `postil init` writes out.
package configs

import "embed"

// Files holds the configs.
//
//go:embed *.toml
var Files embed.FS
