package qdpx

import "github.com/postil/postil/host/internal/platform/files"

// ReadIndex returns the XML of the project at path, and the locations of its texts.
func ReadIndex(path string) (index []byte, locations []string, err error) {
	p, err := openProject(files.Input{Path: path})
	if err != nil {
		return nil, nil, err
	}
	for _, source := range textSources(p.root) {
		locations = append(locations, source.Attr("plainTextPath"))
	}
	index, err = files.ReadEntry(p.index, path)
	return index, locations, err
}
