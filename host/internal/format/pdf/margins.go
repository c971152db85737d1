package pdf

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
)

const (
	// marginShare is the share of a page's height, at its top and at its bottom, in which
	// running heads and page numbers are looked for.
	marginShare = 0.2
	// marginLines is the most lines in one such margin.
	marginLines = 3
	// marginGap is the least distance from them to the body, in ems.
	marginGap = 1.7
	// A running head stands on headRepeats pages among those within headWindow of one of them.
	// Facing pages may have two heads, and each chapter its own.
	headRepeats, headWindow = 3, 4
)

// runningHead is what the lines of one header or footer share from page to page: their
// height on the page, and either their text without digits or their numbering.
type runningHead struct {
	y      int
	text   string
	offset int // of the printed number from the page's own
}

// headsOf returns the heads that a line on a page may belong to.
func headsOf(l line, pageIndex int) []runningHead {
	y := int(math.Round(l.y))
	heads := []runningHead{{y: y, text: "=" + strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, l.text)}}
	words := strings.Fields(l.text)
	for _, word := range slices.Compact([]string{words[0], words[len(words)-1]}) {
		if number, err := strconv.Atoi(word); err == nil {
			heads = append(heads, runningHead{y: y, offset: number - pageIndex})
		}
	}
	return heads
}

// dropRunningHeads removes headers, footers and page numbers, which would otherwise stand
// in the middle of each sentence that goes on to the next page.
func dropRunningHeads(pages []page) {
	candidates := make([][]line, len(pages))
	seen := map[runningHead][]int{} // on which pages
	for i, p := range pages {
		fromTop := func(l line) float64 { return p.height - l.y - l.size }
		candidates[i] = slices.Concat(p.inMargin(fromTop), p.inMargin(func(l line) float64 { return l.y }))
		for _, l := range candidates[i] {
			for _, head := range headsOf(l, i) {
				if on := seen[head]; len(on) == 0 || on[len(on)-1] != i {
					seen[head] = append(on, i)
				}
			}
		}
	}
	for i := range pages {
		pages[i].lines = slices.DeleteFunc(pages[i].lines, func(l line) bool {
			if len(pages) == 1 || !slices.Contains(candidates[i], l) {
				return false
			}
			return isPageNumber(l.text) || slices.ContainsFunc(headsOf(l, i), func(head runningHead) bool {
				on := seen[head]
				nearby := sort.SearchInts(on, i+headWindow+1) - sort.SearchInts(on, i-headWindow)
				// A sentence that recurs, such as an answer in an interview, must do so on most pages.
				return len(on) > 1 && 2*len(on) > len(pages) || nearby >= headRepeats && !endsSentence(l.text)
			})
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
