package vectors

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/sdk"
)

func TestSVDAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const rows, width, rank = 60, 45, 7
	exact := mat.NewDense(rows, width, nil)
	a := sdk.Matrix{Width: width}
	for i := range rows {
		var columns []uint32
		var values []float32
		for j := range width {
			x := float32(random.NormFloat64() * math.Pow(0.8, float64(j)))
			exact.Set(i, j, float64(x))
			columns, values = append(columns, uint32(j)), append(values, x)
		}
		a.Append(columns, values)
	}
	var svd mat.SVD
	svd.Factorize(exact, mat.SVDThin)
	var wantU, wantV mat.Dense
	svd.UTo(&wantU)
	svd.VTo(&wantV)
	u, v, err := SVD(t.Context(), a, rank, 3, 1)
	if err != nil || u.Width != rank {
		t.Fatal(u.Width, err)
	}
	for got, want := range map[*sdk.Dense]*mat.Dense{&u: &wantU, &v: &wantV} {
		for k := range rank {
			var dot float64
			for i := range got.Len() {
				dot += float64(got.Row(i)[k]) * want.At(i, k)
			}
			if math.Abs(math.Abs(dot)-1) > 1e-3 {
				t.Errorf("singular vector %d has the product %v with the exact one", k, dot)
			}
		}
	}
}

func TestSVDStopsAtTheRank(t *testing.T) {
	a := sdk.Matrix{Width: 5}
	for i := range 6 {
		a.Append([]uint32{uint32(i % 2), 4}, []float32{1, 2})
	}
	if u, _, err := SVD(t.Context(), a, 4, 2, 1); err != nil || u.Width != 2 {
		t.Errorf("got %d vectors, %v", u.Width, err)
	}
}

func TestCooccurrencesKeepPlacesAndTextsApart(t *testing.T) {
	d := &Domain{Texts: [][]uint32{{0, 2, 1}, {1, 0}}, Words: make([]Word, 3)}
	counts := d.cooccurrences([]uint32{0, 1}, 2)
	// Word 1 has the columns 4 to 7, for two before, one before, one after and two after.
	if columns, _ := counts.Row(0); !slices.Equal(columns, []uint32{5, 7}) {
		t.Errorf("got %v", columns)
	}
}

func TestWordsInTheSameContextsBecomeNeighbours(t *testing.T) {
	var texts []string
	for _, kind := range [][3][]string{
		{{"swallow", "prescribe"}, {"aspirin", "insulin"}, {"daily", "twice"}},
		{{"drive", "park"}, {"cars", "trucks"}, {"slowly", "outside"}},
	} {
		for i := range 40 {
			texts = append(texts, kind[0][i%2]+" "+kind[1][i/2%2]+" "+kind[2][i/4%2])
		}
	}
	domain, err := NewSentences(t.Context(), *config.Default[text.Settings](), append(texts, "rare 1 1 1 1 1"))
	if err != nil {
		t.Fatal(err)
	}
	words, contexts, err := Train(t.Context(), domain, config.Default[Settings]().Train, 1)
	if err != nil || words.Len() != 12 || contexts.Len() != 12 {
		t.Fatal(words, err)
	}
	alike, _ := words.Cosine("aspirin", "insulin")
	unlike, _ := words.Cosine("aspirin", "cars")
	if alike < 0.99 || unlike > 0.1 {
		t.Errorf("the cosines are %v and %v", alike, unlike)
	}
}
