package brat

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

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return files.WriteFolder(ctx, out.Path, func(dir string) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		conf := newConfig()
		for document, err := range documents {
			if err != nil {
				return err
			}
			kept := codec.Begin[*documentExtra, spanExtra](out, withoutPortable(document), codec.HoldsMarkers|codec.HoldsGaps|codec.HoldsNames)
			if kept == nil {
				kept = &documentExtra{name: plaintext.FileName(document)}
			}
			if kept.name == "" {
				return errors.New("a document has no id to name its files by")
			}
			conf.inherit(kept.confs)
			err = create(root, kept.name+".txt", codec.ProtectBOM(document.Text))
			if errors.Is(err, fs.ErrExist) {
				return document.Errorf("another document has the same file name")
			}
			if err == nil {
				err = create(root, kept.name+".ann", newStandoff(out, conf, kept, document).render(document.Spans))
			}
			if document.HasSuggestions() {
				conf.labels[corpus.CheckedLabel] = ""
			}
			if content := companionOf(document, out.Record(document)); err == nil && content != "" {
				err = create(root, kept.name+codec.RecordExtension, content)
			}
			if err != nil {
				return files.At(path.Join(out.Path, kept.name), 0, err)
			}
		}
		for name, content := range conf.files() {
			if err := create(root, name, content); err != nil {
				return files.At(path.Join(out.Path, name), 0, err)
			}
		}
		return nil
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
	out        *codec.Output
	conf       *config
	text       *offsetmap.Map
	normalised bool
	old, added []*annotation
	last       map[byte]int // the highest number of each kind of id

	entities map[string]*annotation // as they will be written, by id
	at       map[corpus.Extent]*annotation
	norms    map[*annotation]bool // old ones that still give a label
	renamed  map[string]bool      // ids of entities whose type has only got another name
}

