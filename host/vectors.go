package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/vectors"
)

// Vectors is a list of distinct words, each with a vector of the same length.
// It never changes, so it is safe for concurrent use. docs/guides/vectors.md describes its uses.
type Vectors struct{ space *wordvec.Space }

// VectorsFormat says how a file of vectors is read. The zero value goes by its name, and expects UTF-8.
type VectorsFormat struct {
	// Format is "word2vec", "word2vec-binary", "glove" or "fasttext".
	Format   wordvec.Format
	Encoding string
}

// Neighbour is a word and its cosine with another.
type Neighbour struct {
	Word   string  `json:"word"`
	Cosine float32 `json:"cosine"`
}

// ReadVectors loads word2vec's text or binary format, GloVe's or fastText's .vec.
func ReadVectors(ctx context.Context, path string, format VectorsFormat) (*Vectors, error) {
	space, err := wordvec.Read(ctx, path, wordvec.Options(format))
	if err != nil {
		return nil, err
	}
	return &Vectors{space}, nil
}

// Len returns the number of words.
func (v *Vectors) Len() int { return v.space.Len() }

// Dimensions returns the length of each vector.
func (v *Vectors) Dimensions() int { return v.space.Dimensions() }

// Words returns the words in order. The caller must not change the slice.
func (v *Vectors) Words() []string { return v.space.Words() }

// Vector returns a word's vector, which the caller must not change, or nil if it has none.
func (v *Vectors) Vector(word string) []float32 { return v.space.Vector(word) }

// Find returns the form under which a word is stored, trying lower case too.
func (v *Vectors) Find(word string) (key string, ok bool) { return v.space.Find(word) }

// Cosine returns the cosine similarity of two words, if both have vectors.
func (v *Vectors) Cosine(a, b string) (cosine float32, ok bool) { return v.space.Cosine(a, b) }

// Among returns the vectors of the given words only.
func (v *Vectors) Among(words []string) *Vectors { return &Vectors{v.space.Among(words)} }

// Neighbours returns the k nearest other words of each word by cosine, the nearest first.
func (v *Vectors) Neighbours(ctx context.Context, words []string, k int) ([][]Neighbour, error) {
	return v.NeighboursIn(ctx, v, words, k)
}

// NeighboursIn is Neighbours among the words of part, which comes from [Vectors.Among].
func (v *Vectors) NeighboursIn(ctx context.Context, part *Vectors, words []string, k int) ([][]Neighbour, error) {
	found, err := v.space.NeighboursIn(ctx, part.space, words, k)
	return convertAll(found, func(nearest []wordvec.Neighbour) []Neighbour {
		return convertAll(nearest, func(n wordvec.Neighbour) Neighbour { return Neighbour(n) })
	}), err
}

// Write stores the vectors, whole or not at all, in a format as in [VectorsFormat]. An empty one goes by the name.
// It replaces only what `postil vectors convert` would: see [WithForce].
func (v *Vectors) Write(ctx context.Context, path string, format wordvec.Format) error {
	ctx, err := files.Claim(ctx, files.Job{Command: "vectors convert", Outputs: files.Outputs(path)})
	if err != nil {
		return err
	}
	return v.space.Write(ctx, path, format)
}

// VectorsJob names the files that Build writes. Those left empty are not written.
type VectorsJob struct {
	Output, Contexts, Pairs string
	// OutputFormat is that of Output and Contexts, or empty to go by their names.
	OutputFormat string
}

// Build reads the vectors that cfg names under [vectors], or trains them on its
// corpus, adapts them unless its method is "none", and writes the job's files.
func (j VectorsJob) Build(ctx context.Context, cfg *Config) (*Vectors, error) {
	format := wordvec.Format(j.OutputFormat)
	_, err := format.For(j.Output)
	err = cmp.Or(err, strategy.RefuseUnused(cfg.Choices, "word vectors take no strategy"))
	command := "vectors adapt"
	if cfg.Vectors.File == "" {
		command = "vectors train"
	}
	if err == nil {
		ctx, err = claimFiles(ctx, command, cfg, nil, j.Output, j.Contexts, j.Pairs)
	}
	if err != nil {
		return nil, err
	}
	built, err := wordvec.Build(ctx, config.Part[wordvec.Config](cfg), wordlist.Files{}, nil)
	if err == nil && j.Contexts != "" {
		if built.Contexts == nil {
			return nil, errors.New("only trained vectors have context vectors to write")
		}
		err = built.Contexts.Write(ctx, j.Contexts, format)
	}
	if err == nil && j.Pairs != "" {
		err = wordlist.WritePairs(ctx, j.Pairs, built.Pairs)
	}
	if err == nil && j.Output != "" {
		err = built.After.Write(ctx, j.Output, format)
	}
	if err != nil {
		return nil, err
	}
	return &Vectors{built.After}, nil
}

