package format

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/format/brat"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/conll"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// detectInput finds an input's format by its extension, by its path, and then by its first lines.
func detectInput(in files.Input) (codec.Format, error) {
	if codec.IsFolder(in.Path) {
		return detectFolder(in)
	}
	named := byExtension(in.Path)
	if named.Name != "" && !named.Ambiguous {
		return named, nil
	}
	if f := find(func(f codec.Format) bool { return f.Claims != nil && f.Claims(in.Path) }); f.Name != "" {
		return f, nil
	}
	if !files.Foreign(in.Path) {
		switch f, err := detectContent(in); {
		case err != nil || f.Name != "":
			return f, err
		case named.Name != "":
			return named, nil
		case files.Ext(in.Path) == "":
			return plaintext.Format(), nil
		}
	}
	known, _ := Names()
	return codec.Format{}, files.Errorf(in.Path, 0,
		"unknown kind of file: save it in one of these formats, or name its own with --input-format %s=FORMAT: %s", in.Path, strings.Join(known, ", "))
}

// detectContent returns the format that best matches a file's first lines, if any does.
func detectContent(in files.Input) (best codec.Format, err error) {
	sample, err := readSample(in)
	match := codec.NoMatch
	for _, f := range registry() {
		if f.Detect == nil {
			continue
		}
		switch m := f.Detect(sample); {
		case m == codec.Certain: // its reader meets any error again
			return f, nil
		case m > match:
			best, match = f, m
		}
	}
	if err != nil {
		return codec.Format{}, err
	}
	return best, nil
}

// readSample returns the lines before an error, too.
func readSample(in files.Input) (codec.Sample, error) {
	sample := codec.Sample{Input: in}
	for line, err := range in.Lines() {
		if err != nil {
			return sample, err
		}
		if text := strings.TrimSpace(line.Text); text != "" && !conll.IsComment(text) {
			sample.Lines = append(sample.Lines, text)
		}
		if len(sample.Lines) == codec.SampleLines {
			break
		}
	}
	return sample, nil
}

// detectFolder returns the format that claims a folder, or else that of the first file
// of the commonest kind.
func detectFolder(in files.Input) (codec.Format, error) {
	names, err := codec.ListFiles(in.Path)
	if err != nil {
		return codec.Format{}, err
	}
	if f := find(func(f codec.Format) bool { return f.ClaimsFolder != nil && f.ClaimsFolder(names) }); f.Name != "" {
		return f, nil
	}
	const laidOut = "Word, PDF, HTML and Markdown"
	count, first, best := map[string]int{}, map[string]string{}, ""
	for _, name := range names {
		f := byExtension(name)
		kind := f.Name
		if f.ReadDocument != nil && !f.Ambiguous {
			kind = laidOut
		}
		if kind != "" {
			count[kind]++
			first[kind] = cmp.Or(first[kind], name)
			if kind != laidOut && count[kind] > count[best] {
				best = kind
			}
		}
	}
	// A README or a paper beside a corpus is not the corpus.
	if count[laidOut] > count[best] {
		best = laidOut
	}
	if best == "" {
		return codec.Format{}, files.Errorf(in.Path, 0, "the folder holds no documents, such as .txt, .docx, .pdf or .ann files")
	}
	return detectInput(files.Input{Path: filepath.Join(in.Path, first[best]), Encoding: in.Encoding})
}

// detectOutput goes by the extension. A folder is brat, and all else is JSON Lines.
func detectOutput(path string) (codec.Format, error) {
	info, err := os.Stat(path)
	switch f := byExtension(path); {
	case path == "" || path == files.Standard:
	case os.IsPathSeparator(path[len(path)-1]):
		return brat.Format(), nil
	case f.Name != "" && (f.Write != nil || f.ReadDocument == nil):
		return f, nil
	case err == nil && info.IsDir(), err != nil && filepath.Ext(path) == "":
		return brat.Format(), nil
	case files.Foreign(path), f.Name != "":
		var endings []string
		for _, f := range registry() {
			if f.Write != nil && f.FolderExtensions == nil && len(f.Extensions) > 0 {
				endings = append(endings, f.Extensions[0])
			}
		}
		return f, files.Errorf(path, 0, "%s files are not written: end the name in one of %s, or in / for brat, or give --output-format",
			files.Ext(path), strings.Join(endings, ", "))
	}
	return jsonl.Format(), nil
}

// NamesOtherThanJSON reports whether path's extension stands for a format that is neither JSON nor plain text.
func NamesOtherThanJSON(path string) bool {
	f := byExtension(path)
	return files.Foreign(path) || f.Name != "" && files.Ext(path) != ".txt" && !f.IsJSON()
}
