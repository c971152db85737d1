package format

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// documentFormat returns the format in which a file of a folder is read, if the folder
// is read as f. Text, Word, PDF, HTML and Markdown files go together. The folder's own
// README.md is about the documents, and is not one.
func documentFormat(f codec.Format, folder files.Input, name string) (codec.Format, bool) {
	if len(f.Extensions) == 0 {
		own, _ := detectInput(files.Input{Path: filepath.Join(folder.Path, name), Encoding: folder.Encoding}) // the reader meets any error again
		return f, own.Name == f.Name
	}
	own := byExtension(name)
	return own, own.ReadDocument != nil && name != "README.md"
}

// readDocuments reads a file as one document, or each document below a folder.
func readDocuments(f codec.Format, in files.Input, options Options, emit codec.Emit) error {
	if !codec.IsFolder(in.Path) {
		document := plaintext.NewDocument(in.Path, codec.Stem(filepath.Base(in.Path)))
		if err := f.ReadDocument(in, options, &document); err != nil {
			return files.At(in.Path, 0, err)
		}
		return emit(document)
	}
	names, err := codec.ListFiles(in.Path)
	if err != nil {
		return err
	}
	formats, stems := map[string]codec.Format{}, map[string]int{}
	names = slices.DeleteFunc(names, func(name string) bool {
		own, wanted := documentFormat(f, in, name)
		if wanted {
			formats[name] = own
			stems[codec.Stem(name)]++
		}
		return !wanted
	})
	if len(names) == 0 {
		return files.Errorf(in.Path, 0, "the folder holds no %s file", f.Name)
	}
	for _, name := range names {
		file := files.Input{Path: filepath.Join(in.Path, name), Encoding: in.Encoding}
		document := plaintext.NewDocument(file.Path, codec.Stem(name))
		if stems[codec.Stem(name)] > 1 && files.Ext(name) != ".txt" { // such as report.docx beside report.pdf
			document = plaintext.NewDocument(file.Path, name)
		}
		err := formats[name].ReadDocument(file, options, &document)
		if errors.Is(err, codec.ErrNoText) {
			document.Warn(0, name+" "+err.Error()) // each such file is named
		} else if err != nil {
			return files.At(file.Path, 0, err)
		}
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}
