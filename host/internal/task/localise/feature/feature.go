// Package feature names the features of the log-linear model that ranks translations.
package feature

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Feature is an index into a Vector.
type Feature int

// The features. f is a source phrase and e its translation; all logarithms are natural.
const (
	Direct         Feature = iota // log p(e|f)
	Inverse                       // log p(f|e)
	LexicalDirect                 // log lex(e|f)
	LexicalInverse                // log lex(f|e)
	Unknown                       // words that are copied because they are out of vocabulary
	Phrases                       // the number of phrases
	Words                         // the number of target words
	Distortion                    // the source words jumped over

	LanguageModel // log p(e) by the general model
	EndingModel   // by the model of word endings
	KnownModel    // by the model of the ontology's own translations
	KnownEndings  // by the model of their endings
	ClassModel    // by the model of induced word classes
	KnownClasses  // by the model of the classes in the ontology's own translations
	TermClasses   // by the unigram model of the classes in lexicon entries of several words
	Agreement     // how well each word's ending suits the first of its run of content words

	ClassPrior     // log p(class) of the content words, which the class models' scores contain
	ClassPair      // the pointwise mutual information of the classes of f and e
	KnownClassPair // how much likelier e's classes are for f's among the ontology's own translations

	Missing         // how many content words e has fewer than f
	FunctionDirect  // the share of e's function words in LexicalDirect
	FunctionLetters // their length, by which a contraction such as "del" weighs more than "de"

	Rare       // 1 / the count of the pair
	Terms      // how much likelier e is among lexicon entries, as a logarithm
	Domain     // how much likelier it is in the domain lexicon
	Entry      // phrases that are a whole lexicon entry
	EntryCount // their log count as such
	WholeEntry // the whole label is a lexicon entry
	WholeName  // and it ends with a name
	Topic      // the CL-ESA similarity of e and the label's context

	Known      // how much likelier e is among the ontology's own translations
	KnownPair  // source words in pairs that they hold
	KnownLabel // the whole label is one of them
	Neighbours // how far neighbours with the same words have e too
	Similar    // how far the labels most like this one do

	Spelled         // words that are transliterated as cognates
	Spelling        // their log probability
	Confirmed       // extracted words that the cognate rules give too
	Needless        // for a generated or copied word, the log count of its source in any form
	Unattested      // generated words that are not in the training data
	Inflected       // words that are given another ending
	Inflection      // the log probability of that change
	ClassInflection // and given the class of the source word
	Analogy         // words inflected as their source is from its base form
	NewForm         // inflected words that are not in the training data
	Split           // compounds that are translated by their parts
	Compound        // pairs of words that are joined into one
	Compounding     // the log propensity of such a pair's first word to start a compound
	Variant         // phrases that are looked up under another form of their last word
	Shortened       // those where that form is a prefix, as a singular often is
	ShortHead       // those of them that end with the label's head
	CitationForm    // those of them whose suffix is the ontology's convention
	BaseRatio       // for Shortened, the log ratio of the counts of the two forms
	Dropped         // words that are left out
	Hyphens         // in the translation
	KeptName        // names, codes and numbers that stay as they are

	Order // the reordering model's penalty
	Join  // the log probability of the function words inserted between phrases
	Joins // the number of such insertions

	Count // the number of features
)

// Models is the number of language models, whose features start at LanguageModel.
const Models = int(Agreement-LanguageModel) + 1

// Vector holds a value or a weight for each feature.
type Vector [Count]float32

// Dot returns the sum of the products of v and w.
func (v *Vector) Dot(w *Vector) (sum float32) {
	for f := range v {
		sum += v[f] * w[f]
	}
	return sum
}

// Add adds w to v.
func (v *Vector) Add(w *Vector) {
	for f := range v {
		v[f] += w[f]
	}
}

// Set sets the named features.
func (v *Vector) Set(values map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f := slices.Index(names[:], name)
		if f < 0 {
			return fmt.Errorf("there is no feature %q: use one of %s", name, strings.Join(names[:], ", "))
		}
		v[f] = float32(values[name])
	}
	return nil
}

// Named returns the values by name, as Set takes them.
func (v *Vector) Named() map[string]float64 {
	values := map[string]float64{}
	for f, value := range v {
		values[names[f]] = float64(value)
	}
	return values
}

// Among returns the features that values names.
func Among(values map[string]float64) (features []Feature) {
	for f, name := range names {
		if _, ok := values[name]; ok {
			features = append(features, Feature(f))
		}
	}
	return features
}

// String returns the feature's name in a config.
func (f Feature) String() string { return names[f] }

var names = [Count]string{
	"direct", "inverse", "lexical_direct", "lexical_inverse", "unknown", "phrases", "words", "distortion",
	"language_model", "ending_model", "known_model", "known_endings", "class_model", "known_classes", "term_classes", "agreement",
	"class_prior", "class_pair", "known_class_pair",
	"missing", "function_direct", "function_letters",
	"rare", "terms", "domain", "entry", "entry_count", "whole_entry", "whole_name", "topic",
	"known", "known_pair", "known_label", "neighbours", "similar",
	"spelled", "spelling", "confirmed", "needless", "unattested", "inflected", "inflection", "class_inflection", "analogy", "new_form",
	"split", "compound", "compounding", "variant", "shortened", "short_head", "citation_form", "base_ratio", "dropped", "hyphens", "kept_name",
	"order", "join", "joins",
}
