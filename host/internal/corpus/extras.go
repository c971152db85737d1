package corpus

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/records"
)

// Extras is what a document's file held besides its id, text and spans, in a form that
// encoding/json can store. Model files have it, so its keys must not change.
type Extras struct {
	Meta  raw          `json:"meta,omitempty"`
	Named []string     `json:"named,omitempty"`
	Spans []spanExtras `json:"spans,omitempty"`

	// At most one of these is set.
	File     *string         `json:"file,omitempty"`
	Brat     *bratExtras     `json:"brat,omitempty"`
	CoNLL    *conllExtras    `json:"conll,omitempty"`
	Doccano  *doccanoExtras  `json:"doccano,omitempty"`
	Project  *uint32         `json:"project,omitempty"`
	PubTator *pubtatorExtras `json:"pubtator,omitempty"`
	Sheet    *sheetExtras    `json:"sheet,omitempty"`
	Task     *taskExtras     `json:"task,omitempty"`
}

type spanExtras struct {
	// Label is the one in the file, and Changed is set if more than that differs from it.
	Label   string `json:"label,omitempty"`
	Changed bool   `json:"changed,omitempty"`

	// At most one of these is set.
	Members *raw          `json:"members,omitempty"`
	Brat    *[2]int       `json:"brat,omitempty"` // the lines of the entity and its normalisation, or -1
	Entity  *string       `json:"entity,omitempty"`
	Mention *[]string     `json:"mention,omitempty"`
	Sheet   *sheetExtras  `json:"sheet,omitempty"`
	Region  *regionExtras `json:"region,omitempty"`
	// Ditto is set if the span is another id of the mention before it.
	Ditto bool `json:"ditto,omitempty"`
}

type (
	bratExtras struct {
		Name   string     `json:"name"`
		Lines  []string   `json:"lines"`
		Labels [][]string `json:"labels"` // by line
		// Confs is nil where they are those of the document before.
		Confs map[string]string `json:"confs"`
	}
	conllExtras struct {
		Lines  []string `json:"lines"`
		Tokens [][4]int `json:"tokens"` // start, end, line and column
		Spans  []spot   `json:"spans"`
	}
	doccanoExtras struct {
		Relations []raw           `json:"relations"`
		Places    map[string]spot `json:"places"`
	}
	pubtatorExtras struct {
		Title     uint32   `json:"title"`
		Relations []string `json:"relations"`
	}
	sheetExtras struct {
		Header []string `json:"header"`
		Cells  []string `json:"cells"`
	}
	taskExtras struct {
		Config      [3]string       `json:"config"` // from name, to name and data key
		ID          raw             `json:"id"`
		Data        raw             `json:"data"`
		Rest        raw             `json:"rest"`
		Annotations []raw           `json:"annotations"`
		Predictions []raw           `json:"predictions"`
		Relations   []raw           `json:"relations"`
		Annotated   []spot          `json:"annotated"`
		Places      map[string]spot `json:"places"`
	}
	regionExtras struct {
		ID   string `json:"id"`
		Home home   `json:"home"`
	}
)

// raw is JSON kept in a string, so that it comes back spelled as it was. It may be empty.
type raw string

func (r *raw) UnmarshalText(text []byte) error {
	if *r = raw(text); len(text) > 0 && !r.value().IsValid(records.Lenient()) {
		return errExtras
	}
	return nil
}

func (r raw) value() jsontext.Value {
	if r == "" {
		return nil
	}
	return jsontext.Value(r)
}

func rawOf(value jsontext.Value) raw { return raw(value) }

// spot is an identity, or without a label an extent.
type spot struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Gaps  string `json:"gaps,omitempty"`
	Label string `json:"label,omitempty"`
}

func (s spot) extent() extent     { return extent{s.Start, s.End, s.Gaps} }
func (s spot) identity() identity { return identity{s.extent(), s.Label} }
func (e extent) spot() spot       { return spot{e.start, e.end, e.gaps, ""} }
func (i identity) spot() spot     { return spot{i.start, i.end, i.gaps, i.label} }

