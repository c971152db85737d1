package files

import (
	"os"
	"sync"
	"sync/atomic"
)

// syncEvery is how many bytes may wait for the disk before a syncer sends them on.
const syncEvery = 4 << 20

// syncer writes a file, and has the disk store what is written while more is being
// made. That leaves little to wait for at the end.
type syncer struct {
	file    *os.File
	waiting int // bytes since the last sync began
	busy    atomic.Bool
	syncing sync.WaitGroup
	err     error // of the first sync that failed: a later one would not tell of it
}

func (s *syncer) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if s.waiting += n; s.waiting >= syncEvery && s.busy.CompareAndSwap(false, true) {
		s.waiting = 0
		s.syncing.Go(s.sync)
	}
	return n, err
}

func (s *syncer) sync() {
	if s.err == nil {
		s.err = s.file.Sync()
	}
	s.busy.Store(false)
}

// finish returns when the disk has it all.
func (s *syncer) finish() error {
	s.syncing.Wait()
	s.sync()
	return s.err
}
