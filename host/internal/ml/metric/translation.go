package metric

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// The positions of a label's statistics in a row of Scores.Units.
const (
	atLabels = iota
	atExact
	atHypothesis // tokens
	atReference
	atMeteor
	atWordEdits
	atBagErrors
	atShiftEdits
	atShiftLength
	atMatches                             // for each n-gram order
	atTotals      = atMatches + nistOrder // n-grams of the hypothesis, for each order
	atInformation = atTotals + nistOrder  // of the matches, for each order
	atCharacters  = atInformation + nistOrder
	statistics    = atCharacters + 3*chrfOrder
)

const nistOrder, chrfOrder = 5, 6

// TranslationMeasures returns the measures of Translations. All but NIST are percentages.
func TranslationMeasures() []Measure {
	percent := func(name string, part, whole int, isError bool) Measure {
		return Measure{Name: name, LowerIsBetter: isError, Of: func(s []float64) float64 { return 100 * Share(s[part], s[whole]) }}
	}
	return []Measure{
		{Name: "chrf", Of: func(s []float64) float64 { return chrF(s[atCharacters:]) }},
		percent("exact", atExact, atLabels, false),
		{Name: "bleu", Of: func(s []float64) float64 { return bleu(s, 4) }},
		{Name: "bleu2", Of: func(s []float64) float64 { return bleu(s, 2) }},
		percent("meteor", atMeteor, atLabels, false),
		{Name: "nist", Of: nist},
		percent("per", atBagErrors, atReference, true),
		percent("wer", atWordEdits, atReference, true),
		percent("ter", atShiftEdits, atShiftLength, true),
	}
}

// Translations scores each hypothesis against its one reference, in lower case. BLEU,
// chrF and TER are sacrebleu's, with its defaults. NIST and METEOR are NLTK's on BLEU's
// tokens, and METEOR matches words and then their stems, but no synonyms.
func Translations(hypotheses, references []string, stem func(string) string) *Scores {
	scores := &Scores{Unit: "labels", Measures: TranslationMeasures()}
	tokenised := make([][]string, len(references))
	frequency := map[string]float64{} // of each n-gram in all references; the empty one counts their words
	for i, reference := range references {
		tokenised[i] = tokens13a(strings.ToLower(reference))
		frequency[""] += float64(len(tokenised[i]))
		for n := 1; n <= nistOrder; n++ {
			for _, gram := range wordGrams(tokenised[i], n) {
				frequency[gram]++
			}
		}
	}
	for i, ref := range tokenised {
		hypothesis, reference := strings.ToLower(hypotheses[i]), strings.ToLower(references[i])
		hyp, row := tokens13a(hypothesis), make([]float64, statistics)
		if slices.Equal(hyp, ref) {
			row[atExact] = 1
		}
		row[atLabels], row[atHypothesis], row[atReference] = 1, float64(len(hyp)), float64(len(ref))
		for n := range nistOrder {
			grams := wordGrams(hyp, n+1)
			row[atTotals+n] = float64(len(grams))
			for _, gram := range common(grams, wordGrams(ref, n+1)) {
				row[atMatches+n]++
				row[atInformation+n] += math.Log2(frequency[gram[:max(0, strings.LastIndexByte(gram, ' '))]] / frequency[gram])
			}
		}
		row[atMeteor] = meteor(hyp, ref, stem)
		row[atWordEdits] = float64(editTable(hyp, ref)[len(hyp)][len(ref)])
		row[atBagErrors] = float64(max(len(hyp), len(ref))) - row[atMatches]
		row[atShiftEdits] = float64(shiftEdits(strings.Fields(hypothesis), strings.Fields(reference)))
		row[atShiftLength] = float64(len(strings.Fields(reference)))
		countCharacters(row[atCharacters:], hypothesis, reference)
		scores.Units = append(scores.Units, row)
	}
	return scores
}

// ChrF returns the chrF of one hypothesis, from 0 to 100.
func ChrF(hypothesis, reference string) float64 {
	var counts [3 * chrfOrder]float64
	countCharacters(counts[:], hypothesis, reference)
	return chrF(counts[:])
}

// tokens13a cuts text as mteval-v13a does: at spaces and around ASCII punctuation, but
// not at an apostrophe, a point or comma between digits, or a hyphen that follows no digit.
func tokens13a(text string) []string {
	digit := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	var spaced []byte
	for i, b := range []byte(text) {
		if strings.IndexByte("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~", b) >= 0 ||
			(b == '.' || b == ',') && (!digit(i-1) || !digit(i+1)) || b == '-' && digit(i-1) {
			spaced = append(spaced, ' ', b, ' ')
		} else {
			spaced = append(spaced, b)
		}
	}
	return strings.Fields(string(spaced))
}

