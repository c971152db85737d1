package order

import (
	"hash/fnv"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// token is what the model sees of a source word, as hashes.
type token struct {
	word, ending, short uint32 // the word, and its last three and two characters
	class               uint32 // the word if it is a function word, or else 0
	tag                 uint32 // its induced class
	wall                bool   // a reordering wall, as in Moses: nothing moves across it
}

func newToken(side *bitext.Side, classes *wordclass.Map, word bitext.Word) token {
	hash := func(s string) uint32 {
		h := fnv.New32a()
		_, _ = h.Write([]byte(s))
		return h.Sum32()
	}
	spelling := side.Words[word]
	t := token{word: hash(spelling), ending: hash(bitext.Ending(spelling, 3)), short: hash(bitext.Ending(spelling, 2))}
	t.tag = classes.Of[word] + 3
	switch {
	case side.IsFunction(word) || bitext.IsPunctuation(spelling):
		t.class, t.ending, t.short, t.tag = t.word, t.word, t.word, t.word
		t.wall = bitext.IsPunctuation(spelling) && strings.Trim(spelling, "-/'&") != ""
	case strings.Trim(spelling, "0123456789.,") == "":
		t.ending, t.short, t.tag = 1, 1, 1
	}
	return t
}

// sentence is a source text.
type sentence []token

// at returns token i, or a stand-in for the edge of the text.
func (s sentence) at(i int) token {
	if i < 0 || i >= len(s) {
		return token{word: 2, ending: 2, short: 2, class: 2, tag: 2}
	}
	return s[i]
}

// hashFeatures appends the weight row of each feature, by the hashing trick. A feature is a triple
// of values, and its template is its position in the list.
func hashFeatures(rows []uint32, bits int, triples [][3]uint32) []uint32 {
	for i, t := range triples {
		h := uint64(i+1) * 0xD6E8FEB86659FD93
		for _, value := range t {
			h = (h ^ h>>32 ^ uint64(value)) * 0x9E3779B97F4A7C15
		}
		rows = append(rows, uint32(h>>(64-bits)))
	}
	return rows
}

// swapFeatures appends the features for whether the translations of the words i < j swap places.
func (s sentence) swapFeatures(rows []uint32, i, j int) []uint32 {
	var between uint32 // the first function word between them
	for k := j - 1; k > i; k-- {
		if s[k].class != 0 {
			between = s[k].class
		}
	}
	a, b, before, after, distance := s[i], s[j], s.at(i-1), s.at(j+1), uint32(min(j-i, 4))
	apart := min(between, 1)
	return hashFeatures(rows, swapBits, [][3]uint32{
		{between, distance}, {apart, a.class, b.class}, {between, a.class, b.class},
		{apart, a.word}, {apart, b.word}, {apart, a.ending}, {apart, b.ending},
		{apart, a.short, b.short}, {apart, a.word, b.word}, {apart, a.word, b.short}, {apart, a.short, b.word},
		{apart, before.class, after.class}, {apart, a.word, before.class}, {apart, b.word, after.class},
		{apart, b.short, after.short}, {apart, distance, s[i+1].short}, {apart, distance, s[j-1].short},
		{apart, a.word, s[i+1].word}, {apart, b.word, s[j-1].word},
		{apart, a.tag, b.tag}, {apart, a.tag, before.tag}, {apart, b.tag, after.tag}, {apart, a.tag, s[i+1].tag}, {apart, b.tag, s[j-1].tag},
	})
}

// joinFeatures appends the features for what is inserted between the translations of the words i and j.
func (s sentence) joinFeatures(rows []uint32, i, j int) []uint32 {
	a, b, before, after := s[i], s[j], s.at(j-1), s.at(j+1)
	step := uint32(max(-2, min(2, j-i)))
	back := step >> 31
	return hashFeatures(rows, joinBits, [][3]uint32{
		{step}, {step, a.class, b.class}, {step, before.class, after.class},
		{back, b.word}, {back, b.ending}, {back, b.short}, {back, a.word}, {back, a.ending},
		{back, a.short, b.short}, {back, a.word, b.word}, {back, b.word, before.class}, {back, a.word, b.short},
		{back, before.short, b.short}, {back, before.word, b.word},
		{back, b.tag}, {back, a.tag}, {back, a.tag, b.tag}, {back, before.tag, b.tag},
	})
}
