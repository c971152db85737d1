package wordvec

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	// MaxPlotted is the most words in a plot.
	MaxPlotted = 100
	// plottedPairs is how many pairs are drawn if no terms are chosen.
	plottedPairs = 8
	// shownNeighbours is how many neighbours a Shift lists.
	shownNeighbours = 5
)

// Shift is what adaptation did to one word.
type Shift struct {
	Word   string   `json:"word"`
	Before Position `json:"before"`
	After  Position `json:"after"`
}

// Position is a word's coordinates in a plane, and its nearest words.
type Position struct {
	X          float64     `json:"x"`
	Y          float64     `json:"y"`
	Neighbours []Neighbour `json:"neighbours"`
}

// Shifts places the words of the terms, or else of the first pairs, in one plane:
// the first two principal components of their directions before and after. It
// also returns the words that have no vector, or a zero one.
func (r *Result) Shifts(ctx context.Context, terms []string) (shifts []Shift, missing []string, err error) {
	chosen := strings.Fields(strings.Join(terms, " "))
	if len(chosen) == 0 {
		rows := rowsOf(r.Pairs, r.Before, r.Before)
		for _, pair := range rows[:min(len(rows), plottedPairs)] {
			chosen = append(chosen, r.Before.words[pair[0]], r.Before.words[pair[1]])
		}
	}
	var words []string
	for _, word := range chosen {
		key, _ := r.Before.Find(word)
		if _, ok := r.Before.direction(key); !ok {
			missing = append(missing, word)
		} else if !slices.Contains(words, key) && len(words) < MaxPlotted {
			words = append(words, key)
		}
	}
	if len(words) == 0 {
		return nil, missing, nil
	}
	spaces := []*Space{r.Before, r.After}
	directions := mat.NewDense(2*len(words), r.Before.dimensions, nil)
	positions := make([]Position, 0, 2*len(words))
	for _, s := range spaces {
		neighbours, err := s.Neighbours(ctx, words, shownNeighbours)
		if err != nil {
			return nil, nil, err
		}
		for i, word := range words {
			for j, x := range s.unit(s.index[word]) {
				directions.Set(len(positions), j, float64(x))
			}
			positions = append(positions, Position{Neighbours: neighbours[i]})
		}
	}
	project(positions, directions)
	for i, word := range words {
		shifts = append(shifts, Shift{word, positions[i], positions[len(words)+i]})
	}
	return shifts, missing, nil
}

// project projects each row on the first two principal components of them all.
func project(positions []Position, rows *mat.Dense) {
	var components stat.PC
	if !components.PrincipalComponents(rows, nil) {
		return
	}
	var axes, projected mat.Dense
	components.VectorsTo(&axes)
	projected.Mul(rows, &axes)
	for i := range positions {
		row := append(slices.Clone(projected.RawRowView(i)), 0)
		positions[i].X, positions[i].Y = row[0], row[1]
	}
}
