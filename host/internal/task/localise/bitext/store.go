package bitext

import (
	"bytes"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
)

// Save adds an aligned corpus to a container, without the words that were numbered after Finish.
func (c *Corpus) Save(w *store.Writer) {
	c.Source.save(w, "source")
	c.Target.save(w, "target")
	w.Bytes("kinds", c.Kinds)
	w.Uint32s("documents", c.Documents)
	w.Float32s("scores", c.Scores)
	store.PutArray(w, "links", c.links)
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

// Load returns a saved corpus, which uses f's memory. Check f.Err before using it.
func Load(ctx context.Context, f *store.File) *Corpus {
	c := &Corpus{
		Kinds: f.Bytes("kinds"), Documents: f.Uint32s("documents"), Scores: f.Float32s("scores"),
		links: store.Array[Link](f, "links"), linkOffsets: f.Uint32s("link-offsets"),
	}
	var parts [4]bool
	loads := [len(parts)]func() bool{
		func() bool { return c.Source.load(f, "source", c.Len()) },
		func() bool { return c.Target.load(f, "target", c.Len()) },
		func() bool { return c.Truecaser.alone.load(f, "case-alone") },
		func() bool { return c.Truecaser.anywhere.load(f, "case-anywhere") },
	}
	// A part that was skipped would look damaged, so this is not cancelled, and cannot fail.
	_ = work.Each(context.WithoutCancel(ctx), len(loads), 1, func(i int) { parts[i] = loads[i]() })
	valid := !slices.Contains(parts[:], false) &&
		len(c.Documents) == c.Len() && len(c.Scores) == 4*bytes.Count(c.Kinds, []byte{Phrase}) && validOffsets(c.linkOffsets, c.Len(), len(c.links))
	for i := 0; valid && i < c.Len(); i++ {
		sources, targets := len(c.Source.Text(i)), len(c.Target.Text(i))
		valid = c.Kinds[i] < Kinds && min(sources, targets) > 0 && max(sources, targets) <= MaxTokens
		for _, link := range c.Links(i) {
			valid = valid && int(link.Source) < sources && int(link.Target) < targets
		}
	}
	if !valid {
		f.Damaged("the parts of its corpus do not fit together")
	}
	return c
}

func (s *Side) load(f *store.File, name string, pairs int) (valid bool) {
	f.JSON(name+"-language", &s.Language)
	s.saved = *f.Strings(name + "-words")
	s.Words = s.saved.All()
	s.tokens, s.offsets = f.Uint32s(name+"-tokens"), f.Uint32s(name+"-offsets")
	function := f.Uint32s(name + "-function")
	if !s.Contains(s.tokens) || !s.Contains(function) || !validOffsets(s.offsets, pairs, len(s.tokens)) {
		return false
	}
	s.Function = make([]bool, len(s.Words))
	for _, word := range function {
		s.Function[word] = true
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
