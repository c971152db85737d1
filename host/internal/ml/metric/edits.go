package metric

import "slices"

// TERCOM's bounds on the search for shifts.
const longestShift, farthestShift, mostShiftsTried = 10, 50, 1000

// editTable returns the edit distance between each prefix of have and each prefix of want.
func editTable(have, want []string) [][]int {
	cost := make([][]int, len(have)+1)
	for i := range cost {
		cost[i] = make([]int, len(want)+1)
		for j := range cost[i] {
			if cost[i][j] = i + j; i > 0 && j > 0 {
				cost[i][j] = min(cost[i-1][j-1]+differ(have[i-1], want[j-1]), cost[i-1][j]+1, cost[i][j-1]+1)
			}
		}
	}
	return cost
}

func differ(a, b string) int {
	if a == b {
		return 0
	}
	return 1
}

// editPath is a cheapest way to edit a hypothesis into its reference.
type editPath struct {
	distance             int
	haveRight, wantRight []bool // the words that need no edit
	after                []int  // how many words of the hypothesis go with each prefix of the reference
}

func cheapestPath(have, want []string) editPath {
	cost := editTable(have, want)
	p := editPath{cost[len(have)][len(want)], make([]bool, len(have)), make([]bool, len(want)), make([]int, len(want)+1)}
	for i, j := len(have), len(want); j > 0; {
		switch {
		case i > 0 && cost[i][j] == cost[i-1][j-1]+differ(have[i-1], want[j-1]):
			p.after[j] = i
			i, j = i-1, j-1
			p.haveRight[i], p.wantRight[j] = have[i] == want[j], have[i] == want[j]
		case i > 0 && cost[i][j] == cost[i-1][j]+1:
			i--
		default:
			p.after[j] = i
			j--
		}
	}
	return p
}

// shiftEdits returns TER's count of edits. It makes the shift that saves the most
// other edits, for as long as one saves any.
func shiftEdits(have, want []string) int {
	for shifts, tried := 0, 0; ; shifts++ {
		path := cheapestPath(have, want)
		shifted := bestShift(have, want, path, &tried)
		if shifted == nil || tried >= mostShiftsTried {
			return shifts + path.distance
		}
		have = shifted
	}
}

// bestShift returns have after its best shift, or nil if none helps. Of equal ones it
// takes the longest, then the first, then the one that lands first.
func bestShift(have, want []string, path editPath, tried *int) (best []string) {
	rank := []int{0, longestShift + 1}
	for from := range have {
		for at := max(0, from-farthestShift); at < len(want) && at <= from+farthestShift && *tried < mostShiftsTried; at++ {
			for n := 1; n <= min(longestShift, len(have)-from, len(want)-at) && have[from+n-1] == want[at+n-1]; n++ {
				stays := from < path.after[at+1] && path.after[at+1] <= from+n
				if stays || !slices.Contains(path.haveRight[from:from+n], false) || !slices.Contains(path.wantRight[at:at+n], false) {
					continue
				}
				for _, to := range slices.Compact(slices.Clone(path.after[at : at+n+1])) {
					*tried++
					shifted := shift(have, from, n, to)
					saved := path.distance - editTable(shifted, want)[len(have)][len(want)]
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
