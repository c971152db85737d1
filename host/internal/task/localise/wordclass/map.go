// Package wordclass sorts the words of a language into classes, for the models that have to
// generalise from words: by their endings, or by induced parts of speech.
package wordclass

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// maxSuffix is the length of the longest suffix by which an unseen word is classified.
const maxSuffix = 5

// Map gives each word a class. The content words have the classes below Content, and
// each function word has one of its own.
type Map struct {
	Of             []uint32 // by word
	Content, Count int

	suffixes      *store.Strings
	suffixClasses []uint32
}

// newMap returns the map with the given classes of content words and of suffixes. It numbers the function words.
func newMap(side *bitext.Side, of []uint32, content int, suffixes []string, suffixClasses []uint32) *Map {
	m := &Map{Of: of, Content: content, Count: content, suffixes: store.NewStrings(suffixes), suffixClasses: suffixClasses}
	for word, function := range side.Function {
		if function {
			of[word] = uint32(m.Count)
			m.Count++
		}
	}
	return m
}

// ByEnding classifies words by their last two letters, where many languages mark gender, number and case.
func ByEnding(side *bitext.Side) *Map {
	var endings text.Vocabulary
	endings.Add("") // Class 0 is that of the endings that no word has.
	of := make([]uint32, len(side.Function))
	for word := range of {
		of[word] = endings.Add(bitext.Ending(side.Words[word], 2))
	}
	classes := make([]uint32, len(endings.Words))
	for class := range classes {
		classes[class] = uint32(class)
	}
	return newMap(side, of, len(classes), endings.Words, classes)
}

// Extend classifies the words that the vocabulary has gained, each by its longest known suffix.
func (m *Map) Extend(side *bitext.Side) {
	for _, word := range side.Words[len(m.Of):] {
		m.Of = append(m.Of, m.guess(word))
	}
}

func (m *Map) guess(word string) uint32 {
	for length := maxSuffix; length > 0; length-- {
		if suffix, ok := m.suffixes.Find(bitext.Ending(word, length)); ok {
			return m.suffixClasses[suffix]
		}
	}
	return 0
}

// Save adds the classes of the words of side's texts to a container.
func (m *Map) Save(w *store.Writer, name string, side *bitext.Side) {
	w.JSON(name+"/sizes", [2]int{m.Content, m.Count})
	w.Uint32s(name+"/words", m.Of[:len(side.Function)])
	w.Strings(name+"/suffixes", m.suffixes)
	w.Uint32s(name+"/suffix-classes", m.suffixClasses)
}

// Load returns a saved map, which uses f's memory. Check f.Err before using it.
func Load(f *store.File, name string, side *bitext.Side) *Map {
	var sizes [2]int
	f.JSON(name+"/sizes", &sizes)
	m := &Map{f.Uint32s(name + "/words"), sizes[0], sizes[1], f.Strings(name + "/suffixes"), f.Uint32s(name + "/suffix-classes")}
	valid := m.Content > 0 && len(m.Of) == len(side.Function) && len(m.suffixClasses) == m.suffixes.Len() &&
		!slices.ContainsFunc(m.suffixClasses, func(class uint32) bool { return int(class) >= m.Content })
	for word := 0; valid && word < len(m.Of); word++ {
		valid = side.Function[word] || int(m.Of[word]) < m.Content
	}
	if !valid {
		f.Damaged("its word classes have the wrong shape")
	}
	return m
}
