package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// MaxPages is the most pages in a file.
	MaxPages = 20_000
	// MaxCharacters is the most characters on all pages together.
	MaxCharacters = 64 << 20
)

// page holds its lines in reading order. Lengths are in points, and y grows upward.
type page struct {
	width, height float64
	lines         []line
	scanned       bool
}

type line struct {
	text        string
	left, right float64
	y           float64 // of the baseline
	size        float64 // of its font
	firstWord   float64 // the width of its first word
}

// extract returns the pages of a file. Each file gets a fresh instance of PDFium.
func extract(data []byte) ([]page, error) {
	pool, err := engine()
	if err != nil {
		return nil, err
	}
	instance, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, errors.New("cannot be opened: it is locked by a password")
	} else if err != nil {
		return nil, errors.New("cannot be opened: it is no PDF, or is damaged or cut short")
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	if count.PageCount > MaxPages {
		return nil, fmt.Errorf("has more pages than the limit of %d", MaxPages)
	}
	r := pageReader{Pdfium: instance}
	pages := make([]page, count.PageCount)
	for i := range pages {
		pages[i], err = r.read(requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}})
		if errors.Is(err, errLongText) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("page %d is damaged, or needs more memory than the limit of %d MiB", i+1, MaxMemory>>20)
		}
	}
	return pages, nil
}

var errLongText = fmt.Errorf("has more characters than the limit of %d", MaxCharacters)

type pageReader struct {
	pdfium.Pdfium
	text       references.FPDF_TEXTPAGE
	characters int // on all pages so far
}

func (r *pageReader) read(at requests.Page) (page, error) {
	size, err := r.GetPageSize(&requests.GetPageSize{Page: at})
	if err != nil {
		return page{}, err
	}
	loaded, err := r.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: at})
	if err != nil {
		return page{}, err
	}
	r.text = loaded.TextPage
	p := page{width: size.Width, height: size.Height}
	p.lines, err = r.lines()
	if err == nil && len(p.lines) == 0 {
		p.scanned, err = r.hasPicture(at)
	}
	if err == nil {
		_, err = r.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: r.text})
	}
	return p, err
}

func (r *pageReader) hasPicture(at requests.Page) (bool, error) {
	objects, err := r.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: at})
	if err != nil {
		return false, err
	}
	for i := range objects.Count {
		object, err := r.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: at, Index: i})
		if err != nil {
			return false, err
		}
		kind, err := r.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type == enums.FPDF_PAGEOBJ_IMAGE {
			return true, err
		}
	}
	return false, nil
}

// lineHyphen is what PDFium puts for a hyphen and the line end after it.
const lineHyphen = 2

func (r *pageReader) lines() (lines []line, err error) {
	count, err := r.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: r.text})
	if err != nil {
		return nil, err
	}
	r.characters += count.Count
	if r.characters > MaxCharacters {
		return nil, errLongText
	}
	var characters []rune
	for i := range count.Count {
		c, err := r.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: r.text, Index: i})
		if err != nil {
			return nil, err
		}
		characters = append(characters, rune(c.Unicode))
		if c.Unicode == '\n' || c.Unicode == lineHyphen || i == count.Count-1 {
			lines, err = r.appendLine(lines, characters, i+1-len(characters))
			if err != nil {
				return nil, err
			}
			characters = characters[:0]
		}
	}
	return lines, nil
}

// appendLine measures the characters that start at an index of the page, unless all are blank.
func (r *pageReader) appendLine(lines []line, characters []rune, index int) ([]line, error) {
	var visible []int
	for i, c := range characters {
		if c == lineHyphen || c > ' ' && !unicode.IsSpace(c) {
			visible = append(visible, i)
		}
	}
	text := spell(characters)
	if len(visible) == 0 || text == "" {
		return lines, nil
	}
	wordEnd := 0
	for wordEnd+1 < len(visible) && visible[wordEnd+1] == visible[wordEnd]+1 && !isUnspaced(characters[visible[wordEnd]]) {
		wordEnd++
	}
	first, err1 := r.glyph(index + visible[0])
	word, err2 := r.glyph(index + visible[wordEnd])
	middle, err3 := r.glyph(index + visible[len(visible)/2])
	last, err4 := r.glyph(index + visible[len(visible)-1])
	// The median keeps a raised note mark or a large initial from setting the size.
	bySize := []line{first, middle, last}
	slices.SortStableFunc(bySize, func(a, b line) int { return cmp.Compare(a.size, b.size) })
	next := line{
		text: text, left: min(first.left, last.left), right: max(first.right, last.right),
		y: bySize[1].y, size: bySize[1].size, firstWord: max(word.right-first.left, first.right-word.left),
	}
	return append(lines, next), cmp.Or(err1, err2, err3, err4)
}

// glyph measures one character. Its box varies with its shape, so the size comes from the font.
func (r *pageReader) glyph(index int) (line, error) {
	box, err1 := r.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: r.text, Index: index})
	origin, err2 := r.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: r.text, Index: index})
	font, err3 := r.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: r.text, Index: index})
	scale, err4 := r.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: r.text, Index: index})
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return line{}, err
	}
	size := math.Abs(font.FontSize) * math.Hypot(float64(scale.Matrix.C), float64(scale.Matrix.D))
	// Measure along the baseline, which on a landscape page may run upward.
	sin, cos := math.Sincos(math.Atan2(float64(scale.Matrix.B), float64(scale.Matrix.A)))
	from := cos*float64(box.Rect.Left) + sin*float64(box.Rect.Bottom)
	to := cos*float64(box.Rect.Right) + sin*float64(box.Rect.Top)
	return line{left: min(from, to), right: max(from, to), y: cos*origin.Y - sin*origin.X, size: size}, nil
}

// spell returns a line's text with single spaces. PDFium gives a character outside the
// Basic Multilingual Plane as two surrogates.
func spell(characters []rune) string {
	var units []uint16
	for _, c := range characters {
		switch {
		case c == lineHyphen:
			units = append(units, '-')
		case utf16.IsSurrogate(c):
			units = append(units, uint16(c))
		case !unicode.IsControl(c) || unicode.IsSpace(c):
			units = utf16.AppendRune(units, c)
		}
	}
	return strings.Join(strings.Fields(string(utf16.Decode(units))), " ")
}
