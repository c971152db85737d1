// Package vectorcache keeps the vectors of texts on disk, by a hash of all that
// they depend on.
//
// It has two generations, each one file: a hash table of fixed size, and after it
// records that are only ever appended. When the current file has half of the
// allowed size it becomes the previous one, and a record that is found there is
// copied forward. Nothing is held in memory, and opening reads nothing.
//
// Each record carries its key and a checksum, and counts only if both are right.
// So a damaged file, a cut write or a race between processes costs a miss at
// worst, and no lock is needed between processes.
package vectorcache

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Key is a cryptographic hash.
type Key [32]byte

const (
	checksumSize = 4
	// A slot has the record's offset in its low bits, and some of the key above.
	slotSize    = 8
	offsetBits  = 40
	bucketSlots = 16
	bucketSize  = bucketSlots * slotSize
	// bytesPerSlot is below the smallest usual record, a pooled vector of 384
	// values, so the table does not fill before the file does.
	bytesPerSlot = 1024

	currentName  = "current"
	previousName = "previous"
)

// Cache is safe for concurrent use, and by several processes.
type Cache struct {
	dir     string
	most    int64 // bytes in one generation
	buckets uint64

	mutex    sync.RWMutex
	current  *os.File
	appender *os.File // current again: the system places each append, whoever else writes
	previous *os.File // or nil
	opened   int64    // the size of current when it was opened
	err      error
}

// Open returns the cache in dir, which will hold at most limit bytes and which
// only its owner can read. A cache that cannot be written is still of use: see Err.
func Open(dir string, limit int64) *Cache {
	c := &Cache{dir: dir, most: limit / 2, buckets: uint64(max(1, limit/2/bytesPerSlot/bucketSlots))}
	c.err = c.open()
	if c.current == nil {
		c.current, _ = os.Open(filepath.Join(dir, currentName)) // a read-only cache still has its records
	}
	return c
}

func (c *Cache) tableSize() int64 { return int64(c.buckets) * bucketSize }

func (c *Cache) open() (err error) {
	c.previous, _ = os.Open(filepath.Join(c.dir, previousName))
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(c.dir, currentName)
	c.current, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	c.appender, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	first, err := c.current.Stat()
	if err != nil {
		return err
	}
	second, err := c.appender.Stat()
	switch {
	case err != nil:
		return err
	case !os.SameFile(first, second): // Another process has begun a generation in between.
		c.Close()
		return c.open()
	}
	c.opened = max(second.Size(), c.tableSize())
	if second.Size() < c.opened {
		return c.current.Truncate(c.opened)
	}
	return nil
}

// Close releases the files.
func (c *Cache) Close() {
	for _, file := range []**os.File{&c.current, &c.appender, &c.previous} {
		_ = (*file).Close() // a record that is lost is a miss
		*file = nil
	}
}

// Err returns the fault, such as a full disk, after which nothing more was stored.
func (c *Cache) Err() error {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.err
}

// Get returns the value under key, if there is one of the given size.
func (c *Cache) Get(key Key, size int) (value []byte, found bool) {
	c.mutex.RLock()
	value, found = c.find(c.current, key, size)
	old := false
	if !found {
		value, old = c.find(c.previous, key, size)
	}
	c.mutex.RUnlock()
	if old {
		c.Put(key, value)
	}
	return value, found || old
}

// place returns where the bucket of a key lies, and the tag that marks its slot.
func (c *Cache) place(key Key) (bucket int64, tag uint64) {
	return int64(binary.LittleEndian.Uint64(key[:])%c.buckets) * bucketSize, binary.LittleEndian.Uint64(key[8:]) >> offsetBits
}

func readBucket(file *os.File, at int64) (slots [bucketSlots]uint64) {
	var data [bucketSize]byte
	_, _ = file.ReadAt(data[:], at) // what cannot be read is empty
	for i := range slots {
		slots[i] = binary.LittleEndian.Uint64(data[i*slotSize:])
	}
	return slots
}

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// find reads a record: the value, the key, and the checksum of both.
func (c *Cache) find(file *os.File, key Key, size int) (value []byte, found bool) {
	if file == nil {
		return nil, false
	}
	bucket, tag := c.place(key)
	for _, slot := range readBucket(file, bucket) {
		if slot == 0 || slot>>offsetBits != tag {
			continue
		}
		record := make([]byte, size+len(key)+checksumSize)
		_, err := file.ReadAt(record, int64(slot&(1<<offsetBits-1)))
		body, sum := record[:size+len(key)], record[size+len(key):]
		if err == nil && bytes.Equal(body[size:], key[:]) && checksum(body) == binary.LittleEndian.Uint32(sum) {
			return record[:size:size], true
		}
	}
	return nil, false
}

// Put stores the parts, joined, as the value under key.
func (c *Cache) Put(key Key, parts ...[]byte) {
	var unset [checksumSize]byte
	record := slices.Concat(append(slices.Clip(parts), key[:], unset[:])...)
	body := record[:len(record)-checksumSize]
	binary.LittleEndian.PutUint32(record[len(body):], checksum(body))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err != nil || c.tableSize()+int64(len(record)) > c.most {
		return
	}
	c.err = c.append(key, record)
	if c.err != nil {
		// The cache may have filled the disk, and the command's output needs the room more.
		_ = c.current.Truncate(c.opened)
	}
}

func (c *Cache) append(key Key, record []byte) error {
	for {
		size, err := c.appender.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		if size+int64(len(record)) <= c.most {
			break
		}
		if err := c.rotate(); err != nil {
			return err
		}
	}
	if _, err := c.appender.Write(record); err != nil {
		return err
	}
	end, err := c.appender.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	bucket, tag := c.place(key)
	slots := readBucket(c.current, bucket)
	free := slices.IndexFunc(slots[:], func(slot uint64) bool { return slot == 0 || slot>>offsetBits == tag })
	if free < 0 {
		free = int(tag % bucketSlots)
	}
	slot := tag<<offsetBits | uint64(end-int64(len(record)))
	_, err = c.current.WriteAt(binary.LittleEndian.AppendUint64(nil, slot), bucket+int64(free)*slotSize)
	return err
}

// rotate begins a new generation, unless another process has just done so.
func (c *Cache) rotate() error {
	path := filepath.Join(c.dir, currentName)
	ours, err := c.appender.Stat()
	c.Close()
	if named, _ := os.Stat(path); err == nil && os.SameFile(ours, named) {
		err = os.Rename(path, filepath.Join(c.dir, previousName))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return cmp.Or(err, c.open())
}

// Size returns the bytes in the cache in dir.
func Size(dir string) (size int64) {
	for _, name := range []string{currentName, previousName} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			size += info.Size()
		}
	}
	return size
}

// Clear empties the cache in dir.
func Clear(dir string) error {
	for _, name := range []string{currentName, previousName} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
