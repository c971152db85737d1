package vectorcache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"sync"
	"testing"
)

const valueSize = 1536

func entry(i int) (Key, []byte) {
	key := sha256.Sum256(fmt.Append(nil, i))
	return key, bytes.Repeat(key[:], valueSize/len(key))
}

// has fails the test if the cache gives a wrong value.
func has(t *testing.T, c *Cache, i int) bool {
	key, want := entry(i)
	got, found := c.Get(key, valueSize)
	if found && !bytes.Equal(got, want) {
		t.Errorf("entry %d is wrong", i)
	}
	return found
}

func TestTheCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	const limit, entries = 1 << 20, 3000
	dir := t.TempDir()
	c := Open(dir, limit)
	for i := range entries {
		c.Put(entry(i))
		if !has(t, c, 0) || Size(dir) > limit {
			t.Fatalf("after %d entries the first is gone, or the size is %d", i, Size(dir))
		}
	}
	c.Close()
	c = Open(dir, limit)
	defer c.Close()
	if has(t, c, 1) || !has(t, c, entries-1) || c.Err() != nil {
		t.Errorf("the wrong entries are kept, or %v", c.Err())
	}
	key, _ := entry(0)
	if _, found := c.Get(key, valueSize-1); found {
		t.Error("a value of another size is found")
	}
}

func TestAFailedWriteGivesBackTheRoomThatThisRunTook(t *testing.T) {
	dir := t.TempDir()
	c := Open(dir, 1<<20)
	c.Put(entry(0))
	c.Close()
	before := Size(dir)
	c = Open(dir, 1<<20)
	defer c.Close()
	c.Put(entry(1))
	c.appender.Close() // so the next write fails
	c.Put(entry(2))
	if c.Err() == nil || Size(dir) != before || !has(t, c, 0) || has(t, c, 1) {
		t.Errorf("after %v the size is %d, and was %d", c.Err(), Size(dir), before)
	}
}

func TestWritersAtOnceNeverGiveAWrongValue(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			c, hits := Open(dir, 1<<20), 0
			defer c.Close()
			for i := range 1000 {
				c.Put(entry(4*i + writer))
				has(t, c, 4*i)
				if has(t, c, 4*i+writer) {
					hits++
				}
			}
			if hits < 500 || c.Err() != nil {
				t.Errorf("only %d entries are found again: %v", hits, c.Err())
			}
		})
	}
	writers.Wait()
	if err := Clear(dir); err != nil || Size(dir) != 0 {
		t.Errorf("%d bytes are left, %v", Size(dir), err)
	}
}
