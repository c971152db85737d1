package subword

import (
	"iter"
	"unicode/utf8"
)

// aligned is valid UTF-8 in which each byte knows the character of the original
// text that it came from.
type aligned struct {
	text    []byte
	origins []origin
}

type origin struct{ start, end uint32 }

func withRoomFor(size int) aligned {
	return aligned{make([]byte, 0, size), make([]origin, 0, size)}
}

// align takes text that begins at the given offset of the original. It reads each
// invalid byte as U+FFFD.
func align(text string, offset int) aligned {
	a := withRoomFor(len(text))
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		a.add(r, origin{uint32(offset + at), uint32(offset + at + size)})
		at += size
	}
	return a
}

func (a *aligned) add(r rune, from origin) {
	a.text = utf8.AppendRune(a.text, r)
	for len(a.origins) < len(a.text) {
		a.origins = append(a.origins, from)
	}
}

func (a *aligned) addString(s string, from origin) {
	for _, r := range s {
		a.add(r, from)
	}
}

func (a *aligned) addAll(other aligned) {
	a.text = append(a.text, other.text...)
	a.origins = append(a.origins, other.origins...)
}

// addInPlaceOf adds s, whose characters take the origins of old's one by one. Any
// that are left over take that of old's last.
func (a *aligned) addInPlaceOf(s string, old aligned) {
	at := 0
	for _, r := range s {
		a.add(r, old.origins[min(at, len(old.text)-1)])
		_, size := utf8.DecodeRune(old.text[at:])
		at += size
	}
}

func (a aligned) slice(lo, hi int) aligned {
	return aligned{a.text[lo:hi:hi], a.origins[lo:hi:hi]}
}

// runes yields each character with its offset.
func (a aligned) runes() iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for at := 0; at < len(a.text); {
			r, size := utf8.DecodeRune(a.text[at:])
			if !yield(at, r) {
				return
			}
			at += size
		}
	}
}

// token returns the token that covers the bytes from lo up to hi.
func (a aligned) token(id uint32, lo, hi int) Token {
	return Token{ID: id, Start: a.origins[lo].start, End: a.origins[hi-1].end}
}
