package wasm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/postil/postil/host/internal/plugin/wasm/meter"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// run loads a plugin under tight guards, and calls Rows.
func run(ctx context.Context, binary []byte, timeout float64) error {
	m, err := Load(ctx, binary, Guards{Timeout: 60, Memory: 32})
	if err != nil {
		return err
	}
	defer m.Close()
	m.guards.Timeout = timeout // only now, so that a busy machine has time to compile
	if err := m.Configure(ctx, nil); err != nil {
		return err
	}
	if _, err := m.With(ctx).Rows(two(1)); err != nil {
		return err
	}
	_, err = m.With(ctx).Rows(two(1))
	return err
}

func manifestWith(members string) string {
	return `{"abi": 1, "kind": "similarity", "name": "guest", ` + members + `}`
}

func TestEachFaultEndsInOneLineOfError(t *testing.T) {
	const deadline = "in rows: it passed its deadline"
	twice := strings.Repeat(argument+constant(1)+subtract+callHelper+drop, 2)
	for name, c := range map[string]struct {
		guest guest
		want  string
	}{
		"no fault":                  {guest{}, "<nil>"},
		"endless loop":              {guest{rows: forever("") + trap}, deadline},
		"endless shallow recursion": {guest{rows: constant(99) + callHelper, helper: argument + ifThen + twice + end}, deadline},
		"endless deep recursion":    {guest{rows: argument + callHelper, helper: argument + callHelper + drop}, "stack overflow"},
		"endless bulk operations":   {guest{rows: forever(constant(0)+constant(0)+constant(16<<20)+fill) + trap}, deadline},
		"endless slow imports":      {guest{rows: forever(constant(0)+constant(1<<20)+callImport+drop) + trap}, deadline},
		"endless alloc":             {guest{alloc: forever("") + trap}, "in alloc: it passed its deadline"},
		"memory hog":                {guest{rows: forever(constant(16)+grow+drop) + trap}, "in rows: it passed its memory cap of 32 MiB"},
		"huge memory from birth":    {guest{pages: 60000}, "in start-up: it passed its memory cap"},
		"huge table":                {guest{table: "\x70\x00" + number(meter.MaxTableEntries+1)}, "entries in a table, and the limit is"},
		"table hog": {guest{rows: "\xd0\x70" + constant(meter.MaxTableEntries) + "\xfc\x0f\x00"},
			"cannot hold an error message at 0xffffffff"}, // table.grow has failed with -1
		"trap":                  {guest{rows: trap}, "in rows: it trapped: unreachable"},
		"trap at start-up":      {guest{start: trap}, "in start-up:"},
		"load out of range":     {guest{rows: constant(-8) + "\x28\x02\x00"}, "it trapped: out of bounds memory access"},
		"error":                 {guest{rows: constant(atMessage)}, "in rows: bad  [2Jnews"},
		"error out of range":    {guest{rows: constant(1 << 30)}, "pointer out of range"},
		"notes out of range":    {guest{rows: setWord(5, 2) + setWord(6, -4) + constant(0)}, "pointer out of range"},
		"notes too long":        {guest{rows: setWord(5, -1) + setWord(6, 8) + constant(0)}, "cannot hold 4294967295 values of notes"},
		"block out of range":    {guest{alloc: constant(-8)}, "pointer out of range"},
		"no block":              {guest{alloc: constant(0)}, "returned 0x0"},
		"log out of range":      {guest{rows: constant(-1) + constant(9) + callPostilLog + trap}, "pointer out of range"},
		"flood":                 {guest{rows: forever(constant(atMessage)+constant(12)+callPostilLog) + trap}, "flooded the log"},
		"the meter's own count": {guest{rows: forever(constant(9999)+"\x24\x00") + trap}, "uses global 0, which it does not have"},
		"foreign import":        {guest{importFrom: "env", imported: "abort"}, `imports "abort" from "env"`},
		"unknown import":        {guest{imported: "fork"}, `"fork" is not exported`},
		"ill-typed code":        {guest{rows: drop}, "not valid WebAssembly"},
		"too deep":              {guest{depth: constant(kind.MaxDepth + 1)}, "depth must be from 0 to 10000"},
		"too many rounds": {guest{manifest: `{"abi": 1, "kind": "adapter", "name": "x"}`, depth: constant(kind.MaxRounds + 1)},
			"rounds must be from 1 to 100"},
		"depth without rescore":  {guest{depth: constant(5)}, `does not export "rescore"`},
		"another ABI":            {guest{manifest: `{"abi": 2, "new": 1}`}, "built for ABI version 2, and this Postil has version 1"},
		"unknown kind":           {guest{manifest: `{"abi": 1, "kind": "magic", "name": "x"}`}, `kind "magic" is none of`},
		"another kind's exports": {guest{manifest: `{"abi": 1, "kind": "pruner", "name": "x"}`}, `does not export "prune"`},
		"no name":                {guest{manifest: `{"abi": 1, "kind": "pruner"}`}, `name ""`},
		"no JSON":                {guest{manifest: `abi = 1`}, "manifest cannot be read"},
		"a missing comma":        {guest{manifest: "{\"abi\": 1,\n  \"name\": \"x\"\n  \"kind\": 1}"}, "near `{\"abi\": 1, \"name\": \"x\""},
		"codes in broken JSON":   {guest{manifest: "{\"name\": \"\x1b[2J"}, "manifest cannot be read"},
		"unknown type":           {guest{manifest: manifestWith(`"params": [{"name": "k", "type": "integer"}]`)}, "none of [float int bool string file]"},
		"long manifest":          {guest{manifest: manifestWith(`"summary": "` + strings.Repeat("x", MaxManifest) + `"`)}, "longer than 64 KiB"},
		"unknown member":         {guest{manifest: manifestWith(`"license": "MIT"`)}, `unknown field "license"`},
		"terminal codes":         {guest{manifest: manifestWith(`"author": "\u001b[2J"`)}, "control character"},
		"a file of its choice": {guest{manifest: manifestWith(`"params": [{"name": "f", "type": "file", "default": "notes.txt"}]`)},
			"parameter f cannot have the default notes.txt"},
		"parameters to no effect": {guest{manifest: manifestWith(`"params": [{"name": "k", "type": "int"}]`)}, `does not export "configure"`},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, log := logging(t.Context())
			timeout := 60.0
			if strings.Contains(c.want, "deadline") {
				timeout = 0.05
			}
			got := fmt.Sprint(run(ctx, c.guest.binary(), timeout))
			if !strings.Contains(got, c.want) || hasControls(got) {
				t.Errorf("got %q, want one line with %q", got, c.want)
			}
			if lines := strings.Count(log.String(), "\n"); lines > MaxLogLines+1 || strings.Contains(log.String(), "\x1b") {
				t.Errorf("%d lines were logged, the first of them %.60q", lines, log)
			}
		})
	}
}

