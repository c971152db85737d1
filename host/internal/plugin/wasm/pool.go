package wasm

import (
	"context"
	"fmt"
	"math"

	"github.com/postil/postil/sdk"
)

// Configure gives the plugin its parameters, once.
func (m *Module) Configure(ctx context.Context, values sdk.Values) (err error) {
	m.values = values
	first := m.idle[0]
	if err := m.configure(ctx, first); err != nil {
		return err
	}
	switch m.Manifest.Kind {
	case sdk.KindSimilarity:
		if m.depth, err = m.ask(ctx, first, "depth", 0, MaxDepth); err == nil && m.depth > 0 {
			err = m.require("rescore", 1)
		}
	case sdk.KindAdapter:
		m.rounds, err = m.ask(ctx, first, "rounds", 1, MaxRounds)
	}
	return err
}

func (m *Module) configure(ctx context.Context, in *instance) error {
	if m.compiled.ExportedFunctions()["configure"] == nil {
		return nil
	}
	if err := m.require("configure", 1); err != nil {
		return err
	}
	var r record
	for _, p := range m.Manifest.Params {
		value := m.values[p.Name]
		r.long(math.Float64bits(value.Number))
		r.pointer(append(value.Bytes[:len(value.Bytes):len(value.Bytes)], 0), input)
		r.count(len(value.Bytes))
	}
	return in.invoke(ctx, "configure", &r, &in.params, 0)
}

// ask returns the answer of an optional export, or least if there is none.
func (m *Module) ask(ctx context.Context, in *instance, name string, least, most int) (int, error) {
	if m.compiled.ExportedFunctions()[name] == nil {
		return least, nil
	}
	if err := m.require(name, 0); err != nil {
		return 0, err
	}
	word, err := in.call(ctx, name, 0, 0)
	answer := int(int32(word))
	if err == nil && (answer < least || answer > most) {
		err = fmt.Errorf("its %s must be from %d to %d, not %d", name, least, most, answer)
	}
	return answer, err
}

// A call that is made once for a whole corpus has an instance to itself, so that
// it can neither see nor leave a history, and its memory is freed at once. Calls
// on batches share instances.
type sharing bool

const (
	alone  sharing = false
	shared sharing = true
)

// borrow lends do an instance.
func (m *Module) borrow(ctx context.Context, share sharing, do func(*instance) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case m.turns <- struct{}{}:
		defer func() { <-m.turns }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	in, err := m.take(ctx, share)
	if err != nil {
		return err
	}
	in.used = true
	if err := do(in); err != nil || share == alone {
		in.close()
		return err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.idle = append(m.idle, in)
	return nil
}

// take returns an idle instance that will do, or else a new one.
func (m *Module) take(ctx context.Context, share sharing) (*instance, error) {
	m.mutex.Lock()
	if last := len(m.idle) - 1; last >= 0 && (share == shared || !m.idle[last].used) {
		in := m.idle[last]
		m.idle[last], m.idle = nil, m.idle[:last]
		m.mutex.Unlock()
		return in, nil
	}
	m.mutex.Unlock()
	in, err := m.instantiate(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.configure(ctx, in); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}
