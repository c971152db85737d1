// Package project stores a review project in one SQLite file: documents, labels, and every
// decision with its time.
//
// A change is first committed to the file, and only then shown in a new [Snapshot]. Readers
// work on snapshots, so they never wait for the disk.
package project

import (
	"database/sql"
	_ "embed" // The schema is a file of its own.
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/postil/postil/host/internal/platform/files"
)

const (
	// Extension ends the name of a project.
	Extension = ".postil"
	// Version is that of the schema. The file has it as its user_version.
	Version = 1
	// applicationID spells "Pstl", and tells a project from other SQLite files.
	applicationID = 0x5073746c
)

//go:embed schema.sql
var schema string

// The kinds of error that a caller can act on.
var (
	ErrInvalid  = errors.New("invalid")
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	ErrDiskFull = errors.New("disk full")
)

type kindError struct {
	kind    error
	message string
}

func (e kindError) Error() string { return e.message }
func (e kindError) Unwrap() error { return e.kind }

// Errorf returns an error of one of the kinds above, whose text is the message alone.
func Errorf(kind error, format string, args ...any) error {
	return kindError{kind, fmt.Sprintf(format, args...)}
}

// Project is an open project. It is safe for concurrent use.
type Project struct {
	path string
	file fs.FileInfo
	db   *sql.DB
	lock *flock.Flock

	// writing is held from the reading of a snapshot until the change that was made from it is shown.
	writing sync.Mutex

	showing  sync.Mutex // It guards the fields below, and is never held while the disk works.
	snapshot *Snapshot
	unsaved  map[int]bool // the documents whose suggestions the file lacks
}

// IsPath reports whether a path has the extension of a project.
func IsPath(path string) bool { return strings.EqualFold(filepath.Ext(path), Extension) }

// Open opens a project for this process alone, and creates it if there is none.
func Open(path string) (*Project, error) {
	if !IsPath(path) {
		return nil, files.Errorf(path, 0, "the name of a project ends in %s", Extension)
	}
	p := &Project{unsaved: map[int]bool{}}
	if err := p.open(path); err != nil {
		_ = p.release() // The first error says more.
		return nil, files.At(path, 0, err)
	}
	_ = p.DropOldVectors() // A crash may have left some. Close reports any that stay.
	return p, nil
}

func (p *Project) open(path string) error {
	// SQLite would let other users read the file.
	if created, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = created.Close() // Nothing was written.
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	var err error
	p.path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if err := p.takeLock(); err != nil {
		return err
	}
	p.file, err = os.Stat(p.path)
	if err != nil {
		return err
	}
	p.db, err = connect(p.path)
	if err != nil {
		return err
	}
	var tables int
	if err := p.db.QueryRow(`SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil {
		return explain(err)
	}
	if tables == 0 {
		err := p.transact(func(t *transaction) {
			t.script(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", schema, applicationID, Version))
		})
		if err != nil {
			return err
		}
	}
	p.snapshot, err = load(p.db)
	return err
}

// takeLock locks a file beside the project. A lock on the project itself would meet
// SQLite's own on some systems, and keep out the commands that only read.
func (p *Project) takeLock() error {
	lock := flock.New(p.path + "-lock")
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if locked {
		// A process that was just ending may have removed the file that is now locked.
		held, _ := lock.Stat()
		named, _ := os.Stat(lock.Path())
		if os.SameFile(held, named) {
			p.lock = lock
			return nil
		}
		_ = lock.Unlock() // The lock is on a file that nobody can open.
	}
	return errors.New("the project is open in another process: use that one, or stop it first")
}

// connect uses a rollback journal and no write-ahead log, so that a copy of the one file
// holds every decision. Deleted text is overwritten.
func connect(path string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	settings := url.Values{"mode": {"rw"}, "_pragma": {"busy_timeout(30000)", "foreign_keys(1)", "synchronous(FULL)", "secure_delete(1)"}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: settings.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

var errNoProject = errors.New("this is no review project: make one with `postil review`")

// explain puts SQLite's errors in a user's words.
func explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlite3.SQLITE_FULL:
		return Errorf(ErrDiskFull, "the disk is full, so nothing was saved: free some space and try again")
	case sqlite3.SQLITE_NOTADB:
		return errNoProject
	case sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("the project is damaged: %w", err)
	case sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return fmt.Errorf("the project's file cannot be used, as when the disk is full or read-only, or the file is another user's: %w", err)
	}
	return err
}

// Path returns the project's file.
func (p *Project) Path() string { return p.path }

// Snapshot returns the project as it is now.
func (p *Project) Snapshot() *Snapshot {
	p.showing.Lock()
	defer p.showing.Unlock()
	return p.snapshot
}

// show replaces the snapshot by a changed copy.
func (p *Project) show(change func(next *Snapshot)) {
	p.showing.Lock()
	defer p.showing.Unlock()
	next := p.snapshot.clone()
	change(next)
	close(p.snapshot.replaced)
	p.snapshot = next
}

// Close saves the suggestions, drops old vectors, and lets another process open the project.
func (p *Project) Close() error {
	err := p.saveUnsaved(savedOnClose)
	return errors.Join(err, p.DropOldVectors(), p.release())
}

func (p *Project) release() (err error) {
	if p.db != nil {
		err = p.db.Close()
	}
	if p.lock != nil {
		_ = os.Remove(p.lock.Path()) // A file that stays is harmless.
		err = errors.Join(err, p.lock.Unlock())
	}
	return err
}
