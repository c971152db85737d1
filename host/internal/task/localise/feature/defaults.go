package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
// Those for compounds are from an English-German thesaurus. The others were tuned on two
// thesauri from English to Spanish: see TestRetune in package localise.
func Defaults() Vector {
	return Vector{
		Direct: 0.19, Inverse: 0.63, LexicalDirect: 0.13, LexicalInverse: -0.02, Unknown: -3.41, Phrases: 0.26,
		Words: 1.68, Distortion: -0.02, LanguageModel: 0.34, EndingModel: 0.25, KnownModel: 0.19,
		KnownEndings: 0.21, Rare: -2.8, Terms: 0.32, Domain: 0.4, Entry: 0.27, WholeEntry: 0.25,
		WholeName: 2.13, Topic: 1.21, Known: 0.38, KnownPair: 0.1, KnownLabel: 5, Neighbours: 1.71,
		Similar: 0.85, Spelled: -1.06, Spelling: 1.15, Confirmed: 0.93, Needless: -0.49, Unattested: -1.44,
		Inflected: 0.48, Inflection: 5.71, Split: 3.5, Compound: 0.3, Compounding: 0.6, Variant: -1.69,
		Shortened: 0.3, Dropped: -6.97, Hyphens: -0.96, KeptName: 1.19, Order: 2.41, Join: 0.55, Joins: -0.3,
	}
}
