package spelling

import (
	"cmp"
	"maps"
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
	fullRuleProbability = 0.4
	// A source word counts fully from this many occurrences. A rarer one has had little chance to show its forms.
	fullCount = 20
	// classSmoothing is the pseudo-count with which the rules of a class back off to those of all words.
	classSmoothing = 2
	// maxRules is the most rules kept for one ending, since each adds a translation option.
	maxRules = 5
	// maxSiblings is the most translations of one word that are compared, which takes quadratic time.
	maxSiblings = 50
)

// Endings holds suffix rules: the other endings that a word with a given ending can take.
type Endings map[string]*paradigm

// paradigm counts the translations with one ending.
type paradigm struct {
	Seen    tally
	Changes []change // the likeliest first
}

// change counts the translations that have a sibling with another ending.
type change struct {
	Ending string
	Seen   tally
}

// tally is a weighted count, in all and by the class of the source word.
type tally struct {
	All     float32
	ByClass []classCount
}

type classCount struct {
	class uint32
	count float32
}

func (t *tally) position(class uint32) int {
	return slices.IndexFunc(t.ByClass, func(c classCount) bool { return c.class == class })
}

func (t *tally) add(class uint32, weight float32) {
	at := t.position(class)
	if at < 0 {
		at, t.ByClass = len(t.ByClass), append(t.ByClass, classCount{class: class})
	}
	t.All += weight
	t.ByClass[at].count += weight
}

func (t *tally) of(class uint32) float32 {
	if at := t.position(class); at >= 0 {
		return t.ByClass[at].count
	}
	return 0
}

func (p *paradigm) probability(c change) float32 { return c.Seen.All / (p.Seen.All + 2) }

// LearnEndings learns from translations of one source word that differ only at their
// ends, as "rojo" and "rojas" do. The probability of a change is the share of the
// pairs with the old ending that have such a sibling with the new. It is also kept for each class of
// source word, since an adjective's translation changes its gender and a noun's does not.
func LearnEndings(pairs []Pair, describe Describer) Endings {
	translations, endings := bySource(pairs), Endings{}
	for _, source := range slices.Sorted(maps.Keys(translations)) {
		class, count := describe(source)
		endings.observe(translations[source], translations[source], class, count)
	}
	return endings.pruned()
}

// LearnAnalogies learns how a translation changes when its source word gains a suffix: as "cat" is
// to "cats", "gato" is to "gatos". The class of a rule is the longer word's SuffixClass.
func LearnAnalogies(pairs []Pair, describe Describer) Endings {
	translations, endings := bySource(pairs), Endings{}
	for _, source := range slices.Sorted(maps.Keys(translations)) {
		_, count := describe(source)
		for n := 1; n <= maxChange; n++ {
			if base := strings.TrimSuffix(source, bitext.Ending(source, n)); translations[base] != nil {
				endings.observe(translations[base], translations[source], SuffixClass(source), count)
				break
			}
		}
	}
	return endings.pruned()
}

// SuffixClass returns a word's last letter, which stands for its suffix.
func SuffixClass(word string) uint32 {
	last, _ := utf8.DecodeLastRuneInString(word)
	return uint32(last)
}

// Describer gives the class and the count of a source word.
type Describer func(source string) (class uint32, count float32)

func bySource(pairs []Pair) map[string][]string {
	translations := map[string][]string{}
	for _, pair := range pairs {
		if len(translations[pair.Source]) < maxSiblings {
			translations[pair.Source] = append(translations[pair.Source], pair.Target)
		}
	}
	return translations
}

// observe counts which forms of each word are among the others. count is that of their source word.
func (e Endings) observe(words, others []string, class uint32, count float32) {
	weight := min(1, count/fullCount)
	for _, word := range words {
		ending := bitext.Ending(word, endingLength)
		if e[ending] == nil {
			e[ending] = &paradigm{}
		}
		p := e[ending]
		p.Seen.add(class, weight)
		for _, other := range others {
			if changed, ok := strings.CutPrefix(other, strings.TrimSuffix(word, ending)); ok && other != word && isForm(word, other) {
				p.change(changed).Seen.add(class, weight)
			}
		}
	}
}

// isForm reports whether two words differ only in a short suffix and in accents, which a suffix may move.
func isForm(word, other string) bool {
	return DifferInSuffix(string(bitext.StripAccents(word)), string(bitext.StripAccents(other)), maxChange)
}

// pruned drops the unlikely rules.
func (e Endings) pruned() Endings {
	for ending, p := range e {
		p.Changes = slices.DeleteFunc(p.Changes, func(c change) bool { return c.Seen.All <= 1 || p.probability(c) < minRuleProbability })
		slices.SortStableFunc(p.Changes, func(a, b change) int { return cmp.Compare(b.Seen.All, a.Seen.All) })
		p.Changes = p.Changes[:min(len(p.Changes), maxRules)]
		if len(p.Changes) == 0 {
			delete(e, ending)
		}
	}
	return e
}

// change returns the change to an ending, which it adds if that is new.
func (p *paradigm) change(ending string) *change {
	at := slices.IndexFunc(p.Changes, func(c change) bool { return c.Ending == ending })
	if at < 0 {
		at, p.Changes = len(p.Changes), append(p.Changes, change{Ending: ending})
	}
	return &p.Changes[at]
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

// Form is another form of a word, with the log probability of its change among all words and within a class.
type Form struct {
	Word              string
	Score, ClassScore float32
}

// Inflect returns the other forms that a word may have, as the translation of a source word of the given class.
func (e Endings) Inflect(word string, class uint32) (forms []Form) {
	ending := bitext.Ending(word, endingLength)
	p := e[ending]
	if p == nil || !Eligible(word) {
		return nil
	}
	score := func(probability float32) float32 {
		return float32(math.Log(min(1, float64(probability)/fullRuleProbability)))
	}
	for _, c := range p.Changes {
		inClass := (c.Seen.of(class) + classSmoothing*p.probability(c)) / (p.Seen.of(class) + classSmoothing)
		forms = append(forms, Form{strings.TrimSuffix(word, ending) + c.Ending, score(p.probability(c)), score(inClass)})
	}
	return forms
}
