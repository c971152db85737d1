package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
// They were tuned on two thesauri, from English to Spanish: see TestRetune in package localise.
func Defaults() Vector {
	return Vector{
		Direct: 0.26, Inverse: 0.45, LexicalDirect: 0.12, LexicalInverse: 0.14, Unknown: -4.03, Phrases: -0.35,
		Words: 1.98, Distortion: -0.02, LanguageModel: 0.29, EndingModel: 0.27, KnownModel: 0.2,
		KnownEndings: 0.2, Rare: -2.32, Terms: 0.28, Domain: 0.41, Entry: 0.14, WholeEntry: 0.39, Topic: 0.99,
		Known: 0.4, KnownPair: 0.1, KnownLabel: 5, Neighbours: 1.3, Similar: 0.7, Spelled: -1.55,
		Spelling: 1.06, Confirmed: 1.23, Needless: -0.73, Unattested: -1.02, Inflected: 3.74, Inflection: 2.58,
		Variant: -1.73, Shortened: 0.31, Dropped: -4.29, Hyphens: -1.28, KeptName: 1.86, Order: 1.88,
		Join: 0.57, Joins: -0.5,
	}
}