// ConvertVectors writes the vectors at in to out, in the given format or by its name.
func ConvertVectors(ctx context.Context, in string, from VectorsFormat, out, format string) error {
	_, err := wordvec.Format(format).For(out)
	if err == nil {
		ctx, err = files.Claim(ctx, files.Job{Command: "vectors convert", Inputs: []string{in}, Outputs: files.Outputs(out)})
	}
	if err != nil {
		return err
	}
	space, err := ReadVectors(ctx, in, from)
	if err != nil {
		return err
	}
	return space.Write(ctx, out, wordvec.Format(format))
}

// Neighbourhoods holds the neighbours of some words. Its String method gives a table.
type Neighbourhoods []Neighbourhood

// Neighbourhood is a word with its neighbours, the nearest first.
type Neighbourhood struct {
	Word       string      `json:"word"`
	Neighbours []Neighbour `json:"neighbours"`
}

// ListNeighbours finds the k nearest words for each of words, and of those on the
// lines of wordsFile unless it is empty. A word is also tried in lower case. Those
// without a direction are logged, and it is an error if no word has one.
func ListNeighbours(ctx context.Context, space *Vectors, words []string, wordsFile, encoding string, k int) (Neighbourhoods, error) {
	words = slices.Clone(words)
	if wordsFile != "" {
		for line, err := range files.Lines(wordsFile, encoding) {
			if err != nil {
				return nil, err
			}
			if word := strings.Trim(line.Text, " \t"); word != "" {
				words = append(words, word)
			}
		}
	}
	keys := make([]string, len(words))
	for i, word := range words {
		keys[i], _ = space.Find(word)
	}
	found, err := space.Neighbours(ctx, keys, k)
	if err != nil {
		return nil, err
	}
	all := make(Neighbourhoods, len(words))
	var missing []string
	for i, word := range words {
		all[i] = (Neighbourhood{word, append([]Neighbour{}, found[i]...)})
		if len(found[i]) == 0 {
			missing = append(missing, word)
		}
	}
	switch {
	case len(words) == 0:
		return nil, errors.New("there are no words to look up")
	case len(missing) == len(words):
		return nil, fmt.Errorf("%q has no neighbours: it is not among the vectors, or its vector is zero", missing[0])
	case len(missing) > 0:
		hclog.FromContext(ctx).Warn("words are missing or have zero vectors", "words", len(missing), "first", missing[0])
	}
	return all, nil
}

// String returns the neighbours as a table.
func (all Neighbourhoods) String() string {
	t := report.Table{Header: []string{"word", "neighbour", "cosine"}, Grouped: true}
	for _, one := range all {
		for _, neighbour := range one.Neighbours {
			t.Rows = append(t.Rows, report.Cells(one.Word, neighbour.Word, float64(neighbour.Cosine)))
		}
	}
	return t.String()
}

// Agreement is how well cosines follow people's ratings of word pairs.
type Agreement struct {
	Spearman float64 `json:"spearman"`
	// Of all the Pairs, those count that are Covered: both words have vectors.
	Covered int `json:"covered"`
	Pairs   int `json:"pairs"`
}

// RateVectors compares cosines with the ratings in a table such as SimLex-999.
func RateVectors(space *Vectors, ratingsFile, encoding string) (Agreement, error) {
	ratings, err := vectors.ReadRatings(ratingsFile, encoding)
	if err != nil {
		return Agreement{}, err
	}
	scores, covered, err := vectors.Rate(space.space, ratings)
	if err != nil {
		return Agreement{}, files.At(ratingsFile, 0, err)
	}
	return Agreement{metric.Runs{scores}.Values()[0], covered, len(ratings)}, nil
}

// String returns the agreement as a table.
func (a Agreement) String() string {
	return report.Table{Header: []string{"spearman", "covered", "pairs"}, Rows: [][]report.Cell{report.Cells(a.Spearman, a.Covered, a.Pairs)}}.String()
}
