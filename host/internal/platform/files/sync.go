package files

import (
	"os"
	"sync"
	"sync/atomic"
)

// syncEvery is the number of bytes that are worth a sync of their own.
const syncEvery = 4 << 20

// syncer writes a file, and has the disk store what is written while more is being made.
// One sync at the end would wait for all of it, which takes a tenth of a second for 60 MB.
type syncer struct {
	file     *os.File
	unsynced int // bytes since the last sync began
	busy     atomic.Bool
	syncing  sync.WaitGroup
	err      error // of the first sync that failed, since a later one would not tell of it
}

func (s *syncer) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.unsynced += n
	if s.unsynced >= syncEvery && s.busy.CompareAndSwap(false, true) {
		s.unsynced = 0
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

// finish returns when the disk has the whole file.
func (s *syncer) finish() error {
	s.syncing.Wait()
	s.sync()
	return s.err
}
