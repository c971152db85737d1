package labelstudio

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// ConfigFormat describes a labelling config, which is written from a corpus's labels.
func ConfigFormat() codec.Format { return codec.Format{Name: "labelconfig", Write: writeConfig} }

// writeConfig writes a config that offers each label of the documents.
func writeConfig(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	onSpans, onDocuments := codec.LabelNames{}, codec.LabelNames{}
	for document, err := range documents {
		if err != nil {
			return err
		}
		for _, span := range document.Spans {
			onSpans.Add(span)
		}
		for _, label := range document.Labels {
			onDocuments.Add(corpus.Span{Label: label.Label, Name: label.Name})
		}
	}
	config := DefaultConfig()
	view := "<View>\n"
	if len(onSpans) > 0 || len(onDocuments) == 0 {
		view += fmt.Sprintf("  <Labels name=%q toName=%q>\n%s  </Labels>\n", config.defaultControl(true).name, config.object, options("Label", onSpans))
	}
	view += fmt.Sprintf("  <Text name=%q value=\"$%s\"/>\n", config.object, config.DataKey)
	if len(onDocuments) > 0 {
		view += fmt.Sprintf("  <Choices name=%q toName=%q choice=\"multiple\">\n%s  </Choices>\n", config.defaultControl(false).name, config.object, options("Choice", onDocuments))
	}
	return files.Write(ctx, out.Path, func(w io.Writer) error {
		_, err := io.WriteString(w, view+"</View>\n")
		return err
	})
}

func options(tag string, labels codec.LabelNames) string {
	var lines strings.Builder
	for _, label := range labels.Sorted() {
		hint := ""
		if labels[label] != "" {
			hint = ` hint="` + xmltree.Escape(labels[label]) + `"`
		}
		fmt.Fprintf(&lines, "    <%s value=\"%s\"%s/>\n", tag, xmltree.Escape(label), hint)
	}
	return lines.String()
}

const (
	// configKey holds, in a task's data, the outline of the config that it was written for.
	// An export has no config, and could else not be read or answered by the same labels.
	configKey = "postil_config"
	// maxOutline is the most bytes of an outline, which every task repeats.
	maxOutline = 4096
)

// outline returns the config with only what ParseConfig reads, or "" if that is too long.
func (c *Config) outline() string {
	view := &xmltree.Node{Name: xmltree.Name{Local: "View"}}
	kind, texts := "Text", map[string]bool{c.object: true}
	if c.hypertext {
		kind = "HyperText"
	}
	view.Insert(nil, view.NewElement(kind, "name", c.object, "value", "$"+c.DataKey))
	controls := c.controls
	if c.guessed {
		controls = []*control{c.defaultControl(true), c.defaultControl(false)}
	}
	for _, from := range controls {
		if !texts[from.toName] {
			view.Insert(nil, view.NewElement(kind, "name", from.toName, "value", "$"+c.DataKey))
			texts[from.toName] = true
		}
		view.Insert(nil, from.outline(view))
	}
	var outline bytes.Buffer
	view.Write(&outline)
	if outline.Len() > maxOutline {
		return ""
	}
	return outline.String()
}

func (c *control) outline(view *xmltree.Node) *xmltree.Node {
	attrs := []string{"name", c.name, "toName", c.toName}
	if c.kind == taxonomyType && c.onSpans {
		attrs = append(attrs, "labeling", "true")
	} else if c.kind == choicesType && !c.single {
		attrs = append(attrs, "choice", "multiple")
	}
	tag := view.NewElement(c.kind, attrs...)
	nodes := map[string]*xmltree.Node{"": tag}
	for _, joined := range slices.Sorted(maps.Keys(c.labels)) { // a parent sorts before its children
		path := c.paths[c.labels[joined]]
		above := strings.Join(path[:len(path)-1], pathSeparator)
		value := c.labels[joined]
		if above != "" {
			value = strings.TrimPrefix(value, c.labels[above]+pathSeparator)
		}
		attrs = []string{"value", value}
		if stored := path[len(path)-1]; stored != value {
			attrs = append(attrs, "alias", stored)
		}
		nodes[joined] = view.NewElement("Label", attrs...)
		cmp.Or(nodes[above], tag).Insert(nil, nodes[joined])
	}
	return tag
}
