package spelling

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	endingLength = 3    // the letters that a change of ending may see and replace
	maxChange    = 2    // the letters that it may take away or add
	rareChange   = 0.03 // changes below this probability are not offered
	// sureChange is the probability from which a change scores 0. Likelier ones gain nothing, or they
	// would beat the form that was seen wherever endings vary freely.
	sureChange  = 0.2
	maxChanges  = 4
	maxSiblings = 50 // the most translations of one word that are compared
)

// Endings holds the other endings that a word with a given ending can take, the likeliest first.
type Endings map[string][]Guess

// LearnEndings learns from translations of one source word that differ only at their
// ends, as "rojo" and "rojas" do. The probability of a change is the share of the
// pairs with the old ending that have such a sibling with the new.
func LearnEndings(pairs []Pair) Endings {
	siblings, totals, changes := map[string][]string{}, map[string]float64{}, map[[2]string]float64{}
	for _, pair := range pairs {
		if len(siblings[pair.Source]) < maxSiblings {
			siblings[pair.Source] = append(siblings[pair.Source], pair.Target)
		}
	}
	for _, words := range siblings {
		for _, word := range words {
			ending := bitext.Ending(word, endingLength)
			totals[ending]++
			for _, other := range words {
				if changed, ok := strings.CutPrefix(other, strings.TrimSuffix(word, ending)); ok && other != word && Near(word, other, maxChange) {
					changes[[2]string{ending, changed}]++
				}
			}
		}
	}
	endings := Endings{}
	for change, count := range changes {
		if p := count / (totals[change[0]] + 2); p >= rareChange && count > 1 {
			endings[change[0]] = append(endings[change[0]], Guess{change[1], float32(math.Log(min(1, p/sureChange)))})
		}
	}
	for ending, guesses := range endings {
		slices.SortFunc(guesses, func(a, b Guess) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Word, b.Word)) })
		endings[ending] = guesses[:min(len(guesses), maxChanges)]
	}
	return endings
}

// Near reports whether at most n letters of each word follow what they have in common at the start.
func Near(a, b string, n int) bool {
	for a != "" && b != "" {
		first, size := utf8.DecodeRuneInString(a)
		if other, _ := utf8.DecodeRuneInString(b); first != other {
			break
		}
		a, b = a[size:], b[size:]
	}
	return utf8.RuneCountInString(a) <= n && utf8.RuneCountInString(b) <= n
}

// Inflect returns the other forms that a word may have.
func (e Endings) Inflect(word string) (guesses []Guess) {
	if !Fits(word) {
		return nil
	}
	ending := bitext.Ending(word, endingLength)
	for _, change := range e[ending] {
		guesses = append(guesses, Guess{strings.TrimSuffix(word, ending) + change.Word, change.Score})
	}
	return guesses
}
