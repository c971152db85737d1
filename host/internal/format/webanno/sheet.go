// Package webanno reads and writes WebAnno TSV 3, which INCEpTION imports and exports.
package webanno

import (
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "webanno", Detect: detect, EachFile: ".tsv", ReadDocument: read, Write: write}
}

const (
	formatLine = "#FORMAT=WebAnno TSV 3"
	textLine   = "#Text="
	// namedEntity is the built-in layer that takes new spans. Its identifier holds their marks.
	namedEntity       = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
	identifierFeature = "identifier"
	// none is the cell of a token without annotations, and blank that of a feature without a value.
	none, blank = "_", "*"
)

func detect(sample codec.Sample) codec.Match {
	if strings.HasPrefix(sample.First(), formatLine) {
		return codec.Certain
	}
	return codec.NoMatch
}

// sheet is a file, and a document's extra data.
type sheet struct {
	corpus.Contents
	name      string
	version   string // the first line
	layers    []layer
	sentences []sentence
	text      string
}

// FileName implements corpus.FileNamer.
func (s *sheet) FileName() string { return s.name }

// layer is a kind of annotation, with a column for each of its features.
type layer struct {
	kind     string // T_SP for spans, T_CH for chains, T_RL for relations
	name     string
	features []string // one that is empty stands for the column of a layer without any
}

type sentence struct {
	comments []string // the lines above its rows, its text among them
	rows     []row
}

// row is a token, or a part of the token above it if its id has a dot, as in 2-5.1.
type row struct {
	id, word        string // the word is escaped
	corpus.Fragment        // in code points
	// cells holds, for each layer and each of its features, the entries of the annotations
	// that are stacked on the token.
	cells [][][]string
}

func (r row) isToken() bool { return !strings.Contains(r.id, ".") }

func (s *sheet) rows(yield func(*row) bool) {
	for i := range s.sentences {
		for j := range s.sentences[i].rows {
			if !yield(&s.sentences[i].rows[j]) {
				return
			}
		}
	}
}

// labels reports whether a layer holds labels, and is no built-in layer of grammar or layout.
func (l layer) labels() bool {
	builtIn := strings.Contains(l.name, "dkpro.core.") && slices.ContainsFunc([]string{".lexmorph.", ".segmentation.", ".syntax.", ".transform.", ".pdf.", ".xml."},
		func(part string) bool { return strings.Contains(l.name, part) })
	return l.kind == "T_SP" && !builtIn
}

func (l layer) shortName() string { return l.name[strings.LastIndexByte(l.name, '.')+1:] }

// cutEntry splits an entry such as LOC[3] into its value and the number that ties it to the
// same annotation on other tokens.
func cutEntry(entry string) (value string, number int) {
	open := strings.LastIndexByte(entry, '[')
	if open >= 0 && strings.HasSuffix(entry, "]") {
		if number, err := strconv.Atoi(entry[open+1 : len(entry)-1]); err == nil {
			return entry[:open], number + 1 // Some tools count from 0.
		}
	}
	return entry, 0
}

// splitCell cuts a cell at the bars that are not escaped.
func splitCell(cell string) (entries []string) {
	if cell == none || cell == "" {
		return nil
	}
	start := 0
	for i := 0; i < len(cell); i++ {
		switch cell[i] {
		case '\\':
			i++
		case '|':
			entries, start = append(entries, cell[start:i]), i+1
		}
	}
	return append(entries, cell[start:])
}

// escape puts a backslash before each of the reserved characters, and spells out tabs and line ends.
func escape(s, reserved string) string {
	var escaped strings.Builder
	for i, r := range s {
		switch at := strings.IndexRune("\t\n\r", r); {
		case at >= 0:
			escaped.WriteString(`\` + "tnr"[at:at+1])
		case r == '\\' || strings.ContainsRune(reserved, r) && (r != '-' || strings.HasPrefix(s[i:], "->")):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// reserved are the characters that are escaped in a value. The hyphen is so only in "->".
const reserved = "[]|_;*-"

func unescape(s string) string {
	var plain strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) {
			if at := strings.IndexByte(`tnrfb\`+reserved, s[i+1]); at >= 0 {
				c = ("\t\n\r\f\b\\" + reserved)[at]
				i++
			}
		}
		plain.WriteByte(c)
	}
	return plain.String()
}
