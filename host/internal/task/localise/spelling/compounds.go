package spelling

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	// maxLinkLetters is the most letters in a linking element, such as the s of "Altersstruktur".
	maxLinkLetters = 2
	// A language counts as compounding if it writes this share of adjacent words as one. Less is alignment noise.
	minCompoundRate = 0.01
	// smoothing is the pseudo-count with which a word's rate of compounding backs off to its ending's, and that to the language's.
	smoothing = 3
)

// Compounds splits and joins the two-part compounds of one language.
type Compounds struct {
	side   *bitext.Side
	counts []float32 // by word
	// links counts the linking elements that follow a first part, by that part and by its ending.
	links map[string]map[string]int
	// rates counts how often a word of the other language starts a compound, by that word and by its ending.
	rates map[string]compoundRate
	share float32
}

type compoundRate struct{ joined, seen float32 }

// backoffKeys returns the keys of a word's statistics, the more general first: its ending, then itself.
func backoffKeys(word string) [2]string { return [2]string{"-" + bitext.Ending(word, 2), word} }

// LearnCompounds learns the compounds of side, which is one of c's, from the given pairs.
// It returns nil if the language has few.
func LearnCompounds(c *bitext.Corpus, side *bitext.Side, pairs []int) *Compounds {
	m := &Compounds{side: side, counts: side.Counts(pairs), links: map[string]map[string]int{}, rates: map[string]compoundRate{}}
	var all compoundRate
	m.adjacent(c, pairs, func(_, _, _ string, joined bool) { all.add(joined) })
	m.share = all.joined / (all.seen + 1)
	if m.share < minCompoundRate {
		return nil
	}
	m.adjacent(c, pairs, func(word, first, link string, joined bool) {
		for _, key := range backoffKeys(word) {
			h := m.rates[key]
			h.add(joined)
			m.rates[key] = h
		}
		if !joined {
			return
		}
		for _, key := range backoffKeys(first) {
			if m.links[key] == nil {
				m.links[key] = map[string]int{}
			}
			m.links[key][link]++
		}
	})
	return m
}

func (h *compoundRate) add(joined bool) {
	h.seen++
	if joined {
		h.joined++
	}
}

// adjacent calls found with the first of each two adjacent content words of the other
// language and, if they are joined in one compound, its first part and link.
func (m *Compounds) adjacent(c *bitext.Corpus, pairs []int, found func(word, first, link string, joined bool)) {
	other := &c.Source
	if m.side == other {
		other = &c.Target
	}
	for _, p := range pairs {
		var partners [bitext.MaxTokens]uint8 // one more than the position of each word's translation
		for _, link := range c.Links(p) {
			if other == &c.Target {
				link.Source, link.Target = link.Target, link.Source
			}
			partners[link.Source] = link.Target + 1
		}
		words := other.Text(p)
		for i := 1; i < len(words); i++ {
			if partners[i-1] == 0 || partners[i] == 0 || other.IsFunction(words[i-1]) || other.IsFunction(words[i]) {
				continue
			}
			var first, link string
			if partners[i-1] == partners[i] {
				first, link, _ = m.Split(m.side.Words[m.side.Text(p)[partners[i]-1]])
			}
			found(other.Words[words[i-1]], first, link, first != "")
		}
	}
}

// Split splits a compound by corpus frequency (Koehn and Knight, 2003): into the two words with the
// highest product of counts, and the linking element between them. first is empty if there is no split.
func (m *Compounds) Split(word string) (first, link, second string) {
	count := func(part string) float32 {
		if w, ok := m.side.Find(part); ok && int(w) < len(m.counts) && !m.side.IsFunction(w) && utf8.RuneCountInString(part) >= minLetters {
			return m.counts[w]
		}
		return 0
	}
	if !Eligible(word) {
		return "", "", ""
	}
	best := float32(1)
	for cut := range word {
		tail := count(word[cut:])
		for n := 0; tail > 0 && n <= maxLinkLetters; n++ {
			between := bitext.Ending(word[:cut], n)
			head := strings.TrimSuffix(word[:cut], between)
			if score := count(head) * tail / float32(1+n); score > best {
				best, first, link, second = score, head, between, word[cut:]
			}
		}
	}
	return first, link, second
}

// Join returns the compound of two words, with the link that the first most often takes.
func (m *Compounds) Join(first, second string) string {
	link := ""
	for _, key := range backoffKeys(first) {
		counts := m.links[key]
		for other, count := range counts {
			if count > counts[link] || count == counts[link] && other < link {
				link = other
			}
		}
	}
	return first + link + second
}

// Propensity returns log p(compound | word) / p(compound), for a word of the other language as the first part.
func (m *Compounds) Propensity(word string) float32 {
	p := m.share
	for _, key := range backoffKeys(word) {
		p = (m.rates[key].joined + smoothing*p) / (m.rates[key].seen + smoothing)
	}
	return float32(math.Log(float64(p / m.share)))
}
