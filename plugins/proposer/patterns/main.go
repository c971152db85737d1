// The patterns plugin proposes the terms of a gazetteer and the matches of regular
// expressions. Its file has one rule a line, with fields parted by tabs:
//
//	term or /expression/    label, if any    score, if any
//
// A term matches whole words in any letter case, and of those that start at one word, the longest counts.
package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Proposer]{
	Name:    "patterns",
	Summary: "proposes the terms of a gazetteer and the matches of regular expressions",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params:  []sdk.Param{sdk.File("rules", "a term or /expression/ a line, then perhaps a label and a score, parted by tabs")},
	New:     func(v sdk.Values) (sdk.Proposer, error) { return parse(string(v.File("rules"))) },
}

func init() { sdk.Register(plugin) }

func main() {}

// node is a node of a trie of terms, in which each edge is a run of letters and digits.
type node struct {
	next map[string]*node
	rule *sdk.Span // the label and score of the term that ends here
}

type expression struct {
	*regexp.Regexp
	rule sdk.Span
}

type patterns struct {
	terms node
	// starts is a Bloom filter of the terms' first parts. It spares most words the
	// trie, whose maps are slow in WebAssembly.
	starts      [1 << 16]bool
	expressions []expression
}

func parse(rules string) (*patterns, error) {
	if !utf8.ValidString(rules) {
		return nil, errors.New("rules: the file must be in UTF-8")
	}
	p := &patterns{}
	for i, line := range strings.Split(strings.TrimPrefix(rules, "\ufeff"), "\n") {
		if err := p.add(strings.Split(line+"\t\t", "\t")); err != nil {
			return nil, errors.New("rules, line " + strconv.Itoa(i+1) + ": " + err.Error())
		}
	}
	return p, nil
}

func (p *patterns) add(fields []string) error {
	pattern, rule := strings.TrimSpace(fields[0]), sdk.Span{Label: strings.TrimSpace(fields[1])}
	if field := strings.TrimSpace(fields[2]); field != "" {
		score, err := strconv.ParseFloat(field, 32)
		if err != nil || !(score > 0 && score <= 1) {
			return errors.New("the score must be above 0 and at most 1, not " + strconv.Quote(field))
		}
		rule.Score = float32(score)
	}
	if len(pattern) > 2 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		compiled, err := regexp.Compile(pattern[1 : len(pattern)-1])
		p.expressions = append(p.expressions, expression{compiled, rule})
		return err
	}
	at := &p.terms
	for part := range parts(pattern) {
		if hash, simple := foldedHash(part); simple && at == &p.terms {
			p.starts[hash] = true
		}
		if at.next == nil {
			at.next = map[string]*node{}
		}
		if at.next[part] == nil {
			at.next[part] = &node{}
		}
		at = at.next[part]
	}
	at.rule = &rule
	return nil
}

// parts yields the runs of letters and digits in lower case, so that a term matches however the tokenizer cuts it.
func parts(text string) func(func(string) bool) {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// child returns the node that a word leads to, or nil.
func (n *node) child(word string) *node {
	if _, simple := foldedHash(word); simple {
		return n.next[strings.ToLower(word)]
	}
	var end *node
	for part := range parts(word) {
		n = n.next[part]
		if n == nil {
			return nil
		}
		end = n
	}
	return end
}

// foldedHash hashes a word without its letter case, if it is simple: all ASCII letters
// and digits, and so its own only part.
func foldedHash(word string) (hash uint16, simple bool) {
	for i := range len(word) {
		lower := word[i] | ('a' - 'A')
		if (lower < 'a' || lower > 'z') && (word[i] < '0' || word[i] > '9') {
			return 0, false
		}
		hash = 31*hash + uint16(lower)
	}
	return hash, true
}

func (p *patterns) Propose(d sdk.Document) (spans []sdk.Span, _ error) {
	for lo := 0; lo < len(d.Words); lo++ {
		if hash, simple := foldedHash(d.Text[d.Words[lo].Start:d.Words[lo].End]); simple && !p.starts[hash] {
			continue
		}
		var longest sdk.Span
		start, at := d.Words[lo].Start, &p.terms
		for i := lo; at != nil && i < len(d.Words); i++ {
			at = at.child(d.Text[d.Words[i].Start:d.Words[i].End])
			if at != nil && at.rule != nil {
				longest, lo = sdk.Span{Start: start, End: d.Words[i].End, Label: at.rule.Label, Score: at.rule.Score}, i
			}
		}
		if longest.End > 0 {
			spans = append(spans, longest)
		}
	}
	for _, e := range p.expressions {
		for _, match := range e.FindAllStringIndex(d.Text, -1) {
			if match[1] > match[0] {
				spans = append(spans, sdk.Span{Start: uint32(match[0]), End: uint32(match[1]), Label: e.rule.Label, Score: e.rule.Score})
			}
		}
	}
	return spans, nil
}
