package brat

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

// manifestName is the hidden file in which a brat folder lists what Postil wrote there.
const manifestName = ".postil-written"

// manifest tells the files of a folder that are as Postil wrote them from those that a
// person has made or changed. People review in the folder itself, and much of
// that work, such as a deleted suggestion, leaves no other trace.
type manifest struct {
	folder  string
	written map[string]checksum // by path below the folder
}

// checksum is a hash of a file's lines that are not blank, so saving it with other line ends changes nothing.
type checksum string

func checksumOf(content string) checksum {
	hash := sha256.New()
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(content, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.TrimSpace(line) != "" {
			fmt.Fprintln(hash, line)
		}
	}
	return checksum(hex.EncodeToString(hash.Sum(nil)[:12]))
}

// readManifest returns a folder's manifest. Without one, all that is there counts as a person's.
func readManifest(folder string) manifest {
	s := manifest{folder, map[string]checksum{}}
	content, _ := s.read(manifestName)
	for line := range strings.Lines(content) {
		sum, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			s.written[name] = checksum(sum)
		}
	}
	return s
}

func (s manifest) read(name string) (content string, there bool) {
	data, err := os.ReadFile(filepath.Join(s.folder, filepath.FromSlash(name)))
	return string(data), err == nil
}

// edited returns a file's content, if that is a person's work.
func (s manifest) edited(name string) (content string, yes bool) {
	content, there := s.read(name)
	if written, ok := s.written[name]; ok {
		return content, there && checksumOf(content) != written
	}
	return content, strings.TrimSpace(content) != ""
}

// editedConfs returns the folder's configuration, as far as that is a person's work.
func (s manifest) editedConfs() map[string]string {
	confs := map[string]string{}
	for _, name := range configFiles() {
		if content, edited := s.edited(name); edited {
			confs[name] = content
		}
	}
	return confs
}

// record notes a file's new content, unless that would replace a person's work.
// It does not if the new content is the same, or was made from a copy of it.
func (s manifest) record(name, content string, madeFrom checksum) error {
	sum := checksumOf(content)
	old, edited := s.edited(name)
	switch {
	case edited && checksumOf(old) == sum: // it stays a person's
	case edited && checksumOf(old) != madeFrom:
		return files.Errorf(filepath.Join(s.folder, name), 0, "this is not as Postil wrote it, and would be lost: write elsewhere, or move this away")
	default:
		s.written[name] = sum
	}
	return nil
}

func (s manifest) String() string {
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.written)) {
		fmt.Fprintf(&content, "%s %q\n", s.written[name], name)
	}
	return content.String()
}
