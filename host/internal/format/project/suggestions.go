package project

import (
	"maps"
	"reflect"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// savedAtOnce is how many documents' suggestions one transaction stores. A decision waits for at most one such.
// None waits while the project closes, and there fewer commits are much faster.
const savedAtOnce, savedOnClose = 32, 4096

// Suggest shows the suggestions of annotated documents, given by their numbers, in place of
// the old ones. It changes no decision, and does not write the file. Each call copies the list of all
// documents, so a caller should give a share of them at once, and not a fixed number.
func (p *Project) Suggest(model int, annotated map[int]corpus.Document) {
	p.show(func(next *Snapshot) {
		for number, document := range annotated {
			next.update(number, func(d *Document) {
				if d.Checked || d.Model > model {
					return
				}
				fresh := slices.DeleteFunc(suggestionsOf(document), d.isDecided)
				for _, old := range d.suggestions {
					if d.isDecided(old) {
						fresh = append(fresh, old)
					}
				}
				if !reflect.DeepEqual(fresh, d.suggestions) {
					p.unsaved[number] = true
				}
				d.suggestions, d.Model = fresh, model
			})
		}
	})
}

func (d *Document) isDecided(s corpus.Span) bool {
	return d.Decisions[s.Annotation()].State != Undecided
}

// SaveSuggestions writes the suggestions that have changed, for other commands and for the next start.
func (p *Project) SaveSuggestions() error { return p.saveUnsaved(savedAtOnce) }

func (p *Project) saveUnsaved(atOnce int) error {
	p.showing.Lock()
	numbers := slices.Sorted(maps.Keys(p.unsaved))
	clear(p.unsaved)
	p.showing.Unlock()
	for chunk := range slices.Chunk(numbers, atOnce) {
		if err := p.saveSuggestions(chunk); err != nil {
			p.showing.Lock()
			for _, number := range numbers {
				p.unsaved[number] = true
			}
			p.showing.Unlock()
			return err
		}
	}
	return nil
}

func (p *Project) saveSuggestions(numbers []int) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	s := p.Snapshot()
	return p.transact(func(t *transaction) {
		for _, number := range numbers {
			if slot := s.slot(number); slot != nil {
				writeSuggestions(t, *slot)
			}
		}
	})
}

func writeSuggestions(t *transaction, d *Document) {
	t.exec(`INSERT OR REPLACE INTO suggestions VALUES (?, ?)`, d.Number, t.encode(d.suggestions))
}