func wordGrams(words []string, n int) (grams []string) {
	for i := n; i <= len(words); i++ {
		grams = append(grams, strings.Join(words[i-n:i], " "))
	}
	return grams
}

// common returns the intersection of two multisets, which it sorts. It overwrites the first.
func common(a, b []string) []string {
	slices.Sort(a)
	slices.Sort(b)
	both := a[:0]
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			both, a, b = append(both, a[0]), a[1:], b[1:]
		}
	}
	return both
}

// countCharacters sets three counts for each order: the character n-grams of the hypothesis, of the reference and of both.
func countCharacters(counts []float64, hypothesis, reference string) {
	letters := func(text string) []rune { return slices.DeleteFunc([]rune(text), unicode.IsSpace) }
	hyp, ref := letters(hypothesis), letters(reference)
	taken := make([]uint, len(ref)) // a bit for each order whose n-gram at that position has a match
	var both [chrfOrder]float64
	for i, first := range hyp {
		var matched uint
		for j, other := range ref {
			if first != other {
				continue
			}
			n := 1
			for n < min(chrfOrder, len(hyp)-i, len(ref)-j) && hyp[i+n] == ref[j+n] {
				n++
			}
			free := (1<<n - 1) &^ (matched | taken[j])
			matched, taken[j] = matched|free, taken[j]|free
		}
		for n := range both {
			both[n] += float64(matched >> n & 1)
		}
	}
	for n := range min(chrfOrder, len(ref)) {
		counts[3*n], counts[3*n+1], counts[3*n+2] = float64(max(0, len(hyp)-n)), float64(len(ref)-n), both[n]
	}
}

// chrF (Popović, 2015) is the F₂ of the mean precision and the mean recall of
// character n-grams, over the orders that both sides have.
func chrF(counts []float64) float64 {
	var precision, recall, orders float64
	for n := range chrfOrder {
		if hyp, ref, both := counts[3*n], counts[3*n+1], counts[3*n+2]; hyp > 0 && ref > 0 {
			precision, recall, orders = precision+both/hyp, recall+both/ref, orders+1
		}
	}
	return 100 * Share(5*precision*recall, orders*(4*precision+recall))
}

// bleu (Papineni and others, 2002) is the geometric mean of the n-gram precisions,
// times the brevity penalty. With exponential smoothing, the k-th order
// without a match counts 1/2ᵏ of one.
func bleu(s []float64, order int) float64 {
	if s[atMatches] == 0 || s[atTotals+order-1] == 0 {
		return 0
	}
	sum, smoothed := 0.0, 1.0
	for n := range order {
		matches := s[atMatches+n]
		if matches == 0 {
			smoothed /= 2
			matches = smoothed
		}
		sum += math.Log(matches / s[atTotals+n])
	}
	return 100 * math.Exp(sum/float64(order)+min(0, 1-s[atReference]/s[atHypothesis]))
}

// nist (Doddington, 2002) sums the mean information of each order's n-grams.
// Its penalty is ½ at two thirds of the reference's length.
func nist(s []float64) (sum float64) {
	for n := range nistOrder {
		sum += Share(s[atInformation+n], s[atTotals+n])
	}
	shortfall := math.Log(min(1, Share(s[atHypothesis], s[atReference]))) / math.Log(1.5)
	return sum * math.Pow(0.5, shortfall*shortfall)
}

// meteor (Banerjee and Lavie, 2005) is the harmonic mean of precision and recall
// that weighs recall nine times, less a penalty of ½·(chunks/matches)³.
func meteor(hyp, ref []string, stem func(string) string) float64 {
	partners, taken := make([]int, len(hyp)), make([]bool, len(ref)) // one more than each word's position in ref
	for _, key := range []func(string) string{func(word string) string { return word }, stem} {
		for i, word := range slices.Backward(hyp) {
			for j := len(ref) - 1; j >= 0 && partners[i] == 0; j-- {
				if !taken[j] && key(word) == key(ref[j]) {
					partners[i], taken[j] = j+1, true
				}
			}
		}
	}
	var matches, chunks float64
	for i, partner := range partners {
		if partner == 0 {
			continue
		}
		matches++
		if i == 0 || partners[i-1] == 0 || partners[i-1]+1 != partner {
			chunks++
		}
	}
	return Share(matches, 0.9*float64(len(ref))+0.1*float64(len(hyp))) * (1 - 0.5*math.Pow(Share(chunks, matches), 3))
}
