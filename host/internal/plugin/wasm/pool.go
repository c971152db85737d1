package wasm

import (
	"context"
	"fmt"
	"math"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// Configure gives the plugin its parameters, once, and reads the settings of its kind.
func (m *Module) Configure(ctx context.Context, values sdk.Values) (err error) {
	m.values, m.settings = values, map[string]int{}
	first := m.idle[0]
	err = m.configure(ctx, first)
	for _, call := range kind.Of(m.Manifest.Kind).Calls {
		switch {
		case err != nil:
		case call.IsSetting():
			m.settings[call.Export()], err = m.readSetting(ctx, first, call.Export(), call.Min, call.Max)
		case m.settings[call.Needs] > 0:
			err = m.require(call.Export(), 1)
		}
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
	r := &record{export: "configure"}
	for _, p := range m.Manifest.Params {
		value := m.values[p.Name]
		putLong(r, math.Float64bits(value.Number))
		putItems(r, append(value.Bytes[:len(value.Bytes):len(value.Bytes)], 0), input)
		putWord(r, len(value.Bytes))
	}
	return in.invoke(ctx, r, &in.params, 0)
}

// readSetting returns the answer of an optional export, or least if there is none.
func (m *Module) readSetting(ctx context.Context, in *instance, name string, least, most int) (int, error) {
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

// borrow lends do an instance. Batched calls share instances. A call that is made
// once for a whole corpus has one to itself, so that it can neither see nor leave
// state, and its memory is freed at once.
func (m *Module) borrow(ctx context.Context, batched bool, do func(*instance) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case m.semaphore <- struct{}{}:
		defer func() { <-m.semaphore }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	in, err := m.take(ctx, batched)
	if err != nil {
		return err
	}
	in.used = true
	if err := do(in); err != nil || !batched {
		in.close()
		return err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.idle = append(m.idle, in)
	return nil
}

// take returns an idle instance that suits the call, or else a new one.
func (m *Module) take(ctx context.Context, batched bool) (*instance, error) {
	m.mutex.Lock()
	if last := len(m.idle) - 1; last >= 0 && (batched || !m.idle[last].used) {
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
