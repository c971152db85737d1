package metric

import "slices"

// TERCOM's bounds on the search for shifts.
const longestShift, farthestShift, mostShiftsTried = 10, 50, 1000

// editTable returns the Levenshtein distance between each prefix of a hypothesis
// and each prefix of its reference.
func editTable(hyp, ref []string) [][]int {
	cost := make([][]int, len(hyp)+1)
	for i := range cost {
		cost[i] = make([]int, len(ref)+1)
		for j := range cost[i] {
			cost[i][j] = i + j
			if i > 0 && j > 0 {
				cost[i][j] = min(cost[i-1][j-1]+Count(hyp[i-1] != ref[j-1]), cost[i-1][j]+1, cost[i][j-1]+1)
			}
		}
	}
	return cost
}

// editPath is a cheapest way to edit a hypothesis into its reference.
type editPath struct {
	distance               int
	hypMatched, refMatched []bool // the words that need no edit
	after                  []int  // how many words of the hypothesis go with each prefix of the reference
}

func cheapestPath(hyp, ref []string) editPath {
	cost := editTable(hyp, ref)
	p := editPath{cost[len(hyp)][len(ref)], make([]bool, len(hyp)), make([]bool, len(ref)), make([]int, len(ref)+1)}
	for i, j := len(hyp), len(ref); j > 0; {
		switch {
		case i > 0 && cost[i][j] == cost[i-1][j-1]+Count(hyp[i-1] != ref[j-1]):
			p.after[j] = i
			i, j = i-1, j-1
			p.hypMatched[i], p.refMatched[j] = hyp[i] == ref[j], hyp[i] == ref[j]
		case i > 0 && cost[i][j] == cost[i-1][j]+1:
			i--
		default:
			p.after[j] = i
			j--
		}
	}
	return p
}

// shiftEdits returns the number of edits in the translation edit rate (Snover and
// others, 2006). It greedily makes the shift that saves the most other edits, for
// as long as one saves any.
func shiftEdits(hyp, ref []string) int {
	for shifts, tried := 0, 0; ; shifts++ {
		path := cheapestPath(hyp, ref)
		shifted := bestShift(hyp, ref, path, &tried)
		if shifted == nil || tried >= mostShiftsTried {
			return shifts + path.distance
		}
		hyp = shifted
	}
}

// bestShift returns the hypothesis after its best shift, or nil if none helps. Of equal ones it
// takes the longest, then the first, then the one that lands first.
func bestShift(hyp, ref []string, path editPath, tried *int) (best []string) {
	rank := []int{0, longestShift + 1}
	for from := range hyp {
		for at := max(0, from-farthestShift); at < len(ref) && at <= from+farthestShift && *tried < mostShiftsTried; at++ {
			for n := 1; n <= min(longestShift, len(hyp)-from, len(ref)-at) && hyp[from+n-1] == ref[at+n-1]; n++ {
				stays := from < path.after[at+1] && path.after[at+1] <= from+n
				if stays || !slices.Contains(path.hypMatched[from:from+n], false) || !slices.Contains(path.refMatched[at:at+n], false) {
					continue
				}
				for _, to := range slices.Compact(slices.Clone(path.after[at : at+n+1])) {
					*tried++
					shifted := shift(hyp, from, n, to)
					saved := path.distance - editTable(shifted, ref)[len(hyp)][len(ref)]
					if r := []int{saved, n, -from, -to}; slices.Compare(r, rank) > 0 {
						best, rank = shifted, r
					}
				}
			}
		}
	}
	return best
}

// shift returns words with the n at from moved before the word at to.
func shift(words []string, from, n, to int) []string {
	rest := slices.Concat(words[:from], words[from+n:])
	if to > from+n {
		to -= n
	}
	return slices.Insert(rest, min(to, len(rest)), words[from:from+n]...)
}