func each[A, B any](from []A, convert func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, convert(a))
	}
	return to
}

func eachValue[A, B any](from map[string]A, convert func(A) B) map[string]B {
	to := make(map[string]B, len(from))
	for key, a := range from {
		to[key] = convert(a)
	}
	return to
}

var errExtras = errors.New("what is kept of a reviewed document's file does not fit it")

// ExtrasOf returns the extras of each document.
func ExtrasOf(documents []Document) []Extras {
	var confs map[string]string
	return each(documents, func(d Document) Extras {
		e, lines := Extras{Meta: raw(d.meta)}, map[*bratLine]int{}
		switch c := d.carried.(type) {
		case textFile:
			e.File = new(string(c))
		case *bratDocument:
			e.Named, e.Brat = c.named, &bratExtras{Name: c.name}
			for i, line := range c.lines {
				e.Brat.Lines, e.Brat.Labels, lines[line] = append(e.Brat.Lines, line.raw), append(e.Brat.Labels, line.labels), i+1
			}
			if !maps.Equal(confs, c.confs) {
				confs, e.Brat.Confs = c.confs, c.confs
			}
		case *conllDocument:
			tokens := each(c.tokens, func(t conllToken) [4]int { return [4]int{t.Start, t.End, t.line, t.column} })
			e.Named, e.CoNLL = c.named, &conllExtras{c.lines, tokens, each(c.spans, identity.spot)}
		case *doccanoDocument:
			e.Doccano = &doccanoExtras{each(c.relations, rawOf), eachValue(c.places, extent.spot)}
		case projectSource:
			e.Project = new(c.project.index.CRC32)
		case *pubtatorDocument:
			e.PubTator = &pubtatorExtras{uint32(c.title), c.relations}
		case sheetCells:
			e.Sheet = &sheetExtras{c.header, c.cells}
		case *task:
			e.Named, e.Task = c.named, &taskExtras{
				[3]string{c.config.FromName, c.config.ToName, c.config.DataKey}, raw(c.id), raw(c.data), raw(c.rest),
				each(c.annotations, rawOf), each(c.predictions, rawOf), each(c.relations, rawOf),
				each(c.annotated, identity.spot), eachValue(c.places, extent.spot),
			}
		}
		if slices.ContainsFunc(d.Spans, func(s Span) bool { return s.past != nil }) {
			e.Spans = extrasOfSpans(d.Spans, lines)
		}
		return e
	})
}

// extrasOfSpans is given the numbers, from 1, of a brat document's lines.
func extrasOfSpans(spans []Span, lines map[*bratLine]int) []spanExtras {
	var mention *pubtatorMention
	return each(spans, func(s Span) (e spanExtras) {
		if s.past == nil {
			return e
		}
		e.Label, e.Changed = s.past.label, s.past.score != s.Score || s.past.suggested != s.Suggested
		switch c := s.past.carried.(type) {
		case members:
			e.Members = new(raw(c))
		case bratSpan:
			if lines[c.entity] > 0 {
				e.Brat = &[2]int{lines[c.entity] - 1, lines[c.norm] - 1}
			}
		case doccanoEntity:
			e.Entity = new(string(c.ID))
		case *pubtatorMention:
			if e.Ditto = c == mention; !e.Ditto {
				e.Mention, mention = &c.cells, c
			}
		case sheetCells:
			e.Sheet = &sheetExtras{c.header, c.cells}
		case taskSpan:
			e.Region = &regionExtras{c.id, c.home}
		}
		return e
	})
}

// Restore gives documents back what ExtrasOf took from them. Without any extras, it leaves them alone.
func Restore(documents []Document, extras []Extras) error {
	if len(extras) != 0 && len(extras) != len(documents) {
		return errExtras
	}
	var confs map[string]string
	for i, e := range extras {
		if e.Brat != nil && e.Brat.Confs != nil {
			confs = e.Brat.Confs
		}
		d := &documents[i]
		d.meta = members(e.Meta.value())
		var ok bool
		if d.carried, ok = e.carried(d.Text, confs); !ok || !e.restoreSpans(d) {
			return errExtras
		}
	}
	return nil
}

