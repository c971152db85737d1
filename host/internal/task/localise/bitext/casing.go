package bitext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Casing knows how target words are written where their place asks for no capital.
// It holds an election for each word in one pass, by the Boyer-Moore majority vote.
type Casing struct {
	// alone counts capitals only where no neighbour has one, and so leaves out names of several words.
	alone, anywhere ballots
}

// ballots holds each word's leading spelling, which is empty if there is no evidence.
type ballots struct {
	leaders []string
	leads   []float32
}

func (b *ballots) vote(word Word, spelling string, weight float32) {
	for len(b.leaders) <= int(word) {
		b.leaders, b.leads = append(b.leaders, ""), append(b.leads, 0)
	}
	if b.leaders[word] == spelling {
		b.leads[word] += weight
	} else if b.leads[word] -= weight; b.leads[word] < 0 {
		b.leaders[word], b.leads[word] = strings.Clone(spelling), -b.leads[word]
	}
}

// observe counts the spellings of a translation. A capital at its start says nothing, unless
// it translates a term in lower case.
func (c *Casing) observe(source, tokens []string, words []Word, kind Kind) {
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

// Spelling returns how word is written within a text, or "" if that is not known.
// inName asks for its spelling as part of a name.
func (c *Casing) Spelling(word Word, inName bool) string {
	leaders := c.alone.leaders
	if inName {
		leaders = c.anywhere.leaders
	}
	if int(word) >= len(leaders) {
		return ""
	}
	return leaders[word]
}
