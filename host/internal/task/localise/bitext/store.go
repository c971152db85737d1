package bitext

import (
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
)

// Save adds an aligned corpus to a container, without the words that were numbered after Finish.
func (c *Corpus) Save(w *store.Writer) {
	c.Source.save(w, "source")
	c.Target.save(w, "target")
	w.Bytes("kinds", c.Kinds)
	w.Uint32s("documents", c.Documents)
	w.Float32s("scores", c.Scores)
	links := make([]byte, 0, 2*len(c.links))
	for _, link := range c.links {
		links = append(links, link.Source, link.Target)
	}
	w.Bytes("links", links)
	w.Uint32s("link-offsets", c.linkOffsets)
	c.Truecaser.alone.save(w, "case-alone")
	c.Truecaser.anywhere.save(w, "case-anywhere")
}

func (b *majorityVote) save(w *store.Writer, name string) {
	w.Strings(name+"-leaders", store.NewStrings(b.forms))
	w.Float32s(name+"-leads", b.margins)
}

func (b *majorityVote) load(f *store.File, name string) (valid bool) {
	b.forms, b.margins = f.Strings(name+"-leaders").All(), slices.Clone(f.Float32s(name+"-leads"))
	return len(b.forms) == len(b.margins)
}

func (s *Side) save(w *store.Writer, name string) {
	var function []uint32
	for word, is := range s.Function {
		if is {
			function = append(function, Word(word))
		}
	}
	w.JSON(name+"-language", s.Language)
	w.Strings(name+"-words", store.NewStrings(s.Words[:len(s.Function)]))
	w.Uint32s(name+"-function", function)
	w.Uint32s(name+"-tokens", s.tokens)
	w.Uint32s(name+"-offsets", s.offsets)
}

// Load returns a copy of a saved corpus. Check f.Err before using it.
func Load(f *store.File) *Corpus {
	c := &Corpus{
		Kinds: slices.Clone(f.Bytes("kinds")), Documents: slices.Clone(f.Uint32s("documents")),
		Scores: slices.Clone(f.Float32s("scores")), linkOffsets: slices.Clone(f.Uint32s("link-offsets")),
	}
	links := f.Bytes("links")
	c.links = make([]Link, len(links)/2)
	for i := range c.links {
		c.links[i] = Link{links[2*i], links[2*i+1]}
	}
	valid := c.Source.load(f, "source", c.Len()) && c.Target.load(f, "target", c.Len()) &&
		len(c.Documents) == c.Len() && len(c.Scores) == 4*len(c.Pairs(Phrase)) && validOffsets(c.linkOffsets, c.Len(), len(c.links))
	for i := 0; valid && i < c.Len(); i++ {
		valid = c.Kinds[i] < Kinds && !slices.ContainsFunc(c.Links(i), func(l Link) bool {
			return int(l.Source) >= len(c.Source.Text(i)) || int(l.Target) >= len(c.Target.Text(i))
		})
	}
	if !valid || !c.Truecaser.alone.load(f, "case-alone") || !c.Truecaser.anywhere.load(f, "case-anywhere") {
		f.Damaged("the parts of its corpus do not fit together")
	}
	return c
}

func (s *Side) load(f *store.File, name string, pairs int) (valid bool) {
	f.JSON(name+"-language", &s.Language)
	for _, word := range f.Strings(name + "-words").All() {
		s.Add(word)
	}
	s.tokens, s.offsets = slices.Clone(f.Uint32s(name+"-tokens")), slices.Clone(f.Uint32s(name+"-offsets"))
	function := f.Uint32s(name + "-function")
	if !s.Contains(s.tokens) || !s.Contains(function) || !validOffsets(s.offsets, pairs, len(s.tokens)) {
		return false
	}
	s.Function = make([]bool, len(s.Words))
	for _, word := range function {
		s.Function[word] = true
	}
	for i := range pairs {
		if n := len(s.Text(i)); n == 0 || n > MaxTokens {
			return false
		}
	}
	return true
}

// Contains reports whether all words are in the vocabulary.
func (s *Side) Contains(words []Word) bool {
	return len(words) == 0 || int(slices.Max(words)) < len(s.Words)
}

// validOffsets reports whether offsets cut size items into n parts.
func validOffsets(offsets []uint32, n, size int) bool {
	return len(offsets) == n+1 && slices.IsSorted(offsets) && int(offsets[n]) == size
}