func (e Extras) carried(text string, confs map[string]string) (_ carried, ok bool) {
	switch {
	case e.File != nil:
		return textFile(*e.File), true
	case e.Brat != nil:
		return e.Brat.restore(&bratDocument{named: e.Named, name: e.Brat.Name, confs: confs}, newRuler(text))
	case e.CoNLL != nil:
		c := &conllDocument{named: e.Named, lines: e.CoNLL.Lines, spans: each(e.CoNLL.Spans, spot.identity)}
		c.tokens = each(e.CoNLL.Tokens, func(t [4]int) conllToken { return conllToken{Fragment{t[0], t[1]}, t[2], t[3]} })
		return c, !slices.ContainsFunc(c.tokens, func(t conllToken) bool {
			return !within(t.line, c.lines) || t.column != 0 && !within(t.column, conllCells(c.lines[t.line]))
		})
	case e.Doccano != nil:
		return &doccanoDocument{each(e.Doccano.Relations, raw.value), eachValue(e.Doccano.Places, spot.extent)}, true
	case e.Project != nil:
		return projectMark(*e.Project), true
	case e.PubTator != nil:
		return &pubtatorDocument{int(e.PubTator.Title), e.PubTator.Relations}, true
	case e.Sheet != nil:
		return e.Sheet.restore()
	case e.Task != nil:
		t := e.Task
		return &task{
			named: e.Named, config: LabelConfig{t.Config[0], t.Config[1], t.Config[2]},
			id: t.ID.value(), data: members(t.Data.value()), rest: members(t.Rest.value()),
			annotations: each(t.Annotations, raw.value), predictions: each(t.Predictions, raw.value), relations: each(t.Relations, raw.value),
			annotated: each(t.Annotated, spot.identity), places: eachValue(t.Places, spot.extent),
		}, true
	}
	return nil, true
}

func within[T any](i int, list []T) bool { return 0 <= i && i < len(list) }

func (e *sheetExtras) restore() (_ carried, ok bool) {
	return sheetCells{e.Header, e.Cells}, len(e.Header) == len(e.Cells)
}

func (e *bratExtras) restore(b *bratDocument, text *ruler) (_ carried, ok bool) {
	ids := map[string]bool{}
	for i, raw := range e.Lines {
		line, err := parseBratLine(raw, text)
		if err != nil || !within(i, e.Labels) {
			return nil, false
		}
		line.labels, b.lines, ids[line.id] = e.Labels[i], append(b.lines, line), true
	}
	for _, line := range b.lines {
		line.findRefs(ids)
	}
	return b, true
}

func (e Extras) restoreSpans(d *Document) (ok bool) {
	var (
		lines   []*bratLine
		mention *pubtatorMention
	)
	if b, ok := d.carried.(*bratDocument); ok {
		lines = b.lines
	}
	for i, s := range e.Spans {
		var c carried
		switch ok = within(i, d.Spans); {
		case !ok:
		case s.Members != nil:
			c = members(s.Members.value())
		case s.Brat != nil:
			if ok = within(s.Brat[0], lines); ok && within(s.Brat[1], lines) {
				c = bratSpan{lines[s.Brat[0]], lines[s.Brat[1]]}
			} else if ok {
				c = bratSpan{entity: lines[s.Brat[0]]}
			}
		case s.Entity != nil:
			c = doccanoEntity{ID: word(*s.Entity)}
		case s.Mention != nil:
			mention = &pubtatorMention{*s.Mention}
			c = mention
		case s.Ditto:
			c, ok = mention, mention != nil
		case s.Sheet != nil:
			c, ok = s.Sheet.restore()
		case s.Region != nil:
			c = taskSpan{s.Region.ID, s.Region.Home}
		}
		if !ok {
			return false
		}
		if span := &d.Spans[i]; c != nil {
			span.past = &past{s.Label, span.Score, span.Suggested != s.Changed, c}
		}
	}
	return true
}
