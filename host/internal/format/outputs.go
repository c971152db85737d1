package format

import (
	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// Outputs describes for files.Claim what Write would write at path: a corpus that holds the
// given decisions. The documents give the names of a folder's files, and are read only if the
// folder exists. The error is the one that Write would give for its path and options, so
// that a long job can fail before it starts.
func Outputs(path string, options Options, documents corpus.Stream, holds ...files.Decisions) ([]files.Output, error) {
	f, err := writerFor(path, options)
	if err != nil {
		return nil, err
	}
	output := files.Output{Path: path, Holds: holds, Common: f.CommonFiles, Beside: []string{RecordPath(path)}}
	extensions := f.FolderExtensions
	if f.EachFile != "" && !plaintext.IsOneFile(path, f.EachFile) {
		extensions = []string{f.EachFile}
	}
	if extensions != nil {
		output.Files = func(yield func(string, error) bool) {
			for document, err := range documents {
				for _, extension := range extensions {
					if !yield(plaintext.FileName(document)+extension, err) {
						return
					}
				}
			}
		}
	}
	return []files.Output{output}, nil
}
