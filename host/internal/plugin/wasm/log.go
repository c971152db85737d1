package wasm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/go-hclog"
	"github.com/tetratelabs/wazero/api"
)

// Limits on what a plugin writes.
const (
	MaxLogPerCall = 1 << 20 // bytes, beyond as many as it was handed; more is an error
	MaxLogLines   = 200     // shown at the info level; the rest go to the debug level
	MaxMessage    = 1 << 10 // bytes shown of a line or an error
)

// logger takes an instance's standard output, its standard error and its calls
// of postil.log.
type logger struct {
	owner *instance
	call  callLog
}

// callLog is the state of one call's log.
type callLog struct {
	to      hclog.Logger
	written uint64
	line    []byte
	// panicLine is what a language's runtime says before it traps. It goes into the
	// error, and the stack trace that follows it to the debug level.
	panicLine string
}

func logLine(ctx context.Context, module api.Module, stack []uint64) {
	in := running(ctx)
	text, ok := module.Memory().Read(uint32(stack[0]), uint32(stack[1]))
	if !ok {
		in.abort(outOfRange("a log line", uint32(stack[0])))
	}
	in.log.add(text)
	in.log.add([]byte{'\n'})
}

func (l *logger) Write(text []byte) (int, error) {
	l.add(text)
	return len(text), nil
}

func (l *logger) add(text []byte) {
	l.call.written += uint64(len(text))
	if limit := MaxLogPerCall + l.owner.handed(); l.call.written > limit {
		l.call.line = nil
		l.owner.abort(fmt.Errorf("it flooded the log with more than %d KiB in one call", limit>>10))
	}
	for piece := range bytes.Lines(text) {
		l.call.line = append(l.call.line, piece[:min(len(piece), MaxMessage-len(l.call.line))]...)
		if piece[len(piece)-1] == '\n' {
			l.flush()
		}
	}
}

// flush logs the line that has been gathered.
func (l *logger) flush() {
	if len(l.call.line) == 0 {
		return
	}
	line := printable(string(l.call.line))
	l.call.line = l.call.line[:0]
	if l.call.panicLine == "" && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")) {
		l.call.panicLine = line
	}
	if line == "" {
		return
	}
	module := l.owner.module
	log := l.call.to.Named(cmp.Or(module.Manifest.Name, "plugin"))
	if l.call.panicLine != "" {
		log.Debug(line)
		return
	}
	count := module.logged.Add(1)
	switch {
	case count <= MaxLogLines:
		log.Info(line)
	case count == MaxLogLines+1:
		log.Info("further lines are logged at the debug level")
		fallthrough
	default:
		log.Debug(line)
	}
}

// printable makes a plugin's text safe for a terminal.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), MaxMessage)]))
}

func hasControls(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }
