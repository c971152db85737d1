package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// RecordVariable names the environment variable that moves the record of writes.
const RecordVariable = "POSTIL_WRITES"

const (
	// MaxLog is the size at which the log starts anew, and the one before it is forgotten.
	// A log of this size has about 250,000 files, and is searched in a few milliseconds.
	MaxLog = 8 << 20
	// MaxDecisionSets is the most bytes that the sets of decisions take, beside the newest.
	MaxDecisionSets = 128 << 20
	// blockSize is the least that a file is taken to occupy, which also bounds the number of sets.
	blockSize = 32 << 10
	// locks is the number of lock files. Outputs that share one only wait for each other's last step.
	locks = 64

	logName      = "log"
	olderLogName = "log.old"
	setsFolder   = "decisions"
	locksFolder  = "locks"
)

// record is the record of writes: a folder with a log that has a line for each file
// written, and a file for each set of decisions that those held. It has only hashes,
// and no path or text. Runs only append to it, so any number can share it. Whatever
// is missing or damaged in it can cause a refusal, but never a loss.
type record struct {
	dir string
	err error // why there is no folder
}

// entry is a line of the log: a file's key, and the name of its set of decisions.
type entry struct{ key, decisions Fingerprint }

// noDecisions names the empty set, which has no file.
const noDecisions Fingerprint = 0

func openRecord() record {
	if dir := os.Getenv(RecordVariable); dir != "" {
		return record{dir: dir}
	}
	cache, err := os.UserCacheDir()
	return record{filepath.Join(cache, "postil", "writes"), err}
}

// folder makes a folder of the record, which only its owner may read, and returns its path.
func (r record) folder(name string) (string, error) {
	if r.err != nil {
		return "", r.err
	}
	path := filepath.Join(r.dir, name)
	return path, os.MkdirAll(path, 0o700)
}

// lock keeps other runs from checking and replacing target until the returned function is called,
// or the process ends. Where no lock is to be had, only the moment before the rename is left open.
func (r record) lock(target string) (unlock func()) {
	dir, err := r.folder(locksFolder)
	if err == nil {
		unlock, err = lockedfile.MutexAt(filepath.Join(dir, strconv.FormatUint(xxhash.Sum64String(target)%locks, 10))).Lock()
	}
	if err != nil {
		return func() {}
	}
	return unlock
}

// add appends to the log in one write. It starts with a line break, to end any line that was cut short.
func (r record) add(entries []entry) error {
	dir, err := r.folder("")
	if err != nil {
		return err
	}
	var lines []byte
	for _, e := range entries {
		lines = fmt.Appendf(lines, "\n%016x %016x", e.key, e.decisions)
	}
	log, err := os.OpenFile(filepath.Join(dir, logName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = log.Write(lines)
	return errors.Join(err, log.Close())
}

// find returns the sets of decisions with which each of the keys was recorded, the newest first.
func (r record) find(keys []Fingerprint) map[Fingerprint][]Fingerprint {
	const digits = 2 * fingerprintSize
	found := map[Fingerprint][]Fingerprint{}
	if len(keys) == 0 || r.err != nil {
		return found
	}
	wanted := make(map[string]Fingerprint, len(keys))
	for _, key := range keys {
		wanted[fmt.Sprintf("%016x", key)] = key
	}
	// The current log is read first, so that its lines are not missed if another run retires it meanwhile.
	current, _ := os.ReadFile(filepath.Join(r.dir, logName))
	older, _ := os.ReadFile(filepath.Join(r.dir, olderLogName))
	for _, log := range [][]byte{older, current} {
		for line := range bytes.SplitSeq(log, []byte("\n")) {
			if len(line) != 2*digits+1 {
				continue
			}
			key, ok := wanted[string(line[:digits])]
			if !ok {
				continue
			}
			if set, err := strconv.ParseUint(string(line[digits+1:]), 16, 64); err == nil {
				found[key] = append(found[key], Fingerprint(set))
			}
		}
	}
	for _, sets := range found {
		slices.Reverse(sets)
	}
	return found
}

func (r record) setPath(set Fingerprint) string {
	return filepath.Join(r.dir, setsFolder, fmt.Sprintf("%016x", set))
}

// keep stores a set of decisions, and returns its name, which is the hash of its content.
func (r record) keep(decisions []Fingerprint) (Fingerprint, error) {
	if len(decisions) == 0 {
		return noDecisions, nil
	}
	data := encodeFingerprints(decisions)
	set := Fingerprint(xxhash.Sum64(data))
	if _, err := r.folder(setsFolder); err != nil {
		return set, err
	}
	if _, known := r.decisions(set); known {
		return set, os.Chtimes(r.setPath(set), time.Time{}, time.Now())
	}
	return set, Write(context.Background(), r.setPath(set), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// decisions returns a set that keep stored, if it is still there and whole.
func (r record) decisions(set Fingerprint) (decisions []Fingerprint, known bool) {
	data, err := os.ReadFile(r.setPath(set))
	return decodeFingerprints(data), err == nil && Fingerprint(xxhash.Sum64(data)) == set
}

// trim forgets the oldest writes, after one that held the given set. What it cannot remove costs only space.
func (r record) trim(set Fingerprint) {
	if r.err != nil {
		return
	}
	log := filepath.Join(r.dir, logName)
	if info, err := os.Stat(log); err == nil && info.Size() > MaxLog {
		_ = os.Rename(log, filepath.Join(r.dir, olderLogName))
	}
	if set == noDecisions {
		return
	}
	entries, _ := os.ReadDir(filepath.Join(r.dir, setsFolder))
	var others []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != filepath.Base(r.setPath(set)) {
			others = append(others, info)
		}
	}
	slices.SortFunc(others, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, info := range others {
		size += max(info.Size(), blockSize)
		if size > MaxDecisionSets {
			_ = os.Remove(filepath.Join(r.dir, setsFolder, info.Name()))
		}
	}
}
