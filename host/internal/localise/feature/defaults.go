package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
func Defaults() Vector {
	return Vector{
		Direct: 0.6, Inverse: 0.3, LexicalDirect: 0.2, LexicalInverse: 0.2, Unknown: -4, Words: 1.5, Distortion: -0.02,
		LanguageModel: 0.3, TermModel: 0.2, EndingModel: 0.3, KnownModel: 0.3, KnownEndings: 0.1,
		Rare: -0.3, Terms: 0.3, Domain: 0.1, Entry: 0.5, WholeEntry: 1, NameOnly: -1, Topic: 0.5,
		Known: 0.6, KnownPair: 0.5, KnownLabel: 5, Neighbours: 1, Similar: 1, Needless: -0.7,
		Likeness: 1, Spelled: -2, Spelling: 0.5, Unattested: -0.5, Inflected: -0.5, Inflection: 0.5,
		Variant: -2, Dropped: -0.5, KeptName: 2, Order: 0.7, Join: 0.7,
	}
}
