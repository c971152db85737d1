package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	sha1Digits   = 2 * sha1.Size
	sha256Digits = 2 * sha256.Size
)

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

func isHash(s string) bool { return isHex(s, sha1Digits) || isHex(s, sha256Digits) }

// Verify checks a fetched file against its pin, or else against the hash that names
// its blob. Another program may have put it into the cache, or changed it there.
func (s *Snapshot) Verify(file string) error {
	path, want := filepath.Join(s.Dir(), file), s.SHA256[file]
	if want == "" {
		target, _ := os.Readlink(path)
		want = filepath.Base(target)
	}
	if !isHash(want) {
		return nil
	}
	if err := check(path, want); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// check compares a file with a SHA-256, or with the SHA-1 that Git gives it.
func check(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	hash := sha256.New()
	if len(want) == sha1Digits {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
	}
	if _, err := io.Copy(hash, io.LimitReader(file, info.Size())); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("its checksum is %s, and should be %s", got, want)
	}
	return nil
}
