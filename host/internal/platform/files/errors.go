package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Error is a fault at a place in a file.
type Error struct {
	Path string
	Line int // from 1; 0 if the fault is not on one line
	Err  error
}

// Errorf returns an error that reads "path:line: message", or "path: message" if line is 0.
func Errorf(path string, line int, format string, args ...any) error {
	return &Error{Path: path, Line: line, Err: fmt.Errorf(format, args...)}
}

// At gives err a place, unless it is nil or has one already.
func At(path string, line int, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return &Error{Path: path, Line: line, Err: cause(err)}
}

func (e *Error) Error() string {
	name := e.Path
	if name == Standard {
		name = "standard input"
	}
	switch {
	case name == "":
		return e.Err.Error()
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", name, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", name, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// cause drops the system call and the path, which may be that of a temporary file.
func cause(err error) error {
	switch err := err.(type) { //nolint:errorlint // a wrapped error has a message worth keeping
	case *fs.PathError:
		return err.Err
	case *os.LinkError:
		return err.Err
	}
	return err
}
