package spacy

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

const (
	// defaultGroup is where spaCy's span categorizer looks, and takes spans that overlap.
	defaultGroup = "sc"
	// marksGroup lists the suggestions again, each with its mark as its kb_id. A Doc keeps no
	// other key of a span, and refuses user data that has not been declared.
	marksGroup = "postil_suggestions"
)

// groups parts the spans into entities, under "", and span groups. A span goes back to where
// it came from, and a new one is an entity unless it overlaps one.
func (e *documentExtra) groups(spans []corpus.Span) map[string][]corpus.Span {
	groups, length := map[string][]corpus.Span{}, 0
	for _, span := range spans {
		length = max(length, span.End)
	}
	taken := make([]bool, length)
	for _, span := range iob.ByPriority(spans) {
		group := e.group
		if from, ok := corpus.SpanExtra[spanExtra](span); ok {
			group = from.group
		}
		if group == "" && slices.Contains(taken[span.Start:span.End], true) {
			group = defaultGroup
		}
		for i := span.Start; group == "" && i < span.End; i++ {
			taken[i] = true
		}
		groups[group] = append(groups[group], span)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b corpus.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	}
	return groups
}

type spanAppender func(o rawjson.Builder, span corpus.Span, group string) rawjson.Builder

// appendAnnotations adds the entities under a key, the span groups and the categories.
func (e *documentExtra) appendAnnotations(o rawjson.Builder, d corpus.Document, groups map[string][]corpus.Span, key string, appendSpan spanAppender) rawjson.Builder {
	list := func(group string) jsontext.Value {
		spans := rawjson.Builder{'['}
		for _, span := range groups[group] {
			spans = appendSpan(spans, span, group)
		}
		delete(groups, group)
		return jsontext.Value(spans.EndList())
	}
	o = o.Member(key, list(""))
	if len(groups) > 0 {
		o = o.Key("spans").Begin()
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			o = o.Member(group, list(group))
		}
		o = o.End()
	}
	if cats := e.catsOf(d); len(cats.Kinds()) > 0 {
		o = o.Member("cats", jsontext.Value(cats))
	}
	return o
}

func writeDocs(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		kept := cmp.Or(codec.Begin[*documentExtra, spanExtra](out, document, codec.HoldsMeta|codec.HoldsLabels|codec.HoldsMarkers), &documentExtra{})
		document.Spans = iob.Trim(out, document)
		o := codec.AppendID(rawjson.Builder(append(buffer, '{')), document).Key("text").Text(document.Text)
		groups := kept.groups(document.Spans)
		for _, span := range document.Spans {
			if span.Suggested {
				groups[marksGroup] = append(groups[marksGroup], span)
			}
		}
		o = kept.appendAnnotations(o, document, groups, "ents", appendObject)
		if kept.fits(document.Spans) {
			o = o.Members(kept.analysis)
		} else {
			out.LoseIf(len(kept.Contents) > 0, "the tags and parses of tokens that a span splits")
			o = appendTokens(o, document)
		}
		o = o.Members(document.Origin.Meta.Without("id", "text", "ents", "spans", "cats", "tokens", "sents"))
		o = o.Optional(codec.RecordKey, out.Record(document))
		return append(o.End(), '\n'), nil
	})
}

func appendObject(o rawjson.Builder, span corpus.Span, group string) rawjson.Builder {
	o = o.Begin().Key("start").Int(span.Start).Key("end").Int(span.End).Key("label").Text(span.Label)
	if group == marksGroup {
		return o.Key("kb_id").Text(marker.Format(span)).End()
	}
	from, _ := corpus.CurrentExtra[spanExtra](span)
	if group != "" && from.rest.Get("kb_id") == nil { // Doc.from_json needs one
		o = o.Key("kb_id").Text("")
	}
	return o.Members(from.rest).End()
}

// fits reports whether the record had tokens, and each span starts and ends with one.
func (e *documentExtra) fits(spans []corpus.Span) bool {
	parsed, err := records.Decode[struct {
		Tokens []corpus.Fragment `json:"tokens"`
	}](e.analysis)
	starts, ends := map[int]bool{}, map[int]bool{}
	for _, token := range parsed.Tokens {
		starts[token.Start], ends[token.End] = true, true
	}
	return err == nil && len(starts) > 0 && !slices.ContainsFunc(spans, func(s corpus.Span) bool { return !starts[s.Start] || !ends[s.End] })
}

// appendTokens adds tokens that cover the text as spaCy's do: a token owns one space after
// it, and all other white space is in tokens of its own. No span starts or ends on space.
func appendTokens(o rawjson.Builder, document corpus.Document) rawjson.Builder {
	text := []rune(document.Text)
	o = o.Key("tokens").List()
	at, count := 0, 0
	add := func(end int) {
		if at < end {
			o = o.Begin().Key("id").Int(count).Key("start").Int(at).Key("end").Int(end).End()
			at, count = end, count+1
		}
	}
	for _, token := range iob.Tokenise(document) {
		add(token.Start)
		add(token.End)
		if at < len(text) && text[at] == ' ' {
			at++
		}
	}
	add(len(text))
	return o.EndList()
}

// writePairs writes what Example.from_dict takes. That refuses unknown keys, so ids and
// metadata are left out.
func writePairs(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return files.Write(ctx, out.Path, func(w io.Writer) error {
		count := 0
		err := codec.AppendEach(w, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
			count++
			out.LoseIf(document.ID != strconv.Itoa(count), "ids of documents")
			kept := cmp.Or(codec.Begin[*documentExtra, codec.NoExtra](out, document, codec.HoldsLabels), &documentExtra{})
			document.Spans = iob.Trim(out, document)
			lead := ",\n"
			if count == 1 {
				lead = "[\n"
			}
			pair := rawjson.Builder{'['}.Text(document.Text).Begin()
			pair = kept.appendAnnotations(pair, document, kept.groups(document.Spans), "entities", func(o rawjson.Builder, span corpus.Span, _ string) rawjson.Builder {
				return o.List().Int(span.Start).Int(span.End).Text(span.Label).EndList()
			})
			return append(append(buffer, lead...), pair.End().EndList()...), nil
		})
		end := "\n]\n"
		if count == 0 {
			end = "[]\n"
		}
		if err == nil {
			_, err = io.WriteString(w, end)
		}
		return err
	})
}
