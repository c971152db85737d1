package feature

// Defaults returns the weights that apply until an ontology's own translations tune them.
// Those for compounds are set by an English-German thesaurus. The others were tuned on two
// thesauri from English to Spanish: see TestRetune in package localise.
func Defaults() Vector {
	return Vector{
		Direct: 0.17, Inverse: 0.42, LexicalDirect: 0.26, LexicalInverse: -0.05, Unknown: -6.23, Phrases: -0.28,
		Words: 0.42, Distortion: -0.02, LanguageModel: 0.23, EndingModel: 0.13, KnownModel: 0.14, KnownEndings: 0.11,
		ClassModel: 0.33, KnownClasses: 0.1, TermClasses: -0.15, Agreement: 0.39, ClassPrior: -0.08, ClassPair: 0.13,
		KnownClassPair: 0.05, Missing: -1.93, FunctionDirect: -0.37, FunctionLetters: 0.36, Rare: -2.89, Terms: 0.32,
		Domain: 0.32, Entry: 0.08, EntryCount: 0.31, WholeEntry: 0.37, WholeName: 1.95, Topic: 1.21, Known: 0.53,
		KnownPair: -0.05, KnownLabel: 5, Neighbours: 1.61, Similar: 0.58, Spelled: -3.19, Spelling: 0.73, Confirmed: 0.99,
		Needless: 0.14, Unattested: -0.91, Inflected: 0.72, Inflection: 2.51, ClassInflection: 0.62, Analogy: 1.05,
		NewForm: -0.27, Split: 3.5, Compound: -0.5, Compounding: 0.6, Variant: -1.59, Shortened: 0.27, ShortHead: -2.16,
		CitationForm: 4.56, BaseRatio: 0.15, Dropped: -9.33, Hyphens: -0.27, KeptName: 1.22, Order: 1.59, Join: 0.5,
		Joins: -0.02,
	}
}

// Version1Defaults returns the defaults from which the weights in a saved system of version 1 came.
func Version1Defaults() Vector {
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
