package sdk

// This file has the kinds that see text. Every offset counts bytes of UTF-8.

// Range is the bytes of a text from Start up to End.
type Range struct {
	Start, End uint32
}

// Document is a text with its words and its sentences, both in order.
type Document struct {
	Text      string
	Words     []Range
	Sentences []Range
}

// Tokens is a Tokenizer's answer. Each part is in order and has no overlaps. A part
// left empty stays as the document had it.
type Tokens struct {
	Words     []Range
	Sentences []Range
}

// Tokenizer cuts a text into words and sentences.
type Tokenizer interface {
	// Tokenize gets a document as Postil would cut it, and returns another cut.
	Tokenize(document Document) (tokens Tokens, err error)
}

// Span is the bytes of a text from Start up to End, perhaps with a label.
type Span struct {
	Start, End uint32
	Label      string  // one of the model's labels, or empty
	Score      float32 // the label's probability, from 0 to 1
}

// Proposer finds the spans that might have a label.
type Proposer interface {
	// Propose returns spans in any order. Postil scores each that has no label. One
	// with a label is a suggestion with its score, which is 1 if it is left at 0.
	Propose(document Document) (spans []Span, err error)
}

// Candidate is a span that is to be scored.
type Candidate struct {
	Start, End uint32 // its bytes
	Lo, Hi     uint32 // it touches the document's words from Lo up to Hi, perhaps none
}

// Feature is a named value of one candidate.
type Feature struct {
	Candidate uint32 // the candidate's position in the call
	Name      string
	Value     float32 // may be negative; 1 counts about as much as a built-in group of features
}

// Features describes candidates to the scorers.
type Features interface {
	// Extract returns features in any order, and treats each candidate on its own.
	// Values of the same candidate and name are summed.
	Extract(document Document, candidates []Candidate) (features []Feature, err error)
}

// Instances describes candidates to a Scorer, a row for each.
type Instances struct {
	Texts      []string
	Features   Matrix
	Embeddings Dense // no rows unless ScorerEmbeds asks for them and there is an encoder
}

// Training is what a Scorer learns from.
type Training struct {
	Seed      uint64
	Labels    []string
	Instances Instances
	Gold      Matrix    // instances by labels: strengths in (0, 1]; an empty row has no label
	Weights   []float32 // of each instance, above 0
}

// Vote is the probability of one label for one instance.
type Vote struct {
	Instance    uint32 // the instance's row
	Label       uint32 // the label's position in training
	Probability float32
}

// Scorer is a classifier of candidates.
type Scorer interface {
	// Fit returns all that Score must know, as bytes that a model stores.
	Fit(training Training) (saved []byte, err error)
	// Score returns the likely labels of each instance, in any order and each at most
	// once. A label that is left out has probability 0.
	Score(saved []byte, instances Instances) (votes []Vote, err error)
}

// EmbeddingScorer is a Scorer that reads the encoder's vectors, which take time to compute.
type EmbeddingScorer interface {
	Scorer
	// ScorerEmbeds returns 1 to be given embeddings, or 0.
	ScorerEmbeds() int
}

// Decoder has the last word on a document's suggestions.
type Decoder interface {
	// Decode gets every candidate with each of its likely labels, and the spans that
	// would be suggested. It returns the spans to suggest, each with a label.
	Decode(document Document, candidates, suggested []Span) (spans []Span, err error)
}

// Pool describes the annotated documents that a person could review, a row for each.
type Pool struct {
	Seed        uint64
	Texts       []string  // the start of each text
	Uncertainty []float32 // the sum of the entropies of its suggestions, in bits
	Labels      []string
	Scores      Matrix // documents by labels: the best score of each label that is suggested
	Embeddings  Dense  // no rows unless SelectorEmbeds asks for them and there is an encoder
}

// Selector chooses the documents whose review would teach the most.
type Selector interface {
	// Select returns the rows of up to count documents, the best first.
	Select(pool Pool, count int) (chosen []uint32, err error)
}

// EmbeddingSelector is a Selector that reads the encoder's vectors, which take time to compute.
type EmbeddingSelector interface {
	Selector
	// SelectorEmbeds returns 1 to be given embeddings, or 0.
	SelectorEmbeds() int
}
