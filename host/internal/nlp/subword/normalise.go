package subword

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

type normaliser func(aligned) aligned

func newNormaliser(c component) (normaliser, error) {
	switch c.Type {
	case "BertNormalizer":
		return bertNormaliser{
			clean:        c.CleanText,
			spaceChinese: c.HandleChinese,
			stripAccents: orElse(c.StripAccents, c.Lowercase),
			lowercase:    c.Lowercase,
		}.normalise, nil
	case "Lowercase":
		return bertNormaliser{lowercase: true}.normalise, nil
	case "Precompiled":
		m, err := newCharsMap(c.CharsMap)
		return m.normalise, err
	case "NFC":
		return unicodeForm(norm.NFC), nil
	case "NFD":
		return unicodeForm(norm.NFD), nil
	case "NFKC":
		return unicodeForm(norm.NFKC), nil
	case "NFKD":
		return unicodeForm(norm.NFKD), nil
	case "StripAccents":
		return replacer(`\pM`, "")
	case "Replace":
		return replacer(c.Pattern.Regex+regexp.QuoteMeta(c.Pattern.String), c.Content)
	case "Strip":
		return stripper(c.StripLeft, c.StripRight), nil
	}
	return nil, fmt.Errorf("the normalizer %q is not supported", c.Type)
}

type bertNormaliser struct{ clean, spaceChinese, stripAccents, lowercase bool }

func (n bertNormaliser) normalise(in aligned) aligned {
	out := withRoomFor(len(in.text))
	for at, r := range in.runes() {
		from := in.origins[at]
		switch {
		case n.clean && isControl(r):
		case n.clean && unicode.IsSpace(r):
			out.add(' ', from)
		case r < utf8.RuneSelf:
			n.addCased(&out, r, from)
		case n.spaceChinese && isChinese(r):
			out.add(' ', from)
			n.addPlain(&out, r, from)
			out.add(' ', from)
		default:
			n.addPlain(&out, r, from)
		}
	}
	return out
}

func (n bertNormaliser) addPlain(out *aligned, r rune, from origin) {
	if !n.stripAccents {
		n.addCased(out, r, from)
		return
	}
	for _, part := range norm.NFD.String(string(r)) {
		if !unicode.Is(unicode.Mn, part) || isRecent(part) {
			n.addCased(out, part, from)
		}
	}
}

func (n bertNormaliser) addCased(out *aligned, r rune, from origin) {
	switch {
	case !n.lowercase:
		out.add(r, from)
	case r == 'İ': // the one letter whose lower case is two characters
		out.addString("i\u0307", from)
	default:
		out.add(unicode.ToLower(r), from)
	}
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && !isRecent(r)
}

// isRecent reports whether r came after Unicode 8. Hugging Face's BERT tokenizer has
// the categories of that version, and takes any later character for a letter.
func isRecent(r rune) bool { return !unicode.Is(rangetable.Assigned("8.0.0"), r) }

// isChinese reports whether r lies in the blocks of ideographs that BERT reads one by one.
func isChinese(r rune) bool {
	blocks := [...][2]rune{
		{0x3400, 0x4dbf}, {0x4e00, 0x9fff}, {0xf900, 0xfaff}, {0x20000, 0x2a6df},
		{0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf}, {0x2f800, 0x2fa1f},
	}
	for _, block := range blocks {
		if block[0] <= r && r <= block[1] {
			return true
		}
	}
	return false
}

func unicodeForm(form norm.Form) normaliser {
	return func(in aligned) aligned {
		out := withRoomFor(len(in.text))
		for at := 0; at < len(in.text); {
			segment := in.slice(at, at+form.NextBoundary(in.text[at:], true))
			out.addInPlaceOf(form.String(string(segment.text)), segment)
			at += len(segment.text)
		}
		return out
	}
}

func replacer(pattern, content string) (normaliser, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("the normalizer's pattern is not supported: %w", err)
	}
	return func(in aligned) aligned {
		out, done := withRoomFor(len(in.text)), 0
		for _, match := range compiled.FindAllIndex(in.text, -1) {
			if match[1] > match[0] {
				out.addAll(in.slice(done, match[0]))
				out.addString(content, in.origins[match[1]-1])
				done = match[1]
			}
		}
		out.addAll(in.slice(done, len(in.text)))
		return out
	}, nil
}

func stripper(left, right bool) normaliser {
	return func(a aligned) aligned {
		if left {
			a = a.slice(len(a.text)-len(bytes.TrimLeftFunc(a.text, unicode.IsSpace)), len(a.text))
		}
		if right {
			a = a.slice(0, len(bytes.TrimRightFunc(a.text, unicode.IsSpace)))
		}
		return a
	}
}
