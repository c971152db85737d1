package corpus

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// sniffLines is how many lines tell the format of a file whose name does not.
const sniffLines = 20

func isJSON(format string) bool {
	return slices.Contains([]string{"jsonl", "prodigy", "doccano", "labelstudio"}, format)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func guessInput(in files.Input) (string, error) {
	if isFolder(in.Path) {
		return guessFolder(in)
	}
	name, ext := byExtension(in.Path), files.Ext(in.Path)
	if name != "" && name != "text" && name != "tsv" {
		return name, nil
	}
	if _, err := os.Stat(stem(in.Path) + ".ann"); err == nil && name == "text" {
		return "brat", nil
	}
	if files.Foreign(in.Path) {
		return "", unknownInput(in.Path)
	}
	found, err := sniff(in)
	switch name = cmp.Or(found, name); {
	case err != nil || name != "":
		return name, err
	case ext == "":
		return "text", nil
	}
	return "", unknownInput(in.Path)
}

func unknownInput(path string) error {
	known, _ := Formats()
	return files.Errorf(path, 0, "unknown kind of file: save it in one of these formats, or name its own with --input-format %s=FORMAT: %s", path, strings.Join(known, ", "))
}

// sniff returns the format that a file's first lines show, if any.
func sniff(in files.Input) (string, error) {
	filled, tagged := 0, 0
	for line, err := range in.Lines() {
		text := strings.TrimSpace(line.Text)
		switch {
		case err != nil:
			return "", err
		case text == "" || isCoNLLComment(text):
			continue
		case filled > 0:
		case strings.HasPrefix(strings.TrimLeft(text, "[ "), `{"`) || text == "{" && files.Ext(in.Path) == ".oie" ||
			files.Ext(in.Path) == "" && (text[0] == '{' || text == "["):
			return "jsonl", nil
		case isDocStart(text):
			return "conll", nil
		case isPubTatorTitle(text):
			return "pubtator", nil
		}
		if strings.Contains(text, "\t") && tripleTable("").IsHeader(strings.Split(text, "\t")) {
			return "openie", nil
		}
		if cells := conllCells(text); len(cells) > 1 && !strings.Contains(cells[0], " ") && isTag(cells[len(cells)-1]) {
			tagged++
		}
		if filled++; filled == sniffLines {
			break
		}
	}
	switch {
	case tagged > 1 && 2*tagged > filled: // the reader names a line that is damaged
		return "conll", nil
	case filled == 0 && files.Ext(in.Path) == "":
		return "jsonl", nil
	case tripleFormat(in) != "":
		return "openie", nil
	}
	return "", nil
}

// guessFolder goes by the standoff files, or else by the first of the commonest kind of file.
func guessFolder(in files.Input) (string, error) {
	names, err := list(in.Path)
	if err != nil {
		return "", err
	}
	count, first, best := map[string]int{}, map[string]string{}, ""
	for _, name := range names {
		kind := byExtension(name)
		if kind == "brat" || filepath.Base(name) == "annotation.conf" {
			return "brat", nil
		}
		if kind != "" {
			count[kind]++
			first[kind] = cmp.Or(first[kind], name)
			if count[kind] > count[best] {
				best = kind
			}
		}
	}
	if best == "" {
		return "", files.Errorf(in.Path, 0, "the folder holds no documents, such as .txt or .ann files")
	}
	return guessInput(files.Input{Path: filepath.Join(in.Path, first[best]), Encoding: in.Encoding})
}

// list returns the files below a folder that are not hidden, in order, with slashes.
func list(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return files.At(filepath.Join(folder, name), 0, err)
		case name != "." && (strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || entry.Name() == "__MACOSX"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// stem returns a path without its extensions of format and compression.
func stem(path string) string {
	path = files.Uncompressed(path)
	return strings.TrimSuffix(path, filepath.Ext(path))
}

func guessOutput(path string) (string, error) {
	info, err := os.Stat(path)
	switch name := byExtension(path); {
	case path == "" || path == files.Standard:
		return "jsonl", nil
	case os.IsPathSeparator(path[len(path)-1]):
		return "brat", nil
	case name != "":
		return name, nil
	case err == nil && info.IsDir(), err != nil && filepath.Ext(path) == "":
		return "brat", nil
	case files.Foreign(path):
		var endings []string
		for _, f := range formats() {
			if f.write != nil && f.name != "brat" && len(f.extensions) > 0 {
				endings = append(endings, f.extensions[0])
			}
		}
		return "", files.Errorf(path, 0, "%s files are not written: end the name in one of %s, or in / for brat, or give --output-format", files.Ext(path), strings.Join(endings, ", "))
	}
	return "jsonl", nil
}

// NamesOtherThanJSON reports whether path's extension promises a format that JSON Lines would belie.
func NamesOtherThanJSON(path string) bool {
	name := byExtension(path)
	return files.Foreign(path) || name != "" && name != "text" && !isJSON(name)
}
