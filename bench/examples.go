package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host"
)

func init() { suites["examples"] = benchExamples }

// textExamples has the example of each kind that sees text, by its folder in plugins/.
var textExamples = []string{"tokenizer/identifiers", "proposer/patterns", "features/negation", "scorer/neighbours", "decoder/consistent", "selector/diverse"}

// benchExamples times a run on disease with each example as WebAssembly, beside the run with the same
// code built in. It uses no encoder, whose time would hide the difference. The aim is a ratio of at least 0.80.
func benchExamples(l *lab) {
	source, target := l.pair("disease")
	defer func(usual string) { l.postil = usual }(l.postil)
	l.postil = withExamples(l)
	for _, example := range textExamples {
		kind, name := path.Split(example)
		kind = strings.TrimSuffix(kind, "/")
		plugin := "plugins/" + example + "/plugin.wasm"
		must(execute("make", "-C", "plugins", example+"/plugin.wasm"))
		must(execute(l.postil, "plugin", "check", plugin)) // which warms the cache
		job := []string{"transfer", source, target, "--fresh", "--encoder", "none", "--force", "-o", l.scratch("out.jsonl")}
		compare := func(title string, more ...string) {
			l.report(title, "Go plugin", l.command(slices.Concat(job, more, []string{"--set", kind + ".wasm=" + plugin})...),
				"built in", l.command(slices.Concat(job, more, []string{"--set", kind + ".use=" + name})...))
		}
		if kind != "proposer" {
			compare(example)
			continue
		}
		terms := l.generated("terms.tsv", func(path string) { writeGazetteer(source, path) })
		expression := l.generated("expression.tsv", func(path string) { check(os.WriteFile(path, []byte(`/[A-Za-z]+(itis|osis|emia)\b/`), 0o666)) })
		compare(example+", a gazetteer", "--set", "proposer.params.rules="+terms)
		compare(example+", an expression", "--set", "proposer.params.rules="+expression)
	}
}

// withExamples builds a postil that has the examples as built-ins, by an overlay that makes each a library.
func withExamples(l *lab) string {
	overlay := map[string]string{}
	write := func(path, code string) {
		overlay[path] = l.scratch(strings.ReplaceAll(path, "/", "-"))
		check(os.WriteFile(overlay[path], []byte(code), 0o666))
	}
	var imports, calls strings.Builder
	for _, example := range textExamples {
		file, name, kind := "plugins/"+example+"/main.go", path.Base(example), strings.ToUpper(example[:1])+path.Dir(example)[1:]
		write(file, strings.Replace(string(must(os.ReadFile(file))), "package main", "package "+name, 1)+"\nvar Plugin = plugin\n")
		overlay[strings.TrimSuffix(file, ".go")+"_test.go"] = "" // which hides it
		fmt.Fprintf(&imports, "import %q\n", "github.com/postil/postil/plugins/"+example)
		fmt.Fprintf(&calls, "%s = %[1]s.With(%s.Plugin)\n", kind, name)
	}
	write("host/internal/plugin/strategy/examples.go", "package strategy\n"+imports.String()+"func init() {\n"+calls.String()+"}\n")
	check(os.WriteFile(l.scratch("overlay.json"), must(json.Marshal(map[string]map[string]string{"Replace": overlay})), 0o666))
	build := exec.Command("go", "build", "-overlay", l.scratch("overlay.json"), "-o", l.scratch("postil-examples"), "./host/cmd/postil")
	build.Stderr = os.Stderr
	check(build.Run())
	return l.scratch("postil-examples")
}

// writeGazetteer writes the phrases that are annotated in a corpus.
func writeGazetteer(corpus, path string) {
	rules := map[string]bool{}
	for document, err := range host.ReadCorpus(corpus, host.Format{}) {
		check(err)
		text := []rune(document.Text)
		for _, span := range document.Spans {
			rules[string(text[span.Start:span.End])] = true
		}
	}
	check(os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(rules)), "\n")), 0o666))
}
