// Package sdk is what the author of a strategy imports.
//
// A strategy implements the interface of its kind. The same code runs built
// into Postil or compiled to WebAssembly, so every method takes a whole batch
// in flat arrays. Inputs are valid only during the call. A method must give the
// same answer for the same input, and may be called from several goroutines.
package sdk

// Window is the shape of a run of words around an annotated span.
type Window struct {
	Size       uint32 // words in the window, at least 1
	Start, End uint32 // the span covers these positions, End exclusive
}

// Influence says how much each word of a window counts.
type Influence interface {
	// Influence writes a weight, finite and not negative, for each position of
	// each window, window after window. len(weights) is the sum of the sizes.
	Influence(windows []Window, weights []float32) error
}

// Similarity compares windows with the rows of the label matrix. It transforms
// the values of both, so that their dot product is the score; Postil keeps the
// index that does the products.
type Similarity interface {
	// Rows transforms the values of the whole matrix in place, once. What it
	// learns about the matrix, such as a weight per column, it returns as notes,
	// which a model stores.
	Rows(rows Matrix) (notes []float32, err error)
	// Windows transforms the values of a batch of windows in place, each window
	// on its own.
	Windows(windows Matrix, notes []float32) error
}

// Rescorer is a Similarity whose score is no dot product. The dot product finds
// each window's best rows, and Rescore gives those their final scores.
type Rescorer interface {
	Similarity
	// Depth returns how many rows to find for each window; 0 turns Rescore off.
	Depth() int
	// Rescore overwrites the values of best, whose row i holds the rows found for
	// window i and their dot products. Neither rows nor windows is transformed.
	Rescore(rows, windows, best Matrix) error
}

// Usage is how one corpus uses each word of a vocabulary.
type Usage struct {
	Counts    []uint32 `len:"Words"` // occurrences of each word
	Documents []uint32 `len:"Words"` // documents that hold each word
	Size      uint32   `abi:"first"` // documents in the corpus
}

// Vocabulary lists the words of both corpora, after stemming.
type Vocabulary struct {
	Words          []string
	Source, Target Usage
}

// Weighting says how much each word counts in the target's domain.
type Weighting interface {
	// Weigh writes a weight, finite and not negative, for each word.
	Weigh(vocabulary Vocabulary, weights []float32) error
}

// Distance compares documents by their topics.
type Distance interface {
	// Distances writes the distance, finite and not negative, from row i of a to
	// row j of b into column j of row i of out. Each row of a and b sums to 1.
	Distances(a, b, out Dense) error
}

// Alignment matches the topics of two topic models.
type Alignment interface {
	// Align writes into column j of row i of mapping, which starts as zeros, how
	// much of source topic i goes to target topic j. Rows of source and target are
	// distributions over one vocabulary. Postil scales each row of mapping to sum 1.
	Align(source, target, mapping Dense) error
}

// Documents describes one corpus to a Pruner, a row for each document.
type Documents struct {
	Topics  Dense  // topic vectors, in the target's topics
	Terms   Matrix // word counts, over the vocabulary of both corpora
	Nearest Matrix // the nearest documents of the other corpus, with their distances
}

// Pruner says how much each source document counts in the target's domain.
type Pruner interface {
	// Prune writes a weight, finite and not negative, for each source document.
	// A weight of 0 drops the document.
	Prune(source, target Documents, weights []float32) error
}

// Examples is a set of windows with their labels, a row for each window.
type Examples struct {
	Windows   Matrix   // values by column
	Labels    Matrix   // strengths in (0, 1] by label; an empty row has no label
	Documents []uint32 `len:"Windows"` // the document that each window is from
}

// Situation is what an Adapter knows in one round.
type Situation struct {
	Round   int      // from 0
	Seed    uint64   `abi:"first"`
	Columns []string // each is "group:name", such as "word:fever"
	Labels  []string
	Source  Examples // labelled by people
	Target  Examples // labelled by the current model, with its probabilities
}

// Advice is an Adapter's answer. A part left empty changes nothing; a part that
// is given replaces that part of the same adapter's advice from earlier rounds.
type Advice struct {
	// SourceWeights has a weight, not negative, for each source window.
	SourceWeights []float32
	// TargetLabels has a row for each target window, with the labels to learn it
	// under and their weights. A window with an empty row is not learned.
	TargetLabels Matrix
	// NewColumns has a row for each column and is as wide as the number of columns
	// to add. A window's new values are its product with this matrix.
	NewColumns Matrix
	// Bias has a number for each label, which is added to its log-odds.
	Bias []float32
}

// Adapter learns from the unlabelled target. Postil retrains on its advice.
type Adapter interface {
	// Rounds returns how often to ask for advice, at least once.
	Rounds() int
	// Adapt returns the advice for one round.
	Adapt(situation Situation) (Advice, error)
}

// Mapper is an Adapter that also moves the source's embeddings toward the target's.
type Mapper interface {
	Adapter
	// Maps returns 1 to have Map called, or 0.
	Maps() int
	// Map gets the encoder's vectors of a sample of each corpus's candidates, and writes
	// an affine map: a source vector x becomes [x 1] times mapping. So mapping has one
	// more row than columns, and starts as the identity above a row of zeros.
	Map(source, target, mapping Dense) error
}
