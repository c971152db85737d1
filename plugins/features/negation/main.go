// The negation plugin marks what lies in the scope of a negation cue: the next few
// words of the cue's sentence, up to a "but" or a semicolon. A negated word is a
// feature of its own, so "not clean" can teach another label than "clean".
package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/sdk"
)

const english = "no not never none nor neither without cannot absent denies denied lacks lacking hardly"

var plugin = sdk.Plugin[sdk.Features]{
	Name:    "negation",
	Summary: "marks candidates and words in the scope of a negation cue",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params: []sdk.Param{
		sdk.String("cues", english, "the words that negate, parted by spaces; one that ends in n't always does"),
		sdk.String("stops", "but however although except", "the words that end a scope"),
		sdk.Int("scope", 5, "the most words that a cue negates").Between(1, 100),
		sdk.Float("weight", 0.3, "the value of each feature").AtLeast(0),
	},
	New: func(v sdk.Values) (sdk.Features, error) {
		n := negation{roles: map[string]role{}, scope: v.Int("scope"), weight: float32(v.Float("weight"))}
		for word := range strings.FieldsSeq(strings.ToLower(v.String("stops"))) {
			n.roles[word] = stop
		}
		for word := range strings.FieldsSeq(strings.ToLower(v.String("cues"))) {
			n.roles[word] = cue
		}
		return n, nil
	},
}

func init() { sdk.Register(plugin) }

func main() {}

type role int

const (
	plain role = iota
	cue
	stop
)

type negation struct {
	roles  map[string]role
	scope  int
	weight float32
}

func (n negation) roleOf(word string) role {
	if strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t") {
		return cue
	}
	return n.roles[word]
}

func (n negation) Extract(d sdk.Document, candidates []sdk.Candidate) (features []sdk.Feature, _ error) {
	for i, c := range candidates {
		// Only a cue within one scope before the candidate can reach it.
		left := 0
		for at := max(0, int(c.Lo)-n.scope); at < int(c.Hi); at++ {
			if left > 0 && endsScope(d, at) {
				left = 0
			}
			word := strings.ToLower(d.Text[d.Words[at].Start:d.Words[at].End])
			switch role := n.roleOf(word); {
			case role == cue:
				left = n.scope
			case role == stop || left == 0:
				left = 0
			default:
				left--
				if at == int(c.Lo) {
					features = append(features, sdk.Feature{Candidate: uint32(i), Name: "negated", Value: n.weight})
				}
				if at >= int(c.Lo) {
					features = append(features, sdk.Feature{Candidate: uint32(i), Name: "not " + word, Value: n.weight})
				}
			}
		}
	}
	return features, nil
}

// endsScope reports whether a semicolon or the start of a sentence lies between a word and the one before it.
func endsScope(d sdk.Document, word int) bool {
	from, to := d.Words[word-1].End, d.Words[word].Start
	next, _ := slices.BinarySearchFunc(d.Sentences, from, func(s sdk.Range, at uint32) int { return cmp.Compare(s.Start, at) })
	return next < len(d.Sentences) && d.Sentences[next].Start <= to || strings.Contains(d.Text[from:to], ";")
}
