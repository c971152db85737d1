package labelstudio

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// The types of result that hold labels. Each is also the name of its tag, in lower case.
const (
	labelsType    = "labels"
	hypertextType = "hypertextlabels"
	choicesType   = "choices"
	taxonomyType  = "taxonomy"
)

// pathSeparator joins the levels of a taxonomy into one label, as for codes in REFI-QDA.
const pathSeparator = "::"

// Config is what Postil must know of a labelling config. Label Studio validates each prediction
// against it, and one bad result fails a whole batch.
type Config struct {
	DataKey   string // under which a task has its text
	object    string // the name of the tag that shows the text
	hypertext bool
	controls  []*control
	// guessed says that there is no config, and that the controls are those seen in results.
	guessed bool
}

// control is a tag that offers labels: <Labels>, <HyperTextLabels>, <Choices> or <Taxonomy>.
type control struct {
	name, toName, kind string
	onSpans            bool // and not on the whole document
	single             bool // it takes one choice
	open               bool // its labels are not listed, so it takes any
	// paths has what a result holds for each label: its alias or value or, in a hierarchy, that of each level.
	paths map[string][]string
	// labels undoes paths, by the joined path.
	labels map[string]string
}

// DefaultConfig returns the names in Label Studio's template for named entities, and takes any label.
func DefaultConfig() *Config { return &Config{DataKey: "text", object: "text", guessed: true} }

// ReadConfig is ParseConfig for a file.
func ReadConfig(path string) (*Config, error) {
	config, err := files.Input{Path: path}.ReadBinary()
	if err != nil {
		return nil, err
	}
	return ParseConfig(config, path)
}

// ParseConfig reads the tags that label one text: the first text that takes spans, or else
// the first that takes choices. Errors call the config name.
func ParseConfig(config []byte, name string) (*Config, error) {
	root, err := xmltree.Parse(config, name, xmltree.MaxElements)
	if err != nil {
		return nil, err
	}
	texts := map[string]*xmltree.Node{}
	for tag := range root.Walk {
		if isText(tag) {
			texts[tag.Attr("name")] = tag
		}
	}
	var controls []*control
	for tag := range root.Walk {
		if c := parseControl(tag, texts); c != nil {
			controls = append(controls, c)
		}
	}
	if len(controls) == 0 {
		return nil, files.At(name, 0, errors.New(`has no <Labels>, <Choices> or <Taxonomy> tag whose toName is a <Text value="$…"> or <HyperText> tag that holds its text, and not a URL`))
	}
	text := texts[controls[max(0, slices.IndexFunc(controls, func(c *control) bool { return c.onSpans }))].toName]
	c := &Config{DataKey: text.Attr("value")[1:], object: text.Attr("name"), hypertext: strings.EqualFold(text.Name.Local, "HyperText")}
	c.controls = slices.DeleteFunc(controls, func(other *control) bool { return other.onSpans && other.toName != c.object })
	return c, nil
}

// isText reports whether a tag shows one key of a task's data as it is.
func isText(tag *xmltree.Node) bool {
	key, isVariable := strings.CutPrefix(tag.Attr("value"), "$")
	return (strings.EqualFold(tag.Name.Local, "Text") || strings.EqualFold(tag.Name.Local, "HyperText")) &&
		isVariable && key != "" && !strings.Contains(key, " $") && tag.Attr("valueType") != "url"
}

// parseControl returns nil for any other tag, and for one that describes regions and not the text.
func parseControl(tag *xmltree.Node, texts map[string]*xmltree.Node) *control {
	kind := strings.ToLower(tag.Name.Local)
	if !holdsLabels(kind) || strings.EqualFold(tag.Attr("perRegion"), "true") {
		return nil
	}
	for to := range strings.SplitSeq(tag.Attr("toName"), ",") {
		if texts[strings.TrimSpace(to)] == nil {
			continue
		}
		c := newControl(tag.Attr("name"), strings.TrimSpace(to), kind, kind == labelsType || kind == hypertextType || strings.EqualFold(tag.Attr("labeling"), "true"))
		c.single = kind == choicesType && tag.Attr("choice") != "multiple"
		c.addOptions(tag, nil, nil, kind == taxonomyType)
		c.open = len(c.paths) == 0
		return c
	}
	return nil
}

func holdsLabels(kind string) bool {
	return kind == labelsType || kind == hypertextType || kind == choicesType || kind == taxonomyType
}

func newControl(name, toName, kind string, onSpans bool) *control {
	return &control{name: name, toName: toName, kind: kind, onSpans: onSpans, paths: map[string][]string{}, labels: map[string]string{}}
}

// addOptions adds the <Label> and <Choice> tags below one that stands at the given values and path.
func (c *control) addOptions(parent *xmltree.Node, values, path []string, nested bool) {
	for _, tag := range parent.Children {
		if !strings.EqualFold(tag.Name.Local, "Label") && !strings.EqualFold(tag.Name.Local, "Choice") {
			c.addOptions(tag, values, path, nested)
			continue
		}
		value, stored := tag.Attr("value"), cmp.Or(tag.Attr("alias"), tag.Attr("value"))
		ownValues, ownPath := []string{value}, []string{stored}
		if nested {
			ownValues, ownPath = slices.Concat(values, ownValues), slices.Concat(path, ownPath)
		}
		c.add(strings.Join(ownValues, pathSeparator), ownPath)
		// A source may name a label by its alias, or by its last level alone.
		for _, other := range []string{strings.Join(ownPath, pathSeparator), value} {
			if c.paths[other] == nil {
				c.paths[other] = ownPath
			}
		}
		c.addOptions(tag, ownValues, ownPath, nested)
	}
}

func (c *control) add(label string, path []string) {
	c.paths[label], c.labels[strings.Join(path, pathSeparator)] = path, label
}

// route returns the tag that takes a label, and what a result holds for it. The tag is nil if there is none.
func (c *Config) route(label string, onSpans bool) (*control, []string) {
	var fallback *control
	for _, to := range c.controls {
		if to.onSpans != onSpans {
			continue
		}
		if path := to.paths[label]; path != nil || label == "" {
			return to, path
		}
		if to.open {
			fallback = cmp.Or(fallback, to)
		}
	}
	if fallback == nil && c.guessed {
		fallback = c.defaultControl(onSpans)
	}
	switch {
	case label == "":
		return fallback, nil
	case fallback != nil && fallback.kind == taxonomyType:
		return fallback, strings.Split(label, pathSeparator)
	}
	return fallback, []string{label}
}

// defaultControl returns a tag of the config that writeConfig writes.
func (c *Config) defaultControl(onSpans bool) *control {
	if onSpans {
		return &control{name: "label", toName: c.object, kind: labelsType, onSpans: true}
	}
	return &control{name: "choice", toName: c.object, kind: choicesType}
}

// label undoes route for a result of the named tag.
func (c *Config) label(tag string, path []string) string {
	joined := strings.Join(path, pathSeparator)
	for _, from := range c.controls {
		if label, ok := from.labels[joined]; ok && from.name == tag {
			return label
		}
	}
	return joined
}

// learn adds to a guessed config the tags and labels of another.
func (c *Config) learn(seen ...*control) {
	for _, other := range seen {
		i := slices.IndexFunc(c.controls, func(known *control) bool { return known.name == other.name && known.onSpans == other.onSpans })
		if i < 0 {
			i, c.controls = len(c.controls), append(c.controls, newControl(other.name, other.toName, other.kind, other.onSpans))
			c.controls[i].open, c.object = true, cmp.Or(other.toName, c.object)
		}
		for label, path := range other.paths {
			c.controls[i].add(label, path)
		}
	}
}
