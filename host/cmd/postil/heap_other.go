//go:build !linux

package main

const hasHugePages = false

func askForHugePages(*block) {}
