package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// marginShare is the share of a page's height, at its top and at its bottom, in which
	// running heads and page numbers are looked for.
	marginShare = 0.15
	// marginLines is the most lines in one such margin.
	marginLines = 3
	// marginGap is the least distance from them to the body, in ems.
	marginGap = 1.7
	// A running head stands on one page in this many, or more. Facing pages may have two heads.
	headPeriod = 3
)

// runningHead is a line by its height on the page, and its text without digits.
type runningHead struct {
	y    int
	text string
}

func headOf(l line) runningHead {
	return runningHead{int(math.Round(l.y)), strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, l.text)}
}

// dropRunningHeads removes headers, footers and page numbers, which would otherwise stand
// in the middle of each sentence that goes on to the next page.
func dropRunningHeads(pages []page) {
	candidates := make([][]line, len(pages))
	count := map[runningHead]int{}
	for i, p := range pages {
		candidates[i] = slices.Concat(p.inMargin(func(l line) float64 { return p.height - l.y - l.size }), p.inMargin(func(l line) float64 { return l.y }))
		for _, l := range candidates[i] {
			count[headOf(l)]++
		}
	}
	for i := range pages {
		pages[i].lines = slices.DeleteFunc(pages[i].lines, func(l line) bool {
			if !slices.Contains(candidates[i], l) {
				return false
			}
			repeats := count[headOf(l)]
			return repeats > 1 && repeats*headPeriod >= len(pages) || len(pages) > 1 && isPageNumber(l.text)
		})
	}
}

// inMargin returns the few lines that are near one edge and set off from the body.
func (p page) inMargin(fromEdge func(line) float64) []line {
	lines := slices.Clone(p.lines)
	slices.SortStableFunc(lines, func(a, b line) int { return int(math.Round(fromEdge(a) - fromEdge(b))) })
	count := 0
	for i := 0; i < marginLines && i+1 < len(lines) && fromEdge(lines[i]) < marginShare*p.height; i++ {
		if fromEdge(lines[i+1])-fromEdge(lines[i]) > marginGap*lines[i].size {
			count = i + 1
		}
	}
	return lines[:count]
}

func isPageNumber(text string) bool {
	const longest = 4 // digits
	number := strings.Trim(text, "-– ")
	return number != "" && len(number) <= longest && strings.Trim(number, "0123456789") == ""
}

// cutFootnotes returns a page's body, and the lines in smaller type at its end.
func (p page) cutFootnotes(bodySize float64) (body, notes []line) {
	end := len(p.lines)
	for end > 0 && p.lines[end-1].size < bodySize*(1-sizeTolerance) {
		end--
	}
	if end == 0 {
		return p.lines, nil
	}
	return p.lines[:end], p.lines[end:]
}
