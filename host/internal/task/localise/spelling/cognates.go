package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
)

const (
	// ruleOrder is the order of the n-gram model over rules: enough to span a suffix such as "-tion".
	ruleOrder = 4
	// Two words are cognates if at most maxEdits of their letters differ. Pairs whose bigrams
	// have a Dice coefficient below minDice are rejected before the edit distance is computed.
	maxEdits, minDice = 0.5, 0.25
	// A rule that covers less than one in rareRule occurrences of its letters is taken for an alignment error.
	rareRule = 300
	// The search keeps beam hypotheses, and only those within beamThreshold of the best log probability.
	beam, beamThreshold = 12, 8
)

// rule writes one source letter, seen with the letter after it, as any number of target letters.
type rule struct {
	letters [2]rune
	written string
}

// Cognates transliterates source words with two joint-sequence models. One reads from the
// left. The other reads from the right, and so knows the suffix when it places an accent.
type Cognates struct {
	forward, backward *jointModel
	accents           *ngram.Model
}

// LearnCognates learns from those pairs that are spelled alike. It returns nil if there are fewer than least.
func LearnCognates(pairs []Pair, least int) *Cognates {
	forward, examples := learnJointModel(pairs)
	if examples < least {
		return nil
	}
	mirrored := make([]Pair, len(pairs))
	for i, pair := range pairs {
		mirrored[i] = Pair{reversed(pair.Source), reversed(pair.Target)}
	}
	backward, _ := learnJointModel(mirrored)
	return &Cognates{forward, backward, learnAccents(pairs)}
}

func reversed(word string) string {
	letters := []rune(word)
	slices.Reverse(letters)
	return string(letters)
}

// Transliterate returns up to n cognates of an eligible word, best first. A score is the mean of both
// models' log probabilities and that of its accent, relative to the best.
// There are none if over a third of the letters have no rule.
func (c *Cognates) Transliterate(word string, n int) (candidates []Candidate) {
	add := func(found Candidate) {
		at := slices.IndexFunc(candidates, func(other Candidate) bool { return other.Word == found.Word })
		if at < 0 {
			at, candidates = len(candidates), append(candidates, Candidate{found.Word, accentScore(c.accents, found.Word)})
		}
		// A model that does not find the word counts as if it had just missed its beam.
		candidates[at].Score += (found.Score + beamThreshold) / 2
	}
	for _, found := range c.forward.search(word) {
		add(found)
	}
	for _, found := range c.backward.search(reversed(word)) {
		add(Candidate{reversed(found.Word), found.Score})
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	for i := range slices.Backward(candidates) {
		candidates[i].Score -= candidates[0].Score
	}
	return candidates[:min(n, len(candidates))]
}

// jointModel is an n-gram model over the rules that rewrite the cognates of the training data, letter by letter.
type jointModel struct {
	model   *ngram.Model
	rules   []rule
	byInput map[[2]rune][]uint32 // the rules that are not rare
}

// learnJointModel also returns how many of the pairs are cognates.
func learnJointModel(pairs []Pair) (c *jointModel, examples int) {
	c = &jointModel{byInput: map[[2]rune][]uint32{}}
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
			examples++
		}
	}
	totals := map[[2]rune]uint32{}
	for number, r := range c.rules {
		totals[r.letters] += counts[number]
	}
	for number, r := range c.rules {
		if counts[number]*rareRule >= totals[r.letters] {
			c.byInput[r.letters] = append(c.byInput[r.letters], uint32(number))
		}
	}
	c.model = counter.Model(len(c.rules))
	return c, examples
}

// input returns letter i of a word and the one after it, or 0 at the end.
func input(letters []rune, i int) [2]rune {
	if i+1 < len(letters) {
		return [2]rune{letters[i], letters[i+1]}
	}
	return [2]rune{letters[i]}
}

// rulesOf aligns a pair's letters by Levenshtein distance, and returns a rule for each
// source letter, or none if the words are too far apart. Accents cost nothing.
func rulesOf(pair Pair) []rule {
	source, target := []rune(pair.Source), []rune(pair.Target)
	from, to := bitext.StripAccents(pair.Source), bitext.StripAccents(pair.Target)
	if len(from) != len(source) || len(to) != len(target) || BigramsOf(from).Dice(BigramsOf(to)) < minDice {
		return nil
	}
	var cost [maxLetters + 1][maxLetters + 1]uint8
	change := func(i, j int) uint8 {
		if from[i-1] == to[j-1] {
			return cost[i-1][j-1]
		}
		return cost[i-1][j-1] + 1
	}
	for i := range len(from) + 1 {
		for j := range len(to) + 1 {
			cost[i][j] = uint8(i + j)
			if i > 0 && j > 0 {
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
		i--
		if i == 0 {
			j = 0
		}
		rules[i], end = rule{input(source, i), string(target[j:end])}, j
	}
	return rules
}

// Candidate is a generated word, with its log probability.
type Candidate struct {
	Word  string
	Score float32
}

// search returns the cognates that beam search finds, best first, with log probabilities relative to the best.
func (c *jointModel) search(word string) (candidates []Candidate) {
	type hypothesis struct {
		state  ngram.State
		score  float32
		before int // in partials
		rule   *rule
	}
	letters, unseen := []rune(word), 0
	hypotheses, lo := append(make([]hypothesis, 0, 256), hypothesis{state: c.model.Start()}), 0
	for i := range letters {
		hi, numbers := len(hypotheses), c.byInput[input(letters, i)]
		if numbers == nil {
			unseen++
			for at, copied := lo, (&rule{written: string(letters[i])}); at < hi; at++ {
				hypotheses = append(hypotheses, hypothesis{0, hypotheses[at].score, at, copied})
			}
		}
		best := float32(-1e30)
		for at := lo; at < hi; at++ {
			for _, number := range numbers {
				score, state := c.model.Score(hypotheses[at].state, number)
				if i == len(letters)-1 {
					last, _ := c.model.Score(state, ngram.End)
					score += last
				}
				score += hypotheses[at].score
				if score > best-beamThreshold {
					best, hypotheses = max(best, score), append(hypotheses, hypothesis{state, score, at, &c.rules[number]})
				}
			}
		}
		slices.SortStableFunc(hypotheses[hi:], func(a, b hypothesis) int { return cmp.Compare(b.score, a.score) })
		hypotheses, lo = hypotheses[:min(len(hypotheses), hi+beam)], hi
	}
	if 3*unseen > len(letters) {
		return nil
	}
	parts := make([]string, len(letters))
	for _, last := range hypotheses[lo:] {
		for i, p := len(letters)-1, last; i >= 0; i, p = i-1, hypotheses[p.before] {
			parts[i] = p.rule.written
		}
		candidate := Candidate{strings.Join(parts, ""), last.score - hypotheses[lo].score}
		if candidate.Word != "" && candidate.Score > -beamThreshold && !slices.ContainsFunc(candidates, func(g Candidate) bool { return g.Word == candidate.Word }) {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}
