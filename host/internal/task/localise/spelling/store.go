package spelling

import (
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/ngram"
)

// storedRule is a rule without what it writes.
type storedRule struct {
	Letters [2]rune
	Common  uint32 // 1 unless the rule is rare
}

// Save adds the model to a container.
func (c *Cognates) Save(w *store.Writer) {
	c.forward.save(w, "cognates-forward")
	c.backward.save(w, "cognates-backward")
	c.accents.Save(w, "accents")
}

func (c *jointModel) save(w *store.Writer, name string) {
	rules, written := make([]storedRule, len(c.rules)), make([]string, len(c.rules))
	for number, r := range c.rules {
		rules[number].Letters, written[number] = r.letters, r.written
		if slices.Contains(c.byInput[r.letters], uint32(number)) {
			rules[number].Common = 1
		}
	}
	store.PutArray(w, name+"/rules", rules)
	w.Strings(name+"/written", store.NewStrings(written))
	c.model.Save(w, name)
}

// LoadCognates returns a saved model, which uses f's memory, or nil if f has none. Check f.Err before using it.
func LoadCognates(f *store.File) *Cognates {
	if !f.Has("cognates-forward/rules") {
		return nil
	}
	return &Cognates{loadJointModel(f, "cognates-forward"), loadJointModel(f, "cognates-backward"), ngram.Load(f, "accents")}
}

func loadJointModel(f *store.File, name string) *jointModel {
	c, written := &jointModel{model: ngram.Load(f, name), byInput: map[[2]rune][]uint32{}}, f.Strings(name+"/written")
	for number, r := range store.Array[storedRule](f, name+"/rules") {
		c.rules = append(c.rules, rule{r.Letters, written.At(number)})
		if r.Common != 0 {
			c.byInput[r.Letters] = append(c.byInput[r.Letters], uint32(number))
		}
	}
	return c
}

// storedTally is a paradigm's own tally or, after that, the tally of one of its changes.
type storedTally struct {
	All     float32
	Classes uint32 // how many class counts it has
	Change  uint32 // 1 for a change
}

// Save adds the rules to a container.
func (e Endings) Save(w *store.Writer, name string) {
	var endings []string
	var tallies []storedTally
	var counts []classCount
	add := func(ending string, t tally, isChange uint32) {
		endings, counts = append(endings, ending), append(counts, t.ByClass...)
		tallies = append(tallies, storedTally{t.All, uint32(len(t.ByClass)), isChange})
	}
	for _, ending := range slices.Sorted(maps.Keys(e)) {
		add(ending, e[ending].Seen, 0)
		for _, c := range e[ending].Changes {
			add(c.Ending, c.Seen, 1)
		}
	}
	w.Strings(name+"/endings", store.NewStrings(endings))
	store.PutArray(w, name+"/tallies", tallies)
	store.PutArray(w, name+"/counts", counts)
}

// LoadEndings returns saved rules, which use f's memory. Check f.Err before using them.
func LoadEndings(f *store.File, name string) Endings {
	e, endings, counts := Endings{}, f.Strings(name+"/endings"), store.Array[classCount](f, name+"/counts")
	var p *paradigm
	for i, stored := range store.Array[storedTally](f, name+"/tallies") {
		if int(stored.Classes) > len(counts) || p == nil && stored.Change != 0 {
			f.Damaged("its suffix rules have the wrong shape")
			break
		}
		t := tally{stored.All, counts[:stored.Classes]}
		counts = counts[stored.Classes:]
		if stored.Change != 0 {
			p.Changes = append(p.Changes, change{endings.At(i), t})
		} else {
			p = &paradigm{Seen: t}
			e[endings.At(i)] = p
		}
	}
	return e
}
