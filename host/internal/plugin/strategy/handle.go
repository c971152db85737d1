package strategy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// Handle is an open strategy whose parameters have been checked. It is safe for
// concurrent use.
type Handle[S any] struct {
	manifest sdk.Manifest
	frozen   Frozen
	values   sdk.Values
	bind     func(context.Context) S
	release  func()
}

// Frozen is all that it takes to open a strategy again, on any machine. It can
// be stored as JSON.
type Frozen struct {
	Use     string            `json:"use,omitempty"`
	File    string            `json:"file,omitempty"` // the base name of a plugin's file, or NAME@VERSION, for errors
	WASM    []byte            `json:"wasm,omitempty"`
	Replace bool              `json:"replace,omitempty"`
	Params  map[string]any    `json:"params,omitempty"` // scalars, with the defaults filled in
	Files   map[string][]byte `json:"files,omitempty"`  // the content of file parameters
}

// On reports whether there is a strategy, which is so unless None was chosen.
func (h *Handle[S]) On() bool { return h.frozen.Use != None }

// With returns the strategy, which must be On. Its results are checked, its errors
// name it, and ctx interrupts its calls. With is cheap.
func (h *Handle[S]) With(ctx context.Context) S { return conform.Checked(h.bind(ctx), h.String()) }

// Name returns the name that the strategy gives itself, or None.
func (h *Handle[S]) Name() string { return h.manifest.Name }

// String names the strategy as errors do, such as "similarity bm25 (plugin.wasm)".
func (h *Handle[S]) String() string {
	name := cmp.Or(h.manifest.Name, h.frozen.File)
	if h.manifest.Name != "" && h.frozen.File != "" {
		name += " (" + h.frozen.File + ")"
	}
	return string(sdk.KindOf[S]()) + " " + name
}

// Key returns a hash of all that decides the strategy's results in one build of
// Postil: its code or its name as a built-in, its parameters and their files.
func (h *Handle[S]) Key() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %q %s\n", sdk.KindOf[S](), h.frozen.Use, hash(h.frozen.WASM))
	if h.frozen.Replace {
		fmt.Fprintln(sum, "replace")
	}
	for _, p := range h.manifest.Params {
		value := h.values[p.Name]
		fmt.Fprintf(sum, "%q %v %s\n", p.Name, value.Number, hash(value.Bytes))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Freeze returns the strategy in the form that a model stores.
func (h *Handle[S]) Freeze() Frozen { return h.frozen }

// Close frees a plugin's code and instances. No call may be under way. A nil
// Handle can be closed too, and any Handle twice.
func (h *Handle[S]) Close() {
	if h != nil && h.release != nil {
		h.release()
	}
}
