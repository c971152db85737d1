package corpus

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// sealName is the hidden file in which a brat folder lists what Postil wrote there.
const sealName = ".postil-written"

// seal tells the files of a folder that are as Postil wrote them from those that a
// person has made or changed. People review in the folder itself, and much of
// that work, such as a deleted suggestion, leaves no other trace.
type seal struct {
	folder  string
	written map[string]fingerprint // by path below the folder
}

// fingerprint is a hash of a file's lines that are not blank, so saving it with other line ends changes nothing.
type fingerprint string

func fingerprintOf(content string) fingerprint {
	hash := sha256.New()
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(content, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) != "" {
			fmt.Fprintln(hash, line)
		}
	}
	return fingerprint(hex.EncodeToString(hash.Sum(nil)[:12]))
}

// readSeal returns a folder's seal. Without one, all that is there counts as a person's.
func readSeal(folder string) seal {
	s := seal{folder, map[string]fingerprint{}}
	content, _ := s.read(sealName)
	for line := range strings.Lines(content) {
		sum, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			s.written[name] = fingerprint(sum)
		}
	}
	return s
}

func (s seal) read(name string) (content string, there bool) {
	data, err := os.ReadFile(filepath.Join(s.folder, filepath.FromSlash(name)))
	return string(data), err == nil
}

// edited returns a file's content, if that is a person's work.
func (s seal) edited(name string) (content string, yes bool) {
	content, there := s.read(name)
	if written, ok := s.written[name]; ok {
		return content, there && fingerprintOf(content) != written
	}
	return content, strings.TrimSpace(content) != ""
}

// editedConfs returns the folder's configuration, as far as that is a person's work.
func (s seal) editedConfs() map[string]string {
	confs := map[string]string{}
	for _, name := range bratConfs() {
		if content, edited := s.edited(name); edited {
			confs[name] = content
		}
	}
	return confs
}

// admit notes a file's new content, unless that would replace a person's work.
// It does not if the new content is the same, or was made from a copy of it.
func (s seal) admit(name, content string, madeFrom fingerprint) error {
	sum := fingerprintOf(content)
	old, edited := s.edited(name)
	switch {
	case edited && fingerprintOf(old) == sum: // it stays a person's
	case edited && fingerprintOf(old) != madeFrom:
		return files.Errorf(filepath.Join(s.folder, name), 0, "this is not as Postil wrote it, and would be lost: write elsewhere, or move this away")
	default:
		s.written[name] = sum
	}
	return nil
}

func (s seal) String() string {
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.written)) {
		fmt.Fprintf(&content, "%s %q\n", s.written[name], name)
	}
	return content.String()
}
