//go:build !linux

package main

func hasHugePages() bool { return false }

func askForHugePages(*block) {}
