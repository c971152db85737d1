package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestGet(t *testing.T) {
	var runs atomic.Int64
	get := func(ctx context.Context, n int) {
		got, err := Get(ctx, NewKey("stage", n), func() ([]byte, error) {
			runs.Add(1)
			return make([]byte, n), nil
		})
		if len(got) != n || err != nil {
			t.Errorf("got %d bytes and %v, want %d", len(got), err, n)
		}
	}
	expect := func(when string, want int64) {
		if got := runs.Swap(0); got != want {
			t.Errorf("%s: computed %d times, want %d", when, got, want)
		}
	}
	get(t.Context(), 1)
	get(t.Context(), 1)
	expect("without a cache", 2)

	ctx := With(t.Context(), New(2500))
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { get(ctx, 1000) })
	}
	callers.Wait()
	expect("eight at once", 1)

	for _, n := range []int{1001, 1000, 1002, 1000} {
		get(ctx, n)
	}
	expect("with room for two", 2)
	get(ctx, 1001)
	expect("after it was dropped", 1)

	for _, want := range []int{1001, 0} {
		if got, ok := Take[[]byte](ctx, NewKey("stage", 1001)); len(got) != want || ok != (want > 0) {
			t.Errorf("took %d bytes, want %d", len(got), want)
		}
	}
}

func TestErrorsAreNotKept(t *testing.T) {
	ctx, failure := With(t.Context(), New(100)), errors.New("failed")
	if _, err := Get(ctx, Key{}, func() (int, error) { return 0, failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if n, err := Get(ctx, Key{}, func() (int, error) { return 3, nil }); n != 3 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestKeys(t *testing.T) {
	type strategy struct {
		Params map[string]any
		Origin string `toml:"-"`
	}
	params := func(v any) map[string]any { return map[string]any{"a": v, "b": 2, "c": "x"} }
	if NewKey("s", strategy{params(1), "here"}) != NewKey("s", strategy{params(1), "there"}) {
		t.Error("equal settings have different keys")
	}
	seen := map[Key]bool{}
	for i, key := range []Key{
		NewKey("s"), NewKey("t"), NewKey("s", nil), NewKey("s", "ab", "c"), NewKey("s", "a", "bc"), NewKey("s").With("a"),
		NewKey("s", []int(nil)), NewKey("s", []int{}), NewKey("s", true), NewKey("s", false), NewKey("s", 0),
		NewKey("s", strategy{Params: params(1)}), NewKey("s", strategy{Params: params(1.0)}), NewKey("s", &strategy{}),
	} {
		if seen[key] {
			t.Errorf("key %d equals an earlier one", i)
		}
		seen[key] = true
	}
}
