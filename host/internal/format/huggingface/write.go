package huggingface

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// write gives each record the same keys, since the datasets library loads them as a table.
func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		kept := codec.Begin[*documentExtra, codec.NoExtra](out, document, codec.HoldsMeta|codec.HoldsLabels)
		if kept == nil {
			kept = &documentExtra{tokensKey: tokensKey}
			for _, token := range iob.Tokenise(document) {
				kept.tokens = append(kept.tokens, token.Fragment)
			}
		}
		var tags []iob.Tag
		tags, document.Spans = iob.Encode(out, kept.tokens, document.Spans)
		text, key := offsetmap.New(document.Text), cmp.Or(kept.tagsKey, tagsKey)

		words, names := rawjson.Builder{'['}, rawjson.Builder{'['}
		for i, token := range kept.tokens {
			words, names = words.Text(text.Slice(token.Start, token.End)), names.Text(iob2(tags[i]))
		}
		o := codec.AppendID(rawjson.Builder(append(buffer, '{')), document).Key("text").Text(document.Text)
		o = o.Member(kept.tokensKey, []byte(words.EndList())).Member(key, []byte(names.EndList()))
		if len(document.Labels) > 0 {
			o = o.Key("document_labels").List()
			for _, label := range document.Labels {
				o = o.Begin().Key("label").Text(label.Label).End()
			}
			o = o.EndList()
		}
		o = o.Members(document.Origin.Meta.Without("id", "text", kept.tokensKey, key))
		return append(o.Key(codec.RecordKey).Text(out.Record(document)).End(), '\n'), nil
	})
}

func iob2(tag iob.Tag) string {
	switch tag.Role {
	case iob.Outside:
		return "O"
	case iob.Begin, iob.Single:
		return "B-" + tag.Label
	}
	return "I-" + tag.Label
}
