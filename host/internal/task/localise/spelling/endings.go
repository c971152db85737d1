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
	// A suffix rule sees a word's last endingLength letters, and removes or adds up to maxChange: enough for gender and number.
	endingLength, maxChange = 3, 2
	// Rules below this probability mostly come from unrelated words, and are dropped.
	minRuleProbability = 0.03
	// fullRuleProbability is the probability from which a change scores 0. Likelier ones gain nothing, or they
	// would beat the form that was seen wherever endings vary freely.
	fullRuleProbability = 0.2
	// maxRules is the most rules kept for one ending, since each adds a translation option.
	maxRules = 4
	// maxSiblings is the most translations of one word that are compared, which takes quadratic time.
	maxSiblings = 50
)

// Endings holds suffix rules: the other endings that a word with a given ending can take, the likeliest first.
type Endings map[string][]Candidate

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
				if changed, ok := strings.CutPrefix(other, strings.TrimSuffix(word, ending)); ok && other != word && DifferInSuffix(word, other, maxChange) {
					changes[[2]string{ending, changed}]++
				}
			}
		}
	}
	endings := Endings{}
	for change, count := range changes {
		if p := count / (totals[change[0]] + 2); p >= minRuleProbability && count > 1 {
			endings[change[0]] = append(endings[change[0]], Candidate{change[1], float32(math.Log(min(1, p/fullRuleProbability)))})
		}
	}
	for ending, candidates := range endings {
		slices.SortFunc(candidates, func(a, b Candidate) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Word, b.Word)) })
		endings[ending] = candidates[:min(len(candidates), maxRules)]
	}
	return endings
}

// DifferInSuffix reports whether each word has at most n letters after their longest common prefix.
func DifferInSuffix(a, b string, n int) bool {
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
func (e Endings) Inflect(word string) (candidates []Candidate) {
	if !Eligible(word) {
		return nil
	}
	ending := bitext.Ending(word, endingLength)
	for _, change := range e[ending] {
		candidates = append(candidates, Candidate{strings.TrimSuffix(word, ending) + change.Word, change.Score})
	}
	return candidates
}
