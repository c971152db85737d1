package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Hash hashes a file's bytes, or the names and hashes of what is in a folder and not hidden.
func Hash(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	switch {
	case info.IsDir():
		entries, err := os.ReadDir(path)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			sum, err := Hash(filepath.Join(path, entry.Name()))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(hash, "%s %q\n", sum, entry.Name())
		}
	case info.Mode().IsRegular():
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		if _, err := io.Copy(hash, file); err != nil {
			return "", err
		}
	default:
		return "", fmt.Errorf("%s is no file or folder, and an experiment reads its inputs many times", path)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
