package labelstudio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// ConfigFormat describes a labelling config, which is written from a corpus's labels.
func ConfigFormat() codec.Format { return codec.Format{Name: "labelconfig", Write: writeConfig} }

// textColumnFromConfig takes the key of the text from the labelling config, unless one is named.
func textColumnFromConfig(options codec.Options) (codec.Options, error) {
	if options.LabelConfig == "" || options.TextColumn != "" {
		return options, nil
	}
	config, err := ReadConfig(options.LabelConfig)
	options.TextColumn = config.DataKey
	return options, err
}

// Config is what predictions must know of a Label Studio labelling config.
type Config struct {
	FromName string // of the <Labels> tag
	ToName   string // of the <Text> tag
	DataKey  string // under which a task has its text
}

// ParseConfig finds the first <Labels> that labels a <Text>. Errors call the config name.
func ParseConfig(config []byte, name string) (Config, error) {
	root, err := xmltree.Parse(config, name, xmltree.MaxElements)
	if err != nil {
		return Config{}, err
	}
	keys := map[string]string{}
	for tag := range root.Walk {
		if strings.EqualFold(tag.Name.Local, "Text") && strings.HasPrefix(tag.Attr("value"), "$") && tag.Attr("valueType") != "url" {
			keys[tag.Attr("name")] = tag.Attr("value")[1:]
		}
	}
	for tag := range root.Walk {
		if strings.EqualFold(tag.Name.Local, "Labels") {
			for to := range strings.SplitSeq(tag.Attr("toName"), ",") {
				if key, ok := keys[to]; ok {
					return Config{tag.Attr("name"), to, key}, nil
				}
			}
		}
	}
	return Config{}, files.At(name, 0, errors.New(`has no <Labels> tag whose toName is a <Text value="$…"> tag that holds its text, and not a URL`))
}

// ReadConfig is ParseConfig for a file.
func ReadConfig(path string) (Config, error) {
	config, err := files.Input{Path: path}.ReadBinary()
	if err != nil {
		return Config{}, err
	}
	return ParseConfig(config, path)
}

// Text returns the text of a task's data. A key with dots is also tried as a path.
func (c Config) Text(data jsontext.Value) (string, bool) {
	nested := data
	for key := range strings.SplitSeq(c.DataKey, ".") {
		nested = rawjson.Object(nested).Get(key)
	}
	// Label Studio puts the lines of an uploaded text file under a key of its own.
	for _, value := range []jsontext.Value{rawjson.Object(data).Get(c.DataKey), nested, rawjson.Object(data).Get("$undefined$")} {
		if value.Kind() == '"' {
			return rawjson.Text(value), true
		}
	}
	return "", false
}

// DefaultConfig returns the names in Label Studio's template for named entities.
func DefaultConfig() Config { return Config{"label", "text", "text"} }

// writeConfig writes a config that offers each label of the documents.
func writeConfig(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	labels := codec.LabelNames{}
	for document, err := range documents {
		if err != nil {
			return err
		}
		for _, span := range document.Spans {
			labels.Add(span)
		}
	}
	return files.Write(ctx, out.Path, func(w io.Writer) error {
		config := DefaultConfig()
		fmt.Fprintf(w, "<View>\n  <Labels name=%q toName=%q>\n", config.FromName, config.ToName)
		for _, label := range labels.Sorted() {
			hint := ""
			if labels[label] != "" {
				hint = ` hint="` + xmltree.Escape(labels[label]) + `"`
			}
			fmt.Fprintf(w, "    <Label value=\"%s\"%s/>\n", xmltree.Escape(label), hint)
		}
		_, err := fmt.Fprintf(w, "  </Labels>\n  <Text name=%q value=\"$%s\"/>\n</View>\n", config.ToName, config.DataKey)
		return err
	})
}
