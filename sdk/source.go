//go:build !wasip1

package sdk

import "embed"

//go:generate go run ./internal/generate

// Source holds the SDK for Go, C and Rust, which `postil plugin new` copies into a
// new plugin so that it builds offline. The pattern also takes in this file and the
// package's tests, which are not copied.
//
//go:embed *.go conform/conform.go kind/*.go
//go:embed c/postil.h rust/postil.rs
var Source embed.FS