func TestLongMessagesAreCut(t *testing.T) {
	long := constant(atMessage) + constant('x') + constant(2*MaxMessage) + fill
	ctx, log := logging(t.Context())
	err := run(ctx, guest{rows: long + constant(atMessage) + constant(2*MaxMessage) + callPostilLog + constant(atMessage)}.binary(), 60)
	for _, message := range []string{fmt.Sprint(err), log.String()} {
		if shown := strings.Repeat("x", MaxMessage); !strings.Contains(message, shown) || strings.Contains(message, shown+"x") {
			t.Errorf("got %d bytes: %.80q", len(message), message)
		}
	}
}

func TestALoopInStartUpCodeMeetsTheDeadline(t *testing.T) {
	_, err := Load(t.Context(), guest{start: forever("")}.binary(), Guards{Timeout: 0.5, Memory: 32})
	if got := fmt.Sprint(err); !strings.Contains(got, "in start-up: it passed its deadline") {
		t.Errorf("got %q", got)
	}
}

func TestALoopStopsNeitherTheCollectorNorCtrlC(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, func() {
		runtime.GC()
		cancel()
	})
	if err := run(ctx, guest{rows: forever("") + trap}.binary(), 60); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGuardsGrowWithTheInput(t *testing.T) {
	// The guest takes 4 times its input of 8 MiB, which alone passes the cap of 20.
	m, err := Load(t.Context(), guest{rows: constant(512) + grow + drop + constant(0)}.binary(), Guards{Timeout: 10, Memory: 20})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	const entries = 1 << 20
	in := m.idle[0]
	large := sdk.Matrix{Offsets: []uint32{0, entries}, Columns: make([]uint32, entries), Values: make([]float32, entries)}
	if _, err := m.With(t.Context()).Rows(large); err != nil || in.allowed < 14*time.Second {
		t.Errorf("a large input got %s and the error %v", in.allowed, err)
	}
	if _, err := m.With(t.Context()).Rows(two(1)); !strings.Contains(fmt.Sprint(err), "memory cap") {
		t.Errorf("a small input got %v", err)
	}
}

func TestWhatIsNoPluginIsRefused(t *testing.T) {
	whole := guest{}.binary()
	for want, binary := range map[string][]byte{
		"not a WebAssembly module":   []byte("#!/bin/sh\n"),
		`does not export "manifest"`: whole[:8],
		"cut short":                  whole[:len(whole)-9],
		"larger than 64 MiB":         make([]byte, MaxFile+1),
	} {
		if got := fmt.Sprint(run(t.Context(), binary, 60)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
