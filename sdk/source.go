//go:build !wasip1

package sdk

import "embed"

// Source holds the SDK for Go, C and Rust, which `postil plugin new` copies into a
// new plugin so that it builds offline.
//
//go:embed exports_wasm.go matrix.go param.go plugin.go record_wasm.go register.go strategy.go
//go:embed conform/advice.go conform/checked.go conform/kit.go conform/sampler.go conform/trials.go
//go:embed c/postil.h rust/postil.rs
var Source embed.FS
