package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

const (
	// untyped is the type of a mention whose label is a concept id.
	untyped = "Concept"
	// ownResource starts a normalisation whose label names no resource.
	ownResource = "Postil:"
)

func writeBrat(ctx context.Context, out *output, documents Stream) error {
	return files.WriteFolder(ctx, out.path, func(dir string) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		conf, sealed := newBratConf(), readSeal(out.path)
		put := func(name, content string, madeFrom fingerprint) error {
			if err := create(root, name, content); err != nil {
				return err
			}
			return sealed.admit(name, content, madeFrom)
		}
		theirs := sealed.editedConfs()
		conf.inherit(theirs)
		for document, err := range documents {
			if err != nil {
				return err
			}
			kept := own[*bratDocument, bratSpan](out, document, holdsMarks|holdsGaps|holdsNames)
			if kept == nil {
				kept = &bratDocument{name: document.fileName()}
			}
			if kept.name == "" {
				return errors.New("a document has no id to name its files by")
			}
			conf.inherit(kept.confs)
			err = put(kept.name+".txt", protectBOM(document.Text), "")
			if errors.Is(err, fs.ErrExist) {
				return document.Errorf("another document has the same file name")
			}
			if err == nil {
				err = put(kept.name+".ann", newStandoff(out, conf, kept, document.Text).render(document.Spans), kept.fingerprint)
			}
			if err != nil {
				return files.At(path.Join(out.path, kept.name), 0, err)
			}
		}
		for name, content := range conf.files() {
			var err error
			if theirs[name] != "" { // it has only been added to, and stays theirs
				err = create(root, name, content)
			} else {
				err = put(name, content, "")
			}
			if err != nil {
				return files.At(path.Join(out.path, name), 0, err)
			}
		}
		return files.At(out.path, 0, create(root, sealName, sealed.String()))
	})
}

