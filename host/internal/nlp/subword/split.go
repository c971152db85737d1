package subword

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// splitter is a pre-tokenizer: it emits the words of a piece of text, none of them empty.
type splitter func(piece aligned, emit func(aligned))

func newSplitter(c component) (splitter, error) {
	switch c.Type {
	case "BertPreTokenizer":
		return splitAtSpaces(isPunctuation), nil
	case "WhitespaceSplit":
		return splitAtSpaces(func(rune) bool { return false }), nil
	case "Metaspace":
		return metaspace(c), nil
	case "ByteLevel":
		return byteLevel(orElse(c.AddPrefixSpace, true), orElse(c.UseRegex, true)), nil
	}
	return nil, fmt.Errorf("the pre-tokenizer %q is not supported", c.Type)
}

// splitAtSpaces also makes a word of each character for which alone is true.
func splitAtSpaces(alone func(rune) bool) splitter {
	return func(piece aligned, emit func(aligned)) {
		start := 0
		for at, r := range piece.runes() {
			space := unicode.IsSpace(r)
			if !space && !alone(r) {
				continue
			}
			if at > start {
				emit(piece.slice(start, at))
			}
			start = at + utf8.RuneLen(r)
			if !space {
				emit(piece.slice(at, start))
			}
		}
		if start < len(piece.text) {
			emit(piece.slice(start, len(piece.text)))
		}
	}
}

func isPunctuation(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.IsPunct(r) && !isRecent(r)
}

// metaspace writes spaces as a visible mark, and begins a word at each mark.
func metaspace(c component) splitter {
	mark, _ := utf8.DecodeRuneInString(c.Replacement)
	prepend := orElse(c.AddPrefixSpace, true) && c.PrependScheme != "never"
	onlyFirst, split := c.PrependScheme == "first", orElse(c.Split, true)
	return func(piece aligned, emit func(aligned)) {
		word := withRoomFor(len(piece.text) + utf8.UTFMax)
		for at, r := range piece.runes() {
			if r == ' ' {
				r = mark
			}
			if at == 0 && r != mark && prepend && (!onlyFirst || piece.origins[0].start == 0) {
				word.add(mark, piece.origins[0])
			}
			if at > 0 && r == mark && split {
				emit(word)
				word = aligned{word.text[:0], word.origins[:0]}
			}
			word.add(r, piece.origins[at])
		}
		emit(word)
	}
}

// byteLevel splits as GPT-2 does, and writes each byte as a printable character.
func byteLevel(prefixSpace, split bool) splitter {
	alphabet := byteAlphabet()
	return func(piece aligned, emit func(aligned)) {
		if prefixSpace && piece.text[0] != ' ' {
			spaced := withRoomFor(len(piece.text) + 1)
			spaced.add(' ', piece.origins[0])
			spaced.addAll(piece)
			piece = spaced
		}
		var word aligned
		for at := 0; at < len(piece.text); {
			end := len(piece.text)
			if split {
				end = at + wordLength(piece.text[at:])
			}
			word = aligned{word.text[:0], word.origins[:0]}
			for ; at < end; at++ {
				word.add(alphabet[piece.text[at]], piece.origins[at])
			}
			emit(word)
		}
	}
}

// byteAlphabet keeps the visible characters of Latin-1, and numbers the rest from U+0100.
func byteAlphabet() *[256]rune {
	var alphabet [256]rune
	spare := rune(0x100)
	for b := range rune(256) {
		if b != ' ' && unicode.IsPrint(b) {
			alphabet[b] = b
		} else {
			alphabet[b] = spare
			spare++
		}
	}
	return &alphabet
}

type runeClass int

const (
	letters runeClass = iota
	numbers
	spaces
	others
)

func classOf(r rune) runeClass {
	switch {
	case unicode.IsLetter(r):
		return letters
	case unicode.IsNumber(r):
		return numbers
	case unicode.IsSpace(r):
		return spaces
	}
	return others
}

// wordLength returns the length of the match at the start of text of
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
//
// whose lookahead package regexp lacks.
func wordLength(text []byte) int {
	if text[0] == '\'' {
		for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if bytes.HasPrefix(text, []byte(ending)) {
				return len(ending)
			}
		}
	}
	rest := text
	if text[0] == ' ' && len(text) > 1 {
		rest = text[1:]
	}
	first, _ := utf8.DecodeRune(rest)
	class := classOf(first)
	rest = bytes.TrimLeftFunc(rest, func(r rune) bool { return classOf(r) == class })
	length := len(text) - len(rest)
	if _, last := utf8.DecodeLastRune(text[:length]); class == spaces && len(rest) > 0 && length > last {
		return length - last
	}
	return length
}