func newStandoff(out *codec.Output, conf *config, kept *documentExtra, document corpus.Document) *standoff {
	s := &standoff{
		out: out, conf: conf, text: offsetmap.New(document.Text), normalised: out.Options.LabelFrom == "id", old: kept.lines,
		last: map[byte]int{}, entities: map[string]*annotation{}, at: map[corpus.Extent]*annotation{}, norms: map[*annotation]bool{},
		renamed: map[string]bool{},
	}
	for _, line := range s.old {
		conf.noteType(line.kind)
		if document.Checked && line.isCheckedMark() { // it is no span, but shows the person what they have done
			s.entities[line.id] = line
		}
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

func (s *standoff) render(spans []corpus.Span) string {
	mine, gave := map[*annotation]bool{}, map[corpus.SpanKey]*annotation{}
	for _, line := range slices.Backward(s.old) {
		mine[line] = true
		for _, label := range line.labels {
			gave[corpus.SpanKey{Extent: line.span.Extent(), Label: label}] = line
		}
	}
	type suggestion struct{ id, note string }
	var suggestions []suggestion
	for _, span := range spans {
		pieces := splitLines(span.Pieces(), s.text)
		s.out.LoseIf(len(pieces) == 0, "spans of line breaks alone")
		if len(pieces) == 0 {
			continue
		}
		from, _ := corpus.SpanExtra[spanExtra](span)
		if !mine[from.entity] {
			from = spanExtra{entity: gave[span.Key()]} // as for a reviewed span from another file
		}
		trimmed := spanOver(pieces)
		s.out.LoseIf(trimmed.Start != span.Start || trimmed.End != span.End, "line breaks at the edges of spans")
		id := s.addEntity(span, pieces, from)
		span.Start, span.End = trimmed.Start, trimmed.End
		if span.Suggested {
			suggestions = append(suggestions, suggestion{id, marker.Format(span)})
		}
	}
	var file strings.Builder
	links := map[string]int{}
	for _, line := range append(s.validLines(), s.added...) {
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

// addEntity gives a span its entity, and its normalisation if labels are ids. It returns the entity's id.
func (s *standoff) addEntity(span corpus.Span, pieces []corpus.Fragment, from spanExtra) string {
	kind := s.conf.typeOf(span.Label)
	switch {
	case from.entity != nil && (s.normalised || slices.Contains(from.entity.labels, span.Label) && (from.norm == nil || from.entity.kind == codec.Untyped)):
		kind = from.entity.kind
	case s.normalised:
		kind = codec.Untyped
	default:
		s.conf.labels.Add(span)
	}
	var entity *annotation
	if from.entity != nil {
		entity = s.entities[from.entity.id]
	}
	if entity == nil || entity.kind != kind || entity.span.Extent() != span.Extent() {
		fresh := from.entity == nil || entity != nil
		entity = (&annotation{kind: kind, span: span})
		if fresh {
			entity.id, s.added = s.newID('T'), append(s.added, entity)
		} else {
			entity.id = from.entity.id
		}
		offsets := make([]string, len(pieces))
		for i, piece := range pieces {
			offsets[i] = strconv.Itoa(piece.Start) + " " + strconv.Itoa(piece.End)
		}
		entity.raw = entity.id + "\t" + kind + " " + strings.Join(offsets, ";") + "\t" + s.text.Quote(pieces)
		s.entities[entity.id], s.at[span.Extent()] = entity, cmp.Or(s.at[span.Extent()], entity)
	}
	if _, ok := span.Renamed(); ok {
		s.renamed[entity.id] = true
	}
	if from.norm != nil && !span.Relabelled() {
		s.norms[from.norm] = true
	} else if s.normalised && span.Label != "" {
		words := []string{"Reference", entity.id, reference(span.Label)}
		id := s.newID('N')
		s.added = append(s.added, &annotation{id: id, words: words, refs: []int{1}, raw: id + "\t" + strings.Join(words, " ") + "\t" + oneLine(span.Name)})
	}
	return entity.id
}

// validLines returns the old lines that are still true. A line about an entity that
// is gone is redirected to another with the same offsets, unless it described the old label.
func (s *standoff) validLines() []*annotation {
	olds, gone := map[string]*annotation{}, map[string]bool{}
	for _, line := range s.old {
		olds[line.id] = line
	}
	var kept []*annotation
	users := map[string][]*annotation{}
	dropped := map[*annotation]bool{}
	var drop func(*annotation)
	drop = func(line *annotation) {
		if !dropped[line] {
			dropped[line], gone[line.id] = true, true
			for _, user := range users[line.id] {
				drop(user)
			}
		}
	}
	for _, line := range s.old {
		if line.span.End > 0 {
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
	return slices.DeleteFunc(kept, func(line *annotation) bool {
		s.out.LoseIf(dropped[line] && line.isLink(), codec.LostRelations)
		ofSuggestion := len(line.refs) > 0 && olds[ref(line.words[line.refs[0]])].isSuggested()
		s.out.LoseIf(dropped[line] && !line.isLink() && (line.id[0] != 'N' || !ofSuggestion), "what was said of a label that has been replaced")
		return dropped[line]
	})
}

// redirect returns the line with its references to the present entities, and whether it still holds.
func (s *standoff) redirect(line *annotation, olds map[string]*annotation) (*annotation, bool) {
	heir := *line
	for _, i := range line.refs {
		id := ref(line.words[i])
		old := olds[id]
		if old == nil {
			return line, false
		}
		if old.span.End == 0 {
			continue
		}
		entity := cmp.Or(s.entities[id], s.at[old.span.Extent()])
		isTrigger := line.id[0] == 'E' && i == 0 // an event has its trigger's type
		describes := !line.isLink() || isTrigger
		if entity == nil || describes && entity.kind != old.kind && !s.renamed[entity.id] || line.id[0] == 'N' && s.normalised && !s.norms[line] {
			return line, false
		}
		word := strings.TrimSuffix(heir.words[i], id) + entity.id
		if isTrigger && entity.kind != old.kind {
			word = entity.kind + ":" + entity.id
		}
		if word != heir.words[i] {
			heir.words = slices.Clone(heir.words)
			heir.words[i] = word
			heir.raw = heir.id + "\t" + strings.Join(heir.words, " ") + "\t" + heir.tail
		}
	}
	return &heir, true
}

// splitLines cuts pieces at line breaks, which a line of standoff cannot quote.
func splitLines(pieces []corpus.Fragment, text *offsetmap.Map) (split []corpus.Fragment) {
	for _, piece := range pieces {
		start, at := piece.Start, piece.Start
		for _, r := range text.Slice(piece.Start, piece.End) + "\n" {
			if isLineBreak(r) {
				if at > start {
					split = append(split, corpus.Fragment{Start: start, End: at})
				}
				start = at + 1
			}
			at++
		}
	}
	return split
}
