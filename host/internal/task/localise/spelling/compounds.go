package spelling

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	longestLink = 2 // the letters between the parts of a compound, as the s of "Altersstruktur"
	// productive is the share of adjacent words that a language must write as one, to count as compounding.
	productive = 0.01
)

// Compounds knows how one language writes as one word what the other writes as two.
type Compounds struct {
	side   *bitext.Side
	counts []float32 // by word
	// links counts the letters that follow a first part, by that part and by its ending.
	links map[string]map[string]int
	// habits counts how often a word of the other language starts a compound, by that word and by its ending.
	habits map[string]habit
	share  float32
}

type habit struct{ joined, seen float32 }

// keys returns what a word is known by, the more general first.
func keys(word string) [2]string { return [2]string{"-" + bitext.Ending(word, 2), word} }

// LearnCompounds learns the compounds of side, which is one of c's, from the given pairs.
// It returns nil if the language has few.
func LearnCompounds(c *bitext.Corpus, side *bitext.Side, pairs []int) *Compounds {
	m := &Compounds{side: side, counts: side.Counts(pairs), links: map[string]map[string]int{}, habits: map[string]habit{}}
	var all habit
	m.adjacent(c, pairs, func(_, _, _ string, joined bool) { all.add(joined) })
	if m.share = all.joined / (all.seen + 1); m.share < productive {
		return nil
	}
	m.adjacent(c, pairs, func(word, first, link string, joined bool) {
		for _, key := range keys(word) {
			h := m.habits[key]
			h.add(joined)
			m.habits[key] = h
		}
		if !joined {
			return
		}
		for _, key := range keys(first) {
			if m.links[key] == nil {
				m.links[key] = map[string]int{}
			}
			m.links[key][link]++
		}
	})
	return m
}

func (h *habit) add(joined bool) {
	if h.seen++; joined {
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
		var partners [bitext.MaxTokens]uint8 // one more than the place of each word's translation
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

// Split returns the two words of the corpus that a word is most likely made of, which are
// those with the highest product of counts, and the letters between them. first is empty if there are none.
func (m *Compounds) Split(word string) (first, link, second string) {
	count := func(part string) float32 {
		if w, ok := m.side.Find(part); ok && int(w) < len(m.counts) && !m.side.IsFunction(w) && utf8.RuneCountInString(part) >= shortest {
			return m.counts[w]
		}
		return 0
	}
	if !Fits(word) {
		return "", "", ""
	}
	best := float32(1)
	for cut := range word {
		tail := count(word[cut:])
		for n := 0; tail > 0 && n <= longestLink; n++ {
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
	for _, key := range keys(first) {
		counts := m.links[key]
		for other, count := range counts {
			if count > counts[link] || count == counts[link] && other < link {
				link = other
			}
		}
	}
	return first + link + second
}

// Readiness returns how much likelier than others a word of the other language is to start a compound, as a logarithm.
func (m *Compounds) Readiness(word string) float32 {
	const smoothing = 3
	p := m.share
	for _, key := range keys(word) {
		p = (m.habits[key].joined + smoothing*p) / (m.habits[key].seen + smoothing)
	}
	return float32(math.Log(float64(p / m.share)))
}
