package corpus

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
)

// LabelConfig is what predictions must know of a Label Studio labelling config.
type LabelConfig struct {
	FromName string // of the <Labels> tag
	ToName   string // of the <Text> tag
	DataKey  string // under which a task has its text
}

// ParseLabelConfig finds the first <Labels> that labels a <Text>. Errors call the config name.
func ParseLabelConfig(config []byte, name string) (LabelConfig, error) {
	root, err := parseTree(config, name, MaxElements)
	if err != nil {
		return LabelConfig{}, err
	}
	keys := map[string]string{}
	for tag := range root.walk {
		if strings.EqualFold(tag.name.Local, "Text") && strings.HasPrefix(tag.attr("value"), "$") && tag.attr("valueType") != "url" {
			keys[tag.attr("name")] = tag.attr("value")[1:]
		}
	}
	for tag := range root.walk {
		if strings.EqualFold(tag.name.Local, "Labels") {
			for to := range strings.SplitSeq(tag.attr("toName"), ",") {
				if key, ok := keys[to]; ok {
					return LabelConfig{tag.attr("name"), to, key}, nil
				}
			}
		}
	}
	return LabelConfig{}, files.At(name, 0, errors.New(`has no <Labels> tag whose toName is a <Text value="$…"> tag that holds its text, and not a URL`))
}

func readLabelConfig(path string) (LabelConfig, error) {
	config, err := files.Input{Path: path}.ReadBinary()
	if err != nil {
		return LabelConfig{}, err
	}
	return ParseLabelConfig(config, path)
}

// Text returns the text of a task's data. A key with dots is also tried as a path.
func (c LabelConfig) Text(data jsontext.Value) (string, bool) {
	nested := data
	for key := range strings.SplitSeq(c.DataKey, ".") {
		nested = members(nested).get(key)
	}
	// Label Studio puts the lines of an uploaded text file under a key of its own.
	for _, value := range []jsontext.Value{members(data).get(c.DataKey), nested, members(data).get("$undefined$")} {
		var text records.Word
		if value.Kind() == '"' && text.UnmarshalJSON(value) == nil {
			return string(text), true
		}
	}
	return "", false
}

// DefaultLabelConfig returns the names in Label Studio's template for named entities.
func DefaultLabelConfig() LabelConfig { return LabelConfig{"label", "text", "text"} }

// labelNames maps each label that a reviewer may want to its name, or to "".
type labelNames map[string]string

func (l labelNames) add(span Span) {
	for _, choice := range append([]Alternative{{Label: span.Label, Name: span.Name}}, span.Alternatives...) {
		if choice.Label != "" && l[choice.Label] == "" {
			l[strings.Clone(choice.Label)] = strings.Clone(choice.Name)
		}
	}
}

func (l labelNames) sorted() []string { return slices.Sorted(maps.Keys(l)) }

// writeLabelConfig writes a config that offers each label of the documents.
func writeLabelConfig(ctx context.Context, out *output, documents Stream) error {
	labels := labelNames{}
	for document, err := range documents {
		if err != nil {
			return err
		}
		for _, span := range document.Spans {
			labels.add(span)
		}
	}
	return files.Write(ctx, out.path, func(w io.Writer) error {
		config := DefaultLabelConfig()
		fmt.Fprintf(w, "<View>\n  <Labels name=%q toName=%q>\n", config.FromName, config.ToName)
		for _, label := range labels.sorted() {
			hint := ""
			if labels[label] != "" {
				hint = ` hint="` + escapeXML(labels[label]) + `"`
			}
			fmt.Fprintf(w, "    <Label value=\"%s\"%s/>\n", escapeXML(label), hint)
		}
		_, err := fmt.Fprintf(w, "  </Labels>\n  <Text name=%q value=\"$%s\"/>\n</View>\n", config.ToName, config.DataKey)
		return err
	})
}

func escapeXML(s string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(s)) // a buffer does not fail
	return escaped.String()
}
