package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
)

const (
	ruleOrder = 5   // of the n-gram model over rules
	maxEdits  = 0.5 // the share of a cognate's letters that may differ
	beam      = 8
	margin    = 7 // how far below the best a partial spelling is still followed
)

// rule writes one source letter, seen with the letter after it, as any number of target letters.
type rule struct {
	letters [2]rune
	written string
}

// Cognates spells source words in the target language. It is an n-gram model over
// the rules that spell the cognates of the training data, letter by letter.
type Cognates struct {
	// Examples is how many pairs it has learned from.
	Examples int

	model   *ngram.Model
	rules   []rule
	byInput map[[2]rune][]uint32 // the rules that are not rare
}

// LearnCognates learns from those pairs that are spelled alike.
func LearnCognates(pairs []Pair) *Cognates {
	c := &Cognates{byInput: map[[2]rune][]uint32{}}
	counter, numbers := ngram.NewCounter(ruleOrder, 2*len(pairs)), map[rule]uint32{}
	var counts, sequence []uint32
	for _, pair := range pairs {
		sequence = sequence[:0]
		for _, r := range rulesOf(pair) {
			number, ok := numbers[r]
			if !ok {
				number = uint32(len(c.rules))
				numbers[r], c.rules, counts = number, append(c.rules, r), append(counts, 0)
			}
			counts[number]++
			sequence = append(sequence, number)
		}
		if len(sequence) > 0 {
			counter.Add(sequence, 1)
			c.Examples++
		}
	}
	totals := map[[2]rune]uint32{}
	for number, r := range c.rules {
		totals[r.letters] += counts[number]
	}
	for number, r := range c.rules {
		if counts[number]*300 >= totals[r.letters] {
			c.byInput[r.letters] = append(c.byInput[r.letters], uint32(number))
		}
	}
	c.model = counter.Model(len(c.rules))
	return c
}

// input returns letter i of a word and the one after it, or 0 at the end.
func input(letters []rune, i int) [2]rune {
	if i+1 < len(letters) {
		return [2]rune{letters[i], letters[i+1]}
	}
	return [2]rune{letters[i]}
}

// rulesOf aligns a pair's letters by edit distance, and returns a rule for each
// source letter, or none if the words are too far apart. Accents cost nothing.
func rulesOf(pair Pair) []rule {
	source, target := []rune(pair.Source), []rune(pair.Target)
	from, to := bitext.Bare(pair.Source), bitext.Bare(pair.Target)
	if len(from) != len(source) || len(to) != len(target) || ShapeOf(from).Likeness(ShapeOf(to)) < 0.25 {
		return nil
	}
	var cost [longest + 1][longest + 1]uint8
	change := func(i, j int) uint8 {
		if from[i-1] == to[j-1] {
			return cost[i-1][j-1]
		}
		return cost[i-1][j-1] + 1
	}
	for i := range len(from) + 1 {
		for j := range len(to) + 1 {
			if cost[i][j] = uint8(i + j); i > 0 && j > 0 {
				cost[i][j] = min(change(i, j), cost[i-1][j]+1, cost[i][j-1]+1)
			}
		}
	}
	if float32(cost[len(from)][len(to)]) > maxEdits*float32(max(len(from), len(to))) {
		return nil
	}
	rules := make([]rule, len(from))
	for i, j, end := len(from), len(to), len(to); i > 0; {
		switch {
		case j > 0 && cost[i][j] == cost[i][j-1]+1:
			j--
			continue
		case cost[i][j] != cost[i-1][j]+1:
			j--
		}
		if i--; i == 0 {
			j = 0
		}
		rules[i], end = rule{input(source, i), string(target[j:end])}, j
	}
	return rules
}

// Guess is a word that has been made up, with its log probability.
type Guess struct {
	Word  string
	Score float32
}

// Spell returns up to n spellings of a word that Fits, best first. Their scores are
// relative to the best. It returns none if the model knows too few of the word's letters.
func (c *Cognates) Spell(word string, n int) (guesses []Guess) {
	type partial struct {
		state  ngram.State
		score  float32
		before int // in partials
		rule   *rule
	}
	letters, unseen := []rune(word), 0
	partials, lo := append(make([]partial, 0, 256), partial{state: c.model.Start()}), 0
	for i := range letters {
		hi, numbers := len(partials), c.byInput[input(letters, i)]
		if numbers == nil {
			unseen++
			for at, copied := lo, (&rule{written: string(letters[i])}); at < hi; at++ {
				partials = append(partials, partial{0, partials[at].score, at, copied})
			}
		}
		best := float32(-1e30)
		for at := lo; at < hi; at++ {
			for _, number := range numbers {
				score, state := c.model.Score(partials[at].state, number)
				if i == len(letters)-1 {
					last, _ := c.model.Score(state, ngram.End)
					score += last
				}
				if score += partials[at].score; score > best-margin {
					best, partials = max(best, score), append(partials, partial{state, score, at, &c.rules[number]})
				}
			}
		}
		slices.SortStableFunc(partials[hi:], func(a, b partial) int { return cmp.Compare(b.score, a.score) })
		partials, lo = partials[:min(len(partials), hi+beam)], hi
	}
	if 3*unseen > len(letters) {
		return nil
	}
	parts := make([]string, len(letters))
	for _, last := range partials[lo:] {
		for i, p := len(letters)-1, last; i >= 0; i, p = i-1, partials[p.before] {
			parts[i] = p.rule.written
		}
		guess := Guess{strings.Join(parts, ""), last.score - partials[lo].score}
		if len(guesses) < n && guess.Word != "" && guess.Score > -margin && !slices.ContainsFunc(guesses, func(g Guess) bool { return g.Word == guess.Word }) {
			guesses = append(guesses, guess)
		}
	}
	return guesses
}
