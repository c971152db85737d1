package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host"
)

// minLabelledWords is the fewest words of a sentence that gets a label in the speed workload.
const minLabelledWords = 4

// scale returns the source and target of the speed workload, with that many copies of the
// target. Each source sentence has a label of its own, as extracted triples do.
func (l *lab) scale(copies int) (source, target string) {
	dir := l.generated(fmt.Sprint("scale", copies), func(dir string) {
		var sources, targets, copied []host.Document
		for _, name := range []string{"contracts", "senses", "attack"} {
			source, target := l.pair(name)
			sources, targets = append(sources, readAll(source)...), append(targets, readAll(target)...)
		}
		for i, document := range sources {
			sources[i] = host.Document{ID: fmt.Sprint("s", i), Text: document.Text, Spans: labelSentences(i, document.Text)}
		}
		for i := range copies * len(targets) {
			copied = append(copied, host.Document{ID: fmt.Sprint("t", i), Text: targets[i%len(targets)].Text})
		}
		check(os.MkdirAll(dir, 0o777))
		writeAll(filepath.Join(dir, "source.jsonl"), sources)
		writeAll(filepath.Join(dir, "target.jsonl"), copied)
	})
	return filepath.Join(dir, "source.jsonl"), filepath.Join(dir, "target.jsonl")
}

var space = regexp.MustCompile(`[\s\v\x{85}\p{Z}]+`)

// splitSentences keeps all of the text. A sentence starts after a stop and before a capital, after an
// empty line, and at a line that begins with a capital or a bullet. The rule is not Postil's own,
// so that the workload stays the same when that changes.
func splitSentences(text string) (sentences []string) {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	start := 0
	for _, at := range space.FindAllStringIndex(text, -1) {
		gap := text[at[0]:at[1]]
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		after, _ := utf8.DecodeRuneInString(text[at[1]:])
		if strings.ContainsRune(".!?", before) && strings.ContainsRune(capitals+`"“([`, after) ||
			strings.Count(gap, "\n") > 1 || strings.HasSuffix(gap, "\n") && strings.ContainsRune(capitals+"#*", after) {
			sentences = append(sentences, text[start:at[1]])
			start = at[1]
		}
	}
	return append(sentences, text[start:])
}

func labelSentences(document int, text string) (spans []host.Span) {
	start := 0
	for _, sentence := range splitSentences(text) {
		end := start + utf8.RuneCountInString(sentence)
		if len(strings.Fields(sentence)) >= minLabelledWords {
			spans = append(spans, host.Span{Start: start, End: end, Label: fmt.Sprintf("d%d:%d", document, start)})
		}
		start = end
	}
	return spans
}

// names returns the path of a table of n names. It has 1,000 labels of the Human Phenotype
// Ontology, and then new names of their lengths, whose words are drawn from theirs.
func (l *lab) names(n int) string {
	return l.generated(fmt.Sprint("names", n, ".tsv"), func(path string) {
		var names, words []string
		for line := range strings.Lines(string(must(os.ReadFile(l.corpus("localise/hpo/gold.tsv"))))) {
			name := strings.Split(line, "\t")[1]
			names = append(names, name)
			words = append(words, strings.Fields(name)...)
		}
		random := rand.New(rand.NewPCG(1, 0))
		table := []byte("id\tname\n")
		for i := range n {
			name := strings.Fields(names[i%len(names)])
			for j := 0; i >= len(names) && j < len(name); j++ {
				name[j] = words[random.IntN(len(words))]
			}
			table = fmt.Appendf(table, "N%d\t%s\n", i, strings.Join(name, " "))
		}
		check(os.WriteFile(path, table, 0o666))
	})
}
