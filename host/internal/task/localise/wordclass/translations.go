package wordclass

import (
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// translationSmoothing is the pseudo-count with which a source class's translations back off.
const translationSmoothing = 20

// Translations holds log p(target class | source class) for the induced classes. It says,
// for example, that a plural noun seldom becomes an infinitive.
type Translations struct {
	Given [Induced]scores // by source class
	// Prior is log p(target class).
	Prior scores
}

// LearnTranslations counts the links between content words in the given pairs. It backs off to
// general or, if that is nil, to the target classes' own frequencies.
func LearnTranslations(c *bitext.Corpus, source, target *Map, pairs []int, general *Translations) *Translations {
	var counts [Induced]scores
	var sources, targets scores
	var all float32
	for _, p := range pairs {
		from, to := c.Source.Text(p), c.Target.Text(p)
		for _, link := range c.Links(p) {
			if f, e := source.Of[from[link.Source]], target.Of[to[link.Target]]; f < Induced && e < Induced {
				counts[f][e]++
				sources[f]++
				targets[e]++
				all++
			}
		}
	}
	t := &Translations{}
	for e, count := range targets {
		t.Prior[e] = log((count + 1) / (all + Induced))
	}
	for f := range counts {
		backoff := &t.Prior
		if general != nil {
			backoff = &general.Given[f]
		}
		for e, count := range counts[f] {
			t.Given[f][e] = log((count + translationSmoothing*exp(backoff[e])) / (sources[f] + translationSmoothing))
		}
	}
	return t
}

// Save adds the table to a container.
func (t *Translations) Save(w *store.Writer) {
	store.PutArray(w, "class-translations", []Translations{*t})
}

// LoadTranslations returns a saved table, which uses f's memory. Check f.Err before using it.
func LoadTranslations(f *store.File) *Translations {
	tables := store.Array[Translations](f, "class-translations")
	if len(tables) != 1 {
		f.Damaged("its table of class translations has the wrong shape")
		return nil
	}
	return &tables[0]
}
