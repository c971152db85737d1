package files

import (
	"io"
	"os"
	"runtime"
	"sync"
)

// spool keeps what has come through a pipe in a temporary file, so that it can
// be read again. It reads no further than its readers have asked.
type spool struct {
	path string

	mutex sync.Mutex
	pipe  io.Reader
	copy  *os.File
	size  int64
	err   error
}

func (s *spool) start() (err error) {
	s.pipe, err = Input{Path: s.path}.openRaw()
	if err != nil {
		return err
	}
	s.copy, err = os.CreateTemp("", "postil-pipe-")
	if err != nil {
		return err
	}
	if os.Remove(s.copy.Name()) != nil { // Windows does not remove an open file
		runtime.AddCleanup(s, func(file *os.File) {
			_ = file.Close()
			_ = os.Remove(file.Name())
		}, s.copy)
	}
	return nil
}

func (s *spool) readAt(p []byte, offset int64) (n int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if offset < s.size {
		return s.copy.ReadAt(p[:min(int64(len(p)), s.size-offset)], offset)
	}
	if s.err == nil && s.copy == nil {
		s.err = s.start()
	}
	if s.err == nil {
		n, s.err = io.TeeReader(s.pipe, s.copy).Read(p)
		s.size += int64(n)
	}
	return n, s.err
}

// replay reads a spool from its start.
type replay struct {
	spool  *spool
	offset int64
}

func (r *replay) Read(p []byte) (int, error) {
	n, err := r.spool.readAt(p, r.offset)
	r.offset += int64(n)
	return n, err
}
