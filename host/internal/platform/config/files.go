package config

import (
	"slices"
	"strings"
)

// Files returns the config files that set anything, and the files that the
// settings name. No output may replace one of them.
func Files(c Config) []string {
	if whole := c.common().history.whole; whole != nil {
		return Files(whole)
	}
	var paths []string
	MapPaths(c, func(_ string, path Path) Path {
		paths = append(paths, string(path))
		return path
	})
	for _, origin := range c.common().history.origins {
		if line := strings.LastIndexByte(origin.where, ':'); line > 0 {
			paths = append(paths, origin.where[:line])
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
