package format

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
)

// Read returns the documents of a file or folder, or of standard input if path
// is "-". Nothing is opened until the stream is ranged over.
//
// Every document has an id of its own, which is its position from 1 if the file
// gives none. Every span lies within its text, and is listed once.
func Read(path string, options Options) corpus.Stream {
	in := files.Rereadable(path, options.Encoding)
	return func(yield func(corpus.Document, error) bool) {
		f, err := readerFor(in, options)
		if err == nil {
			seen := map[string]corpus.Position{}
			err = readAll(f, in, options, func(document corpus.Document) error {
				if err := admit(&document, seen); err != nil {
					return err
				}
				if !yield(document, nil) {
					return errStop
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errStop) {
			yield(corpus.Document{}, err)
		}
	}
}

// ParseJSON reads one JSON record as a document. It needs no id.
func ParseJSON(data []byte) (corpus.Document, error) {
	document, err := jsonl.Parse(data, registry())
	if err == nil {
		err = readDecisions(&document)
	}
	return document, err
}

// skipped lists the files that a format which reads whole folders passes over. It
// leaves errors for the reading to report.
func skipped(folder string, options Options) []string {
	if !codec.IsFolder(folder) {
		return nil
	}
	f, _ := readerFor(files.Input{Path: folder, Encoding: options.Encoding}, options)
	if f.FolderExtensions == nil && f.ReadDocument == nil {
		return nil
	}
	names, _ := codec.ListFiles(folder)
	return slices.DeleteFunc(names, func(name string) bool {
		if f.ReadDocument == nil {
			return slices.Contains(f.FolderExtensions, files.Ext(name))
		}
		_, wanted := documentFormat(f, files.Input{Path: folder, Encoding: options.Encoding}, name)
		return wanted
	})
}

func readerFor(in files.Input, options Options) (f codec.Format, err error) {
	options.Format, _, err = files.Choose(options.Format, in.Path)
	if err != nil {
		return f, err
	}
	f, err = choose(options, func() (codec.Format, error) { return detectInput(in) })
	if err == nil && !f.Readable() {
		err = fmt.Errorf("the %s format cannot be read", f.Name)
	}
	return f, err
}

// readAll reads a file, or each file of the format in a folder.
func readAll(f codec.Format, in files.Input, options Options, emit codec.Emit) error {
	if f.ReadDocument != nil || f.FolderExtensions != nil || !codec.IsFolder(in.Path) {
		return readOne(f, in, options, emit)
	}
	names, err := codec.ListFiles(in.Path)
	if err != nil {
		return err
	}
	found := false
	for _, name := range names {
		file := files.Input{Path: filepath.Join(in.Path, name), Encoding: in.Encoding}
		if files.Ext(name) == codec.RecordExtension {
			continue
		}
		if kind, _ := detectInput(file); kind.Name == f.Name || kind.IsJSON() && (f.ReadRecord != nil || f.ClaimsJSON != nil) {
			found = true
			if err := readOne(f, file, options, emit); err != nil {
				return err
			}
		}
	}
	if !found {
		return files.Errorf(in.Path, 0, "the folder holds no %s file", f.Name)
	}
	return nil
}

// readOne reads a file, or a folder that is read whole, with its sidecar.
func readOne(f codec.Format, in files.Input, options Options, emit codec.Emit) error {
	emit, err := withSidecar(in.Path, emit)
	if err != nil {
		return err
	}
	return readFile(f, in, options, emit)
}

// readFile gives JSON to the reader that all JSON formats share, and all else to the format's own.
func readFile(f codec.Format, in files.Input, options Options, emit codec.Emit) error {
	if f.ReadDocument != nil {
		return readDocuments(f, in, options, emit)
	}
	isJSON := f.IsJSON()
	if !isJSON && f.ReadRecord != nil {
		content, _ := detectContent(in) // the reader meets any error again
		isJSON = content.IsJSON() || byExtension(in.Path).IsJSON()
	}
	if !isJSON {
		return f.Read(in, options, emit)
	}
	outline := records.Outline(in)
	if whole := find(func(f codec.Format) bool { return f.ClaimsJSON != nil && f.ClaimsJSON(outline) }); whole.Name != "" {
		return whole.Read(in, options, emit)
	}
	return mindingOverlaps(emit, func(emit codec.Emit) error { return jsonl.Read(in, options, registry(), emit) })
}

// errStop ends a reader whose consumer wants no more.
var errStop = errors.New("stopped")

// ReadAndWarn is Read, and logs at once how many files a folder of texts holds that are not read.
func ReadAndWarn(ctx context.Context, path string, options Options) corpus.Stream {
	if skipped := skipped(path, options); len(skipped) > 0 {
		hclog.FromContext(ctx).Warn("files of other kinds are skipped", "folder", path, "files", len(skipped), "first", skipped[0])
	}
	return LogFlaws(ctx, Read(path, options))
}

func admit(document *corpus.Document, seen map[string]corpus.Position) error {
	if document.ID == "" {
		document.ID, document.Origin.Numbered = strconv.Itoa(len(seen)+1), true
	}
	_, taken := seen[document.ID]
	if copied, ok := document.Origin.Extra.(codec.Variant); ok && taken && copied.Variant() != "" {
		document.ID, document.Origin.NumericID = document.ID+"-"+copied.Variant(), false
		document.Warn(0, "a document is repeated with other annotations, and each copy is read")
	}
	if first, ok := seen[document.ID]; ok {
		return document.Errorf("two documents have this id: the first is at %s:%d", first.Path, first.Line)
	}
	seen[strings.Clone(document.ID)] = document.Origin.Position
	return readDecisions(document)
}
