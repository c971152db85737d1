package bitext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Truecaser is a unigram truecaser: it knows each target word's most frequent form where its
// position demands no capital. The Boyer-Moore majority vote finds that in one pass.
type Truecaser struct {
	// alone counts capitals only where no neighbour has one, and so leaves out names of several words.
	alone, anywhere majorityVote
}

// majorityVote holds each word's current majority form, which is empty if there is no evidence, and its margin.
type majorityVote struct {
	forms   []string
	margins []float32
}

func (b *majorityVote) vote(word Word, spelling string, weight float32) {
	for len(b.forms) <= int(word) {
		b.forms, b.margins = append(b.forms, ""), append(b.margins, 0)
	}
	if b.forms[word] == spelling {
		b.margins[word] += weight
		return
	}
	b.margins[word] -= weight
	if b.margins[word] < 0 {
		b.forms[word], b.margins[word] = strings.Clone(spelling), -b.margins[word]
	}
}

// observe counts the spellings of a translation. A capital at its start says nothing, unless
// it translates a term in lower case.
func (c *Truecaser) observe(source, tokens []string, words []Word, kind Kind) {
	// A term shows a word's citation form, a name says little, and the ontology overrules all others.
	weight := [Kinds]float32{Sentence: 1, Term: 2, Name: 0.2, Known: 1000}[kind]
	first, _ := utf8.DecodeRuneInString(source[0])
	opens := func(i int) bool {
		return i == 0 && (kind != Term || !unicode.IsLower(first)) || i > 0 && strings.Trim(tokens[i-1], `.!?¿¡:"“«—`) == ""
	}
	capital := func(i int) bool { return i >= 0 && i < len(tokens) && IsCapitalised(tokens[i]) }
	for i, token := range tokens {
		plain := capital(i) && !HasInnerCapital(token)
		if weight == 0 || plain && opens(i) {
			continue
		}
		c.anywhere.vote(words[i], token, weight)
		if !plain || kind != Name && !capital(i+1) && (!capital(i-1) || opens(i-1)) {
			c.alone.vote(words[i], token, weight)
		}
	}
}

// Form returns how word is written within a text, or "" if that is not known.
// inName asks for its spelling as part of a name.
func (c *Truecaser) Form(word Word, inName bool) string {
	forms := c.alone.forms
	if inName {
		forms = c.anywhere.forms
	}
	if int(word) >= len(forms) {
		return ""
	}
	return forms[word]
}
