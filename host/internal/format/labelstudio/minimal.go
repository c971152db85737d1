package labelstudio

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// The export JSON-MIN has one flat record for each annotation: the task's data, the values
// of each tag under the tag's name, and a few facts about the annotation.

// isMinimal reports whether a record is of JSON-MIN.
func isMinimal(record rawjson.Object) bool {
	for key, value := range record.All {
		if key == "annotation_id" && record.Get("annotator") != nil || value.Kind() != '"' && minimalType(value) != "" {
			return true
		}
	}
	return false
}

func valuesOf(value jsontext.Value) []jsontext.Value {
	if value.Kind() == '[' {
		return rawjson.Elements(value)
	}
	return []jsontext.Value{value}
}

// minimalType returns the type of a tag's values, which is the key that holds their labels, or "".
func minimalType(value jsontext.Value) string {
	values := valuesOf(value)
	if len(values) == 0 {
		return ""
	}
	first := rawjson.Object(values[0])
	for key, labels := range first.All {
		placed := first.Get("start") != nil || first.Get("x") != nil || first.Get("points") != nil
		if labels.Kind() == '[' && (strings.HasSuffix(key, labelsType) && placed || (key == choicesType || key == taxonomyType) && (placed || len(first.Without(key).Kinds()) == 0)) {
			return key
		}
	}
	return ""
}

// isChoice reports whether a string of a record is a single choice, which JSON-MIN writes as it
// writes data. Without a config, only the usual names of such tags tell.
func isChoice(key string, config *Config) bool {
	if config != nil {
		return slices.ContainsFunc(config.controls, func(c *control) bool { return c.name == key && c.kind == choicesType })
	}
	return slices.Contains([]string{"choice", "choices", "sentiment", "label", "labels", "class", "category", "topic", "intent"}, strings.ToLower(key))
}

// expand returns the task that a record of JSON-MIN stands for.
func expand(record *codec.Record, config *Config) rawjson.Object {
	meta := record.Document.Origin.Meta
	submitted := meta.Text("annotation_id") != ""
	data, results, object := rawjson.Builder{'{'}, rawjson.Builder{}.List(), cmp.Or(config, DefaultConfig()).object
	if record.Text != nil {
		data = data.Key("text").Text(*record.Text)
	}
	for key, value := range meta.Without("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement").All {
		if value.Kind() == '"' && submitted && isChoice(key, config) {
			value = jsontext.Value(rawjson.Builder{'{'}.Key(choicesType).List().Value(value).EndList().End())
		}
		kind := minimalType(value)
		if kind == "" {
			data = data.Member(key, value)
			continue
		}
		for _, item := range valuesOf(value) {
			results = results.Begin()
			if place := rawjson.Object(item); place.Get("start") != nil { // results about one region share its id
				results = results.Key("id").Text(place.Text("start") + place.Text("startOffset") + "-" + place.Text("end") + place.Text("endOffset"))
			}
			results = results.Key("from_name").Text(key).Key("to_name").Text(object).Key("type").Text(kind).Key("value").Value(item).End()
		}
	}
	hasResults := len(results) > 1
	task := rawjson.Builder{'{'}.Key("data").Value(jsontext.Value(data.End()))
	if !submitted && !hasResults {
		return rawjson.Object(task.End())
	}
	if !hasResults && config == nil {
		record.Document.Warn(0, "an annotation in JSON-MIN shows no labels: if it has a single choice, give --label-config to tell that from the data")
	}
	task = task.Key("annotations").List().Begin().Key("result").Value(jsontext.Value(results.EndList()))
	return rawjson.Object(task.End().EndList().End())
}
