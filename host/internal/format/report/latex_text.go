package report

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// latexSymbols holds the characters that need a command. All are in LaTeX's default fonts.
var latexSymbols = map[rune]string{
	'\\': `$\backslash$`, '&': `\&`, '%': `\%`, '$': `$\$$`, '#': `\#`, '_': `\_`, '{': `$\{$`, '}': `$\}$`,
	'~': `$\sim$`, '^': `\^{}`, '<': `$<$`, '>': `$>$`, '|': `$|$`, '[': `{[}`, '*': `{*}`, '"': `''`, '`': "{`}",
	'“': "``", '”': `''`, '‘': "{`}", '’': `'`, '–': `--`, '—': `---`, '…': `\dots{}`, '\u00a0': " ",
	'†': `$\dagger$`, '‡': `$\ddagger$`, '·': `$\cdot$`, '×': `$\times$`, '±': `$\pm$`, '−': `$-$`, '→': `$\to$`, '≤': `$\le$`, '≥': `$\ge$`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
	'α': `$\alpha$`, 'β': `$\beta$`, 'γ': `$\gamma$`, 'δ': `$\delta$`, 'ε': `$\epsilon$`, 'η': `$\eta$`, 'θ': `$\theta$`, 'κ': `$\kappa$`,
	'λ': `$\lambda$`, 'μ': `$\mu$`, 'π': `$\pi$`, 'ρ': `$\rho$`, 'σ': `$\sigma$`, 'τ': `$\tau$`, 'φ': `$\phi$`, 'χ': `$\chi$`, 'ω': `$\omega$`,
	'Δ': `$\Delta$`, 'Σ': `$\Sigma$`,
}

// latexAccents holds the command for each combining mark.
var latexAccents = map[rune]string{
	'\u0300': "`", '\u0301': `'`, '\u0302': `^`, '\u0303': `~`, '\u0304': `=`, '\u0306': `u`, '\u0307': `.`,
	'\u0308': `"`, '\u030a': `r`, '\u030b': `H`, '\u030c': `v`, '\u0323': `d`, '\u0327': `c`,
}

// glyph is a character as LaTeX, with an upper bound on its width in ems.
type glyph struct {
	code  string
	width float64
}

// glyphs returns s in LaTeX. A character that pdflatex would stop at becomes its code point.
func glyphs(s string) (all []glyph) {
	for _, r := range norm.NFC.String(printable(s)) {
		parts := []rune(norm.NFD.String(string(r)))
		switch {
		case latexSymbols[r] != "":
			all = append(all, glyph{latexSymbols[r], widthOf(r)})
		case r < unicode.MaxASCII:
			all = append(all, glyph{string(r), widthOf(r)})
		case len(parts) == 2 && parts[0] < unicode.MaxASCII && latexAccents[parts[1]] != "" && unicode.IsLetter(parts[0]):
			all = append(all, glyph{fmt.Sprintf(`\%s{%c}`, latexAccents[parts[1]], parts[0]), widthOf(parts[0])})
		default:
			all = append(all, glyphs(fmt.Sprintf("[U+%04X]", r))...)
		}
	}
	return all
}

// widthOf rounds up a character's width in Computer Modern, which is wider than most fonts.
func widthOf(r rune) float64 {
	switch {
	case strings.ContainsRune(" .,:;'![]ijlf-", r):
		return 0.34
	case strings.ContainsRune("()rstI", r):
		return 0.4
	case unicode.IsDigit(r) || strings.ContainsRune("acegoz*/_†‡", r):
		return 0.5
	case strings.ContainsRune("MW", r) || r > unicode.MaxASCII:
		return 1.2
	case unicode.IsLower(r) && r != 'm' && r != 'w':
		return 0.56
	}
	return 0.84
}

func latexWidth(s string) (width float64) {
	for _, g := range glyphs(s) {
		width += g.width
	}
	return width
}

// clipWidth returns as much of s as fits in room, with an ellipsis if there is more.
func clipWidth(s string, room float64) string {
	for i, r := range s {
		room -= latexWidth(string(r))
		if room < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// latexText returns s in LaTeX. A word that is wider than room may break anywhere.
func latexText(s string, room float64) string {
	words := strings.Fields(s)
	for i, word := range words {
		var codes []string
		for _, g := range glyphs(word) {
			codes = append(codes, g.code)
		}
		joint := ""
		if latexWidth(word) > room {
			joint = `\allowbreak{}`
		}
		words[i] = strings.Join(codes, joint)
	}
	return strings.Join(words, " ")
}
