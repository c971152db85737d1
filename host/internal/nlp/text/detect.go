package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/registry"
)

// The tuned constants of language detection.
const (
	sampleTexts = 200 // texts that detection looks into, spread over the corpus
	sampleWords = 100 // words that it reads of each
	// minStopShare is the share of stop words that running text in a language exceeds.
	minStopShare = 0.05
	// minStopWords is how many different ones in plain ASCII it takes: "dog" and "men" alone are not Danish.
	minStopWords = 3
	// sureStopShare is a share that no other language's text reaches on the English list.
	sureStopShare = 0.3
	// Below these numbers of words, a language that is detected is too often wrong, and none being detected says nothing.
	minWordsToDetect, minWordsToRuleOut = 50, 1000
	// maxTermWords is the mean length of the texts in a list of terms, at most.
	maxTermWords = 4
)

// stopLists keeps each list once it is parsed, since triage detects the language of every candidate.
var stopLists = registry.NewCache()

// Detect returns the language whose stop words are commonest in the texts, or
// "none" if no language's are common.
func Detect(texts ...string) string {
	counts, total := map[string]int{}, 0
	for i := 0; i < len(texts); i += (len(texts) + sampleTexts - 1) / sampleTexts {
		read := 0
		for at := range Words(texts[i]) {
			counts[strings.ToLower(at.Of(texts[i]))]++
			read++
			if read >= sampleWords*sampleTexts/min(len(texts), sampleTexts) {
				break
			}
		}
		total += read
	}
	best, bestShare := "none", minStopShare
	for _, l := range languages {
		stop, err := stopLists.TokenMapNamed(l.stop)
		if err != nil {
			continue
		}
		hits, distinct := 0, 0
		for word := range stop {
			if counts[word] == 0 {
				continue
			}
			hits += counts[word]
			distinct++
			if utf8.RuneCountInString(word) < len(word) {
				distinct += minStopWords
			}
		}
		if share := float64(hits) / float64(total); share > bestShare && (distinct >= minStopWords || l.code == "en") {
			best, bestShare = l.code, share
		}
		if best == "en" && bestShare > sureStopShare {
			break
		}
	}
	return best
}

// OtherLanguage stands for any language without rules.
const OtherLanguage = "other"

// Identify is Detect for telling languages apart. It returns an ISO 639-1 code,
// OtherLanguage, or "" if there is too little text to be sure.
func Identify(texts ...string) string {
	words, _, otherScript := survey(texts)
	if words < minWordsToDetect && !otherScript {
		return ""
	}
	if language := Detect(texts...); language != "none" {
		return language
	}
	if otherScript || words >= minWordsToRuleOut {
		return OtherLanguage
	}
	return ""
}

// AreTerms reports whether the texts are names or terms in the Latin script. Those
// lack stop words, so Identify takes them for OtherLanguage whatever their language is.
func AreTerms(texts ...string) bool {
	words, read, otherScript := survey(texts)
	return !otherScript && words <= maxTermWords*read
}

// survey reads the first texts, and returns the number of their words, their own
// number, and whether most words are in another script than Latin.
func survey(texts []string) (words, read int, otherScript bool) {
	latin := 0
	for ; read < len(texts) && words < minWordsToRuleOut; read++ {
		for word := range Words(texts[read]) {
			first, _ := utf8.DecodeRuneInString(word.Of(texts[read]))
			words++
			if !unicode.IsLetter(first) || unicode.Is(unicode.Latin, first) {
				latin++
			}
		}
	}
	return words, read, 2*latin < words
}
