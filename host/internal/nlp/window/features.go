package window

// Group is a family of features. The order is that of ColumnGroups.
type Group uint8

// The groups.
const (
	Word      Group = iota // a term of the span
	Pair                   // two terms in a row
	Phrase                 // the whole of a short span
	Gram                   // four letters in a row, in a short span
	Shape                  // the look of a word, alone and beside a term
	Neighbour              // a term or mark at a fixed distance from the span
	Context                // a term near the span
	Position               // where in its document a long span lies
	groupCount
)

// Feature is one occurrence of a feature in a window.
type Feature struct {
	Key   uint64 // the feature's hash, with its group in the top bits
	Value float32
	Word  int32 // the word that it comes from, or -1
}

// Group returns the feature's group.
func (f Feature) Group() Group { return Group(f.Key >> 60) }

func key(group Group, hash uint64) uint64 { return uint64(group)<<60 | Mix(uint64(group)+1, hash)>>4 }

// Features holds the features of several windows.
type Features struct {
	All  []Feature
	Ends []int // where each window's end
}
