package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/registry"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxCached bounds each cache of words, so that an endless stream needs no more memory.
	maxCached = 1 << 18
	// maxStemmed is the length in bytes past which a word is taken for data, and not stemmed.
	maxStemmed = 64
)

// Word is a word as an Analyzer reduces it.
type Word struct {
	Term string // normalised, and lowercased and stemmed if the settings say so
	Stop bool   // a stop word, if the settings ask for them
}

// Analyzer reduces words to terms. It is safe for concurrent use.
type Analyzer struct {
	settings    Settings
	stop        analysis.TokenMap
	clean, stem []analysis.TokenFilter

	mutex   sync.Mutex
	seen    Vocabulary
	reduced []Word // of each word in seen
}

// ErrUnknownLanguage is what New returns for a language that has no rules.
var ErrUnknownLanguage = errors.New("no rules for the language")

// New returns the analyzer for the settings. Where their language is "auto", it
// is detected in the sample.
func New(settings Settings, sample ...string) (*Analyzer, error) {
	settings.Language = strings.ToLower(settings.Language)
	if settings.Language == "auto" {
		settings.Language = Detect(sample...)
	}
	a := &Analyzer{settings: settings}
	if settings.Language == "none" {
		return a, nil
	}
	i := slices.IndexFunc(languages, func(l language) bool { return l.code == settings.Language })
	if i < 0 {
		return nil, fmt.Errorf("%w %q: use auto, none or one of %s",
			ErrUnknownLanguage, settings.Language, strings.Join(Languages(), ", "))
	}
	components := registry.NewCache()
	var err error
	a.clean, err = filters(components, languages[i].clean)
	if err != nil {
		return nil, err
	}
	if settings.Stem {
		a.stem, err = filters(components, languages[i].stem)
		if err != nil {
			return nil, err
		}
	}
	if settings.StopWords {
		a.stop, err = components.TokenMapNamed(languages[i].stop)
	}
	return a, err
}

func filters(components *registry.Cache, names []string) ([]analysis.TokenFilter, error) {
	chain := make([]analysis.TokenFilter, len(names))
	for i, name := range names {
		filter, err := components.TokenFilterNamed(name)
		if err != nil {
			return nil, err
		}
		chain[i] = filter
	}
	return chain, nil
}

// Languages returns the codes of the languages that have rules, sorted.
func Languages() []string {
	codes := make([]string, len(languages))
	for i, l := range languages {
		codes[i] = l.code
	}
	slices.Sort(codes)
	return codes
}

// Settings returns the analyzer's settings, with the language that it detected.
func (a *Analyzer) Settings() Settings { return a.settings }

// Word reduces one word. For whole texts, a Scanner or Analyse is faster.
func (a *Analyzer) Word(word string) Word {
	if a.settings.Lowercase {
		word = strings.ToLower(word)
	}
	a.mutex.Lock()
	i, ok := a.seen.Find(word)
	cached := a.reduced
	a.mutex.Unlock()
	if ok {
		return cached[i]
	}
	word = strings.Clone(word) // or the cache would keep the whole text alive
	reduced := a.reduce(word)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(a.reduced) >= maxCached {
		a.seen, a.reduced = Vocabulary{}, nil
	}
	if int(a.seen.Add(word)) == len(a.reduced) {
		a.reduced = append(a.reduced, reduced)
	}
	return reduced
}

// Terms returns the terms of s that are not stop words, in order.
func (a *Analyzer) Terms(s string) []string {
	var terms []string
	for at := range Words(s) {
		if word := a.Word(at.Of(s)); !word.Stop {
			terms = append(terms, word.Term)
		}
	}
	return terms
}

func (a *Analyzer) reduce(word string) Word {
	word = apply(a.clean, strings.ReplaceAll(norm.NFKC.String(word), "’", "'"))
	reduced := Word{Term: word, Stop: a.stop[strings.ToLower(word)]}
	if len(word) <= maxStemmed {
		reduced.Term = apply(a.stem, word)
	}
	return reduced
}

// apply runs a word through filters, and keeps it as it is if they leave nothing.
func apply(chain []analysis.TokenFilter, word string) string {
	if len(chain) == 0 {
		return word
	}
	stream := analysis.TokenStream{{Term: []byte(word)}}
	for _, filter := range chain {
		stream = filter.Filter(stream)
	}
	if len(stream) == 0 || len(stream[0].Term) == 0 {
		return word
	}
	return string(stream[0].Term)
}
