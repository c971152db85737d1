//go:build !linux

package store

func useHugePages([]byte) {}
