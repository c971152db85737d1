package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
// They were tuned on two thesauri, from English to Spanish: see TestRetune in package localise.
func Defaults() Vector {
	return Vector{
		Direct: 0.16, Inverse: 0.54, LexicalDirect: 0.18, LexicalInverse: 0.06, Unknown: -3.8, Phrases: -0.4,
		Words: 2.02, Distortion: -0.02, LanguageModel: 0.34, EndingModel: 0.28, KnownModel: 0.2,
		KnownEndings: 0.2, Rare: -2.48, Terms: 0.34, Domain: 0.39, Entry: 0.35, WholeEntry: 0.26, Topic: 0.99,
		Known: 0.4, KnownPair: 0.1, KnownLabel: 5, Neighbours: 1.3, Similar: 0.7, Spelled: -1.26,
		Spelling: 1.11, Confirmed: 0.95, Needless: -0.66, Unattested: -1.26, Inflected: 4.13, Inflection: 2.83,
		Variant: -1.89, Shortened: 0.5, Dropped: -5.17, Hyphens: -1.23, KeptName: 1.73, Order: 2.07, Join: 0.53,
		Joins: -0.6,
	}
}