func create(root *os.Root, name, content string) error {
	if folder := path.Dir(name); folder != "." {
		if err := root.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return cmp.Or(err, file.Close())
}

// standoff makes one .ann file from a document's old lines and its present spans.
type standoff struct {
	out        *output
	conf       *bratConf
	text       *ruler
	normalised bool
	old, added []*bratLine
	last       map[byte]int // the highest number of each kind of id

	entities map[string]*bratLine // as they will be written, by id
	at       map[extent]*bratLine
	norms    map[*bratLine]bool // old ones that still give a label
}

func newStandoff(out *output, conf *bratConf, kept *bratDocument, text string) *standoff {
	s := &standoff{
		out: out, conf: conf, text: newRuler(text), normalised: out.options.LabelFrom == "id", old: kept.lines,
		last: map[byte]int{}, entities: map[string]*bratLine{}, at: map[extent]*bratLine{}, norms: map[*bratLine]bool{},
	}
	for _, line := range s.old {
		ids := []string{line.id}
		for _, i := range line.refs {
			ids = append(ids, ref(line.words[i]))
		}
		for _, id := range ids {
			number, _ := strconv.Atoi(id[1:])
			s.last[id[0]] = max(s.last[id[0]], number)
		}
	}
	return s
}

func (s *standoff) newID(kind byte) string {
	s.last[kind]++
	return string(kind) + strconv.Itoa(s.last[kind])
}

func (s *standoff) render(spans []Span) string {
	mine, gave := map[*bratLine]bool{}, map[identity]*bratLine{}
	for _, line := range slices.Backward(s.old) {
		mine[line] = true
		for _, label := range line.labels {
			gave[identity{line.place.extent(), label}] = line
		}
	}
	type suggestion struct{ id, note string }
	var suggestions []suggestion
	for _, span := range spans {
		pieces := splitLines(span.pieces(), s.text)
		if s.out.loseIf(len(pieces) == 0, "spans of line breaks alone"); len(pieces) == 0 {
			continue
		}
		from, _ := inherited[bratSpan](span)
		if !mine[from.entity] {
			from = bratSpan{entity: gave[span.identity()]} // as for a reviewed span from another file
		}
		trimmed := spanOver(pieces)
		s.out.loseIf(trimmed.Start != span.Start || trimmed.End != span.End, "line breaks at the edges of spans")
		id := s.place(span, pieces, from)
		if span.Start, span.End = trimmed.Start, trimmed.End; span.Suggested {
			suggestions = append(suggestions, suggestion{id, mark(span)})
		}
	}
	var file strings.Builder
	links := map[string]int{}
	for _, line := range append(s.survivors(), s.added...) {
		file.WriteString(line.raw + "\n")
		s.conf.declare(line)
		for _, i := range line.refs {
			links[ref(line.words[i])]++
		}
	}
	for _, suggestion := range suggestions {
		if links[suggestion.id] > 0 {
			suggestion.note += linksSuffix + strconv.Itoa(links[suggestion.id])
		}
		fmt.Fprintf(&file, "%s\tAnnotatorNotes %s\t%s\n", s.newID('#'), suggestion.id, suggestion.note)
	}
	return file.String()
}

// place gives a span its entity, and its normalisation if labels are ids. It returns the entity's id.
func (s *standoff) place(span Span, pieces []Fragment, from bratSpan) string {
	kind := escapeType(span.Label)
	switch {
	case from.entity != nil && (s.normalised || slices.Contains(from.entity.labels, span.Label) && (from.norm == nil || from.entity.kind == untyped)):
		kind = from.entity.kind
	case s.normalised:
		kind = untyped
	default:
		s.conf.labels.add(span)
	}
	var entity *bratLine
	if from.entity != nil {
		entity = s.entities[from.entity.id]
	}
	if entity == nil || entity.kind != kind || entity.place.extent() != span.extent() {
		fresh := from.entity == nil || entity != nil
		if entity = (&bratLine{kind: kind, place: span}); fresh {
			entity.id, s.added = s.newID('T'), append(s.added, entity)
		} else {
			entity.id = from.entity.id
		}
		offsets := make([]string, len(pieces))
		for i, piece := range pieces {
			offsets[i] = strconv.Itoa(piece.Start) + " " + strconv.Itoa(piece.End)
		}
		entity.raw = entity.id + "\t" + kind + " " + strings.Join(offsets, ";") + "\t" + s.text.quote(pieces)
		s.entities[entity.id], s.at[span.extent()] = entity, cmp.Or(s.at[span.extent()], entity)
	}
	if from.norm != nil && span.past.label == span.Label {
		s.norms[from.norm] = true
	} else if s.normalised && span.Label != "" {
		words := []string{"Reference", entity.id, reference(span.Label)}
		id := s.newID('N')
		s.added = append(s.added, &bratLine{id: id, words: words, refs: []int{1}, raw: id + "\t" + strings.Join(words, " ") + "\t" + oneLine(span.Name)})
	}
	return entity.id
}

// survivors returns the old lines that are still true. A line about an entity that
// is gone passes to another at its place; what described the old label is dropped.
func (s *standoff) survivors() []*bratLine {
	olds, gone := map[string]*bratLine{}, map[string]bool{}
	for _, line := range s.old {
		olds[line.id] = line
	}
	var kept []*bratLine
	users := map[string][]*bratLine{}
	dropped := map[*bratLine]bool{}
	var drop func(*bratLine)
	drop = func(line *bratLine) {
		if !dropped[line] {
			dropped[line], gone[line.id] = true, true
			for _, user := range users[line.id] {
				drop(user)
			}
		}
	}
	for _, line := range s.old {
		if line.place.End > 0 {
			if entity := s.entities[line.id]; entity != nil {
				kept = append(kept, entity)
			}
			continue
		}
		heir, holds := s.redirect(line, olds)
		kept = append(kept, heir)
		for _, i := range heir.refs {
			id := ref(heir.words[i])
			users[id], holds = append(users[id], heir), holds && !gone[id]
		}
		if !holds {
			drop(heir)
		}
	}
	return slices.DeleteFunc(kept, func(line *bratLine) bool {
		s.out.loseIf(dropped[line] && line.isLink(), lostRelations)
		ofSuggestion := len(line.refs) > 0 && olds[ref(line.words[line.refs[0]])].isSuggested()
		s.out.loseIf(dropped[line] && !line.isLink() && (line.id[0] != 'N' || !ofSuggestion), "what was said of a label that has been replaced")
		return dropped[line]
	})
}

// redirect returns the line with its references to the present entities, and whether it still holds.
func (s *standoff) redirect(line *bratLine, olds map[string]*bratLine) (*bratLine, bool) {
	heir := *line
	for _, i := range line.refs {
		id := ref(line.words[i])
		old := olds[id]
		if old == nil {
			return line, false
		}
		if old.place.End == 0 {
			continue
		}
		entity := cmp.Or(s.entities[id], s.at[old.place.extent()])
		describes := !line.isLink() || line.id[0] == 'E' && i == 0 // an event has its trigger's type
		if entity == nil || describes && entity.kind != old.kind || line.id[0] == 'N' && s.normalised && !s.norms[line] {
			return line, false
		}
		if entity.id != id {
			heir.words = slices.Clone(heir.words)
			heir.words[i] = strings.TrimSuffix(heir.words[i], id) + entity.id
			heir.raw = heir.id + "\t" + strings.Join(heir.words, " ") + "\t" + heir.tail
		}
	}
	return &heir, true
}

// splitLines cuts pieces at line breaks, which a line of standoff cannot quote.
func splitLines(pieces []Fragment, text *ruler) (split []Fragment) {
	for _, piece := range pieces {
		start, at := piece.Start, piece.Start
		for _, r := range text.cut(piece.Start, piece.End) + "\n" {
			if r == '\n' || r == '\r' {
				if at > start {
					split = append(split, Fragment{start, at})
				}
				start = at + 1
			}
			at++
		}
	}
	return split
}
