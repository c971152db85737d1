// Package cache lets the variants of an experiment share the stages that they
// have in common. Outside an experiment it does nothing.
package cache

import (
	"container/list"
	"context"
	"errors"
	"reflect"
	"sync"
)

type contextKey struct{}

// slot keeps results of different types apart, even under one Key.
type slot struct {
	key    Key
	result reflect.Type
}

type entry struct {
	slot    slot
	ready   chan struct{}
	value   any
	err     error
	bytes   int64
	element *list.Element // in Cache.recent; nil while it is computed
}

// Cache is an LRU cache of the results of stages, bounded by their size in memory.
type Cache struct {
	mutex   sync.Mutex
	entries map[slot]*entry
	recent  list.List
	free    int64
}

// New returns an empty cache that holds about the given number of bytes at most.
func New(bytes int64) *Cache {
	return &Cache{entries: map[slot]*entry{}, free: bytes}
}

// With returns a context under which Get uses c.
func With(ctx context.Context, c *Cache) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// Active reports whether ctx carries a cache, so that a caller can skip the work
// of making a key when it does not.
func Active(ctx context.Context) bool { return ctx.Value(contextKey{}) != nil }

// Get returns the result of compute, which runs only if the cache of ctx has none
// under key. Callers who ask at the same time share one run. They also share the
// result, so none may change it. Errors are not kept.
func Get[T any](ctx context.Context, key Key, compute func() (T, error)) (T, error) {
	c, ok := ctx.Value(contextKey{}).(*Cache)
	if !ok {
		return compute()
	}
	e, mine := c.claim(slot{key, reflect.TypeFor[T]()})
	if mine {
		defer c.finish(e)
		value, err := compute()
		e.value, e.err = value, err
		return value, err
	}
	select {
	case <-e.ready:
		value, _ := e.value.(T)
		return value, e.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// Take removes the result under key from the cache of ctx and returns it, if it is there.
func Take[T any](ctx context.Context, key Key) (value T, ok bool) {
	c, ok := ctx.Value(contextKey{}).(*Cache)
	if !ok {
		return value, false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e := c.entries[slot{key, reflect.TypeFor[T]()}]
	if e == nil || e.element == nil {
		return value, false
	}
	c.drop(e)
	value, ok = e.value.(T)
	return value, ok
}

func (c *Cache) drop(e *entry) {
	c.recent.Remove(e.element)
	delete(c.entries, e.slot)
	c.free += e.bytes
}

// claim returns the entry for s, and whether the caller must compute it.
func (c *Cache) claim(s slot) (e *entry, mine bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if e, ok := c.entries[s]; ok {
		if e.element != nil {
			c.recent.MoveToFront(e.element)
		}
		return e, false
	}
	e = &entry{slot: s, ready: make(chan struct{}), err: errors.New("a shared stage did not finish")}
	c.entries[s] = e
	return e, true
}

// finish wakes those who wait for e, and keeps it if it succeeded.
func (c *Cache) finish(e *entry) {
	defer close(e.ready)
	e.bytes = footprint(e.value)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if e.err != nil {
		delete(c.entries, e.slot)
		return
	}
	e.element = c.recent.PushFront(e)
	c.free -= e.bytes
	for c.free < 0 && c.recent.Len() > 0 {
		c.drop(c.recent.Back().Value.(*entry))
	}
}
