package qdpx

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

// unit is how a project counts positions. The standard says code points, which is the zero value.
type unit struct {
	utf16     bool // an emoji is two
	crlfAsOne bool
}

// usualUnit returns the unit of the tool that a project names as its origin, and whether that is
// known for sure. NVivo's was seen in real projects. ATLAS.ti's is as QualCoder's importer has it.
func usualUnit(origin string) (u unit, sure bool) {
	switch origin = strings.ToLower(origin); {
	case strings.Contains(origin, "nvivo"):
		return unit{utf16: true}, true
	case strings.Contains(origin, "atlas"):
		return unit{crlfAsOne: true}, false
	}
	return unit{}, origin == "postil"
}

// positionMap converts between a text's code points and a unit. It lists the offsets in both
// after each character that they count differently.
type positionMap struct{ points, positions []int }

func (u unit) mapOf(text string) positionMap {
	m, point, position, last := positionMap{[]int{0}, []int{0}}, 0, 0, rune(0)
	for _, r := range text {
		width := 1
		if u.utf16 && r > 0xFFFF {
			width = 2
		} else if u.crlfAsOne && last == '\r' && r == '\n' {
			width = 0
		}
		point, position, last = point+1, position+width, r
		if width != 1 {
			m.points, m.positions = append(m.points, point), append(m.positions, position)
		}
	}
	return m
}

func (m positionMap) toPoint(position int) int { return convert(position, m.positions, m.points) }

func (m positionMap) toPosition(point int) int { return convert(point, m.points, m.positions) }

func convert(offset int, from, to []int) int {
	i := max(0, sort.SearchInts(from, offset+1)-1)
	return to[i] + offset - from[i]
}

// evidence says how well the selections of a project fit its texts in one unit.
type evidence struct {
	unit
	quoted  int // selections that are named after the words at their place, as most tools name them
	misfits int // edges within a word, on a space, or outside the text
}

// add weighs the selections of one text.
func (e *evidence) add(text *offsetmap.Map, selections []selection) {
	positions := e.mapOf(text.Text)
	for _, s := range selections {
		span := corpus.Span{Start: positions.toPoint(s.start), End: positions.toPoint(s.end)}
		e.misfits += text.Misfits([]corpus.Span{span})
		if span.Check(text.Length) == nil && isNameOf(s.Attr("name"), text.Slice(span.Start, min(span.End, span.Start+2*maxName))) {
			e.quoted++
		}
	}
}

// maxName is how many characters of a passage name its selection, in ATLAS.ti and here.
const maxName = 100

// isNameOf reports whether a name is a passage or, if it is long or ends in an ellipsis, its start.
func isNameOf(name, passage string) bool {
	name, passage = strings.Join(strings.Fields(name), " "), strings.Join(strings.Fields(passage), " ")
	start := strings.TrimSuffix(strings.TrimSuffix(name, "…"), "...")
	shortened := start != name || utf8.RuneCountInString(name) > maxName/2
	return start != "" && (name == passage || shortened && strings.HasPrefix(passage, start))
}

// findUnit returns the unit in which most selections fit their names. On a tie it is the
// tool's usual one, unless that is not known for sure and another fits the words better.
func (p *project) findUnit(sources []textSource) (unit, error) {
	usual, sure := usualUnit(p.root.Attr("origin"))
	candidates := []evidence{
		{unit: usual}, {unit: unit{!usual.utf16, usual.crlfAsOne}}, {unit: unit{usual.utf16, !usual.crlfAsOne}}, {unit: unit{!usual.utf16, !usual.crlfAsOne}},
	}
	for _, source := range sources {
		selections, _ := source.selections() // reading meets any error again
		selections = withoutSuggestions(selections)
		if len(selections) == 0 {
			continue
		}
		text, err := p.text(source)
		if err != nil {
			return unit{}, err
		}
		if len(unit{true, true}.mapOf(text).points) == 1 {
			continue
		}
		offsets := offsetmap.New(text)
		for i := range candidates {
			candidates[i].add(offsets, selections)
		}
	}
	best := candidates[0]
	for _, c := range candidates[1:] {
		if c.quoted > best.quoted || c.quoted == best.quoted && !sure && 2*c.misfits < best.misfits {
			best = c
		}
	}
	return best.unit, nil
}
