// Package format reads and writes corpora in the formats of annotation tools. Each
// format is a package below this one that exports a [codec.Format].
package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/bioc"
	"github.com/postil/postil/host/internal/format/brat"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/conll"
	"github.com/postil/postil/host/internal/format/doccano"
	"github.com/postil/postil/host/internal/format/docx"
	"github.com/postil/postil/host/internal/format/html"
	"github.com/postil/postil/host/internal/format/huggingface"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/format/labelstudio"
	"github.com/postil/postil/host/internal/format/markdown"
	"github.com/postil/postil/host/internal/format/openie"
	"github.com/postil/postil/host/internal/format/pdf"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/format/pubtator"
	"github.com/postil/postil/host/internal/format/qdpx"
	"github.com/postil/postil/host/internal/format/sheet"
	"github.com/postil/postil/host/internal/format/spacy"
	"github.com/postil/postil/host/internal/format/webanno"
	"github.com/postil/postil/host/internal/platform/files"
)

// registry lists the formats, in the order in which help and errors name them.
func registry() []codec.Format {
	return []codec.Format{
		jsonl.Format(),
		jsonl.Prodigy(),
		doccano.Format(),
		labelstudio.Format(),
		labelstudio.ConfigFormat(),
		huggingface.Format(),
		spacy.Format(),
		spacy.TrainingFormat(),
		brat.Format(),
		pubtator.Format(),
		bioc.Format(),
		bioc.JSONFormat(),
		conll.Format(),
		webanno.Format(),
		sheet.Format("csv"),
		sheet.Format("tsv"),
		sheet.Format("xlsx"),
		qdpx.Format(),
		plaintext.Format(),
		docx.Format(),
		pdf.Format(),
		html.Format(),
		markdown.Format(),
		openie.Format(),
		project.Format(),
	}
}

// Options say how a corpus is read or written. The zero value suits most files.
type Options = codec.Options

// Names returns the names of the formats that can be read, and of those that can be written.
func Names() (readable, writable []string) {
	return namesWhere(codec.Format.Readable), namesWhere(func(f codec.Format) bool { return f.Write != nil })
}

// Writable returns the formats that can be written.
func Writable() []codec.Format {
	return slices.DeleteFunc(registry(), func(f codec.Format) bool { return f.Write == nil })
}

func namesWhere(wanted func(codec.Format) bool) (names []string) {
	for _, f := range registry() {
		if wanted(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

// find returns the first wanted format, or one without a name.
func find(wanted func(codec.Format) bool) codec.Format {
	for _, f := range registry() {
		if wanted(f) {
			return f
		}
	}
	return codec.Format{}
}

func byExtension(path string) codec.Format {
	return find(func(f codec.Format) bool { return slices.Contains(f.Extensions, files.Ext(path)) })
}

// choose returns the format that the options name, or else the one that detect finds.
func choose(options Options, detect func() (codec.Format, error)) (codec.Format, error) {
	if !slices.Contains([]string{"", "id", "type"}, options.LabelFrom) {
		return codec.Format{}, fmt.Errorf("labels come from id or type, not from %q", options.LabelFrom)
	}
	name := strings.ToLower(options.Format)
	if name == "" {
		return detect()
	}
	f := find(func(f codec.Format) bool {
		return f.Name == strings.ReplaceAll(name, "-", "") || slices.Contains(f.Extensions, "."+name)
	})
	if f.Name == "" {
		known, _ := Names()
		return f, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(known, ", "))
	}
	return f, nil
}
