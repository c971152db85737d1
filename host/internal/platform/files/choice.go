package files

import (
	"os"
	"strings"
)

// Choose returns the value that a setting has for the input at path.
//
// The setting holds one entry to a line: a VALUE for all inputs, or FILE=VALUE
// for one file or folder. An entry for the file itself comes before one for a
// folder that holds it, and that before one for all; of equals, the last counts.
// Named reports that the entry is for the file itself.
func Choose(setting, path string) (value string, named bool, err error) {
	const forAll, forFolder, forFile = 1, 2, 3
	best := 0
	for entry := range strings.Lines(setting) {
		entry = strings.TrimSuffix(entry, "\n")
		rank, cut := forAll, strings.LastIndexByte(entry, '=')
		if cut >= 0 {
			file := entry[:cut]
			if _, err := os.Stat(file); err != nil && file != Standard {
				return "", false, Errorf("", 0, "%s: %w", entry, cause(err))
			}
			switch inside := within(path, file); {
			case file == path || inside && within(file, path):
				rank = forFile
			case inside && path != Standard:
				rank = forFolder
			default:
				continue
			}
		}
		if rank >= best {
			value, best = entry[cut+1:], rank
		}
	}
	return value, best == forFile, nil
}
