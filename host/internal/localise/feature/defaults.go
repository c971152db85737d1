package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
// Those for compounds are from an English-German thesaurus. The others were tuned on two
// thesauri from English to Spanish: see TestRetune in package localise.
func Defaults() Vector {
	return Vector{
		Direct: 0.19, Inverse: 0.62, LexicalDirect: 0.14, LexicalInverse: -0.01, Unknown: -3.39, Phrases: 0.21,
		Words: 1.7, Distortion: -0.02, LanguageModel: 0.35, EndingModel: 0.25, KnownModel: 0.19,
		KnownEndings: 0.21, Rare: -2.7, Terms: 0.32, Domain: 0.37, Entry: 0.29, WholeEntry: 0.19, WholeName: 2, Topic: 1.18,
		Known: 0.4, KnownPair: 0.09, KnownLabel: 5, Neighbours: 1.72, Similar: 0.83, Spelled: -1.03,
		Spelling: 1.14, Confirmed: 0.94, Needless: -0.51, Unattested: -1.4, Inflected: 0.33, Inflection: 4.3,
		Split: 3.5, Compound: 0.3, Compounding: 0.6, Variant: -1.65, Shortened: 0.28, Dropped: -6.68,
		Hyphens: -1.02, KeptName: 1.1, Order: 2.31, Join: 0.55, Joins: -0.32,
	}
}
