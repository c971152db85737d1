package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/postil/postil/host"
)

func init() { suites["formats"] = formatsSuite }

// copyJSONLines is the script that someone would write to read and write the native format.
const copyJSONLines = `
import json, sys
with open(sys.argv[1], encoding="utf-8") as lines, open(sys.argv[2], "w", encoding="utf-8") as out:
    for line in lines:
        print(json.dumps(json.loads(line), ensure_ascii=False), file=out)
`

// writable has the formats that are written and then read. One without an extension is a folder.
var writable = []struct{ name, extension string }{
	{"labelstudio", ".json"}, {"brat", ""}, {"pubtator", ".pubtator"}, {"conll", ".conll"}, {"csv", ".csv"}, {"xlsx", ".xlsx"}, {"qdpx", ".qdpx"},
	{"docx", ""}, {"bioc", ".xml"}, {"biocjson", ".json"}, {"webanno", ""}, {"spacy", ".jsonl"}, {"huggingface", ".jsonl"},
}

func formatsSuite(l *lab) {
	source, _ := l.scale(1)
	_, large := l.scale(10)
	out := l.scratch("converted.jsonl")
	for _, c := range [][2]string{{"the speed workload's source", source}, {"ten copies of its target", large}} {
		l.each("native to native, "+c[0], convertJob(c[1], out, ""), "Python's json", l.peer(l.python, "-c", copyJSONLines, c[1], out))
	}
	for _, pair := range []string{"science", "disease"} {
		_, target := l.pair(pair)
		for _, format := range writable {
			dir := l.scratch("written")
			path := filepath.Join(dir, "corpus"+format.extension)
			l.prepared(func() { check(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777))) }, func() {
				l.each(fmt.Sprintf("write %s, %s's target", format.name, pair), convertJob(target, path, format.name), "", timing{})
			})
			l.each(fmt.Sprintf("read %s, %s's target", format.name, pair), convertJob(path, out, ""), "", timing{})
		}
	}
	for _, pair := range []string{"presidents", "contracts"} {
		_, target := l.pair(pair)
		for _, extension := range slices.Sorted(maps.Keys(readOnly)) {
			reading := convertJob(l.documentFolder(pair, target, extension), out, "")
			must(execute(l.postil, reading.args...)) // which compiles PDFium into the cache
			name := fmt.Sprintf("read %s, %s' target", extension, pair)
			if extension == "pdf" { // A process remembers a PDF's text, so only a new one reads it again.
				l.report(name, "command", l.command(reading.args...), "", timing{})
			} else {
				l.each(name, reading, "", timing{})
			}
		}
	}
}

// convertJob writes in the given format, or by the output's name if that is empty.
func convertJob(in, out, format string) job {
	return job{
		args: []string{"convert", "--force", in, out, "--output-format=" + format},
		api:  host.ConvertJob{Input: in, Output: out, Out: host.Format{Format: format}}.Convert,
	}
}
