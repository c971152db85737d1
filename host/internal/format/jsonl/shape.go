package jsonl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/platform/rawjson"
)

// maxShapeDepth is how far below a record's keys annotations are looked for.
const maxShapeDepth = 4

// refuseUnread returns an error if a record without "spans" holds what looks like annotations,
// since reading it as a bare text would drop them in silence.
func refuseUnread(meta rawjson.Object) error {
	for key, value := range meta.All {
		if path, shape := findAnnotations(key, value, maxShapeDepth); shape != "" {
			return fmt.Errorf(`%q holds %s, a shape of annotations that Postil does not read: `+
				`write them as "spans": [{"start": 0, "end": 4, "label": "A"}], or add "spans": [] if they are none`, path, shape)
		}
	}
	return nil
}

// findAnnotations returns the path of the first value that looks like annotations, and a name for its shape.
func findAnnotations(key string, value jsontext.Value, depth int) (path, shape string) {
	// These have offsets, but only cut the text up.
	if depth == 0 || slices.Contains([]string{"tokens", "words", "sentences", "sents", "paragraphs", "pages"}, key) && !hasLabels(value) {
		return "", ""
	}
	list := rawjson.Elements(value)
	if shape := shapeOf(key, value, list); shape != "" {
		return key, shape
	}
	if len(list) > 0 {
		return findAnnotations(key, list[0], depth-1)
	}
	for name, member := range rawjson.Object(value).All {
		if path, shape := findAnnotations(name, member, depth-1); shape != "" {
			return key + "." + path, shape
		}
	}
	return "", ""
}

var (
	startKey = regexp.MustCompile(`(?i)^(start|begin|offsets?|span|location|position)s?$|^(start|begin)[_-]?(char|offset|pos|position|idx|index|token|byte)s?$|^(char|token|answer|span)[_-]?(start|begin|offset)s?$`)
	labelKey = regexp.MustCompile(`(?i)^(label|tag|type|class|category|code|entity|ner)s?(_?(name|type|group|id))?$`)
	// listKey names a list that is one of annotations whatever its items are.
	listKey = regexp.MustCompile(`(?i)^(spans|entities|ents|annotations|mentions|highlights|codings|ner|ner_tags)$`)
	iobTag  = regexp.MustCompile(`^[BIESLU]-.`)
)

func hasKey(object jsontext.Value, name *regexp.Regexp, wanted func(jsontext.Value) bool) bool {
	for key, value := range rawjson.Object(object).All {
		if name.MatchString(key) && wanted(value) {
			return true
		}
	}
	return false
}

func hasLabels(list jsontext.Value) bool {
	items := rawjson.Elements(list)
	return len(items) > 0 && rawjson.Object(items[0]).Get("label") != nil
}

// isOffset reports whether a value is a whole number, or a list that starts with one.
func isOffset(value jsontext.Value) bool {
	if list := rawjson.Elements(value); len(list) > 0 {
		value = list[0]
	}
	return value.Kind() == '0' && !strings.ContainsAny(string(value), ".-")
}

func shapeOf(key string, value jsontext.Value, list []jsontext.Value) string {
	isLabel := func(jsontext.Value) bool { return true }
	switch {
	case hasKey(value, startKey, isOffset) && (hasKey(value, labelKey, isLabel) || rawjson.Object(value).Get("text") != nil):
		return "objects with the keys " + keysOf(value)
	case len(list) == 3 && isOffset(list[1]) && list[1].Kind() == '0' && (list[0].Kind() == '0' && list[2].Kind() == '"' || list[0].Kind() == '"' && list[2].Kind() == '0'):
		return "lists of two offsets and a label"
	case slices.ContainsFunc(list, func(item jsontext.Value) bool { return iobTag.MatchString(rawjson.Text(item)) }) &&
		slices.ContainsFunc(list, func(item jsontext.Value) bool { return rawjson.Text(item) == "O" }):
		return "a tag for each token"
	case !listKey.MatchString(key):
	case len(list) > 0 && list[0].Kind() == '{' && (hasKey(list[0], labelKey, isLabel) || hasKey(list[0], startKey, isOffset)):
		return "objects with the keys " + keysOf(list[0])
	case len(list) > 0 && list[0].Kind() == '[':
		return "a list of lists"
	case value.Kind() == '"' && strings.HasPrefix(rawjson.Text(value), "[") && len(rawjson.Text(value)) > len("[]"):
		return "a list written as a string"
	}
	return ""
}

func keysOf(object jsontext.Value) string {
	const most = 8
	var keys []string
	for key := range rawjson.Object(object).All {
		keys = append(keys, key)
	}
	return strings.Join(keys[:min(len(keys), most)], ", ")
}
