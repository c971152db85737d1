package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// vectorsSuffix follows the project's path in the name of the folder of its vectors.
const vectorsSuffix = "-vectors"

// VectorsDir returns the folder for the encoder's vectors of a snapshot's texts, which can be recovered from them.
// A cache does not know which of its vectors came from a removed document, so each removal begins a new
// folder. Its name is the count of removals, which tells also after a crash which folders are outdated.
func (p *Project) VectorsDir(s *Snapshot) string {
	return filepath.Join(p.path+vectorsSuffix, strconv.Itoa(s.Removals))
}

// DropOldVectors deletes the vectors from before the last removal. The project does so by itself when it opens,
// removes a document and closes. Call it also after closing a cache, since Windows deletes no open file.
func (p *Project) DropOldVectors() (err error) {
	dir, removals := p.path+vectorsSuffix, p.Snapshot().Removals
	entries, _ := os.ReadDir(dir) // There may be no folder.
	for _, entry := range entries {
		if n, other := strconv.Atoi(entry.Name()); other == nil && n < removals {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("the vectors of a removed document cannot be deleted: %w", err)
	}
	return nil
}
