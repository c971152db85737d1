package localise

import (
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// option computes the features of one phrase pair. seen holds the counts of its source phrase.
func (e *engine) option(source []bitext.Word, seen *phrasetable.Counts, row *phrasetable.PhrasePair) decode.Option {
	o := decode.Option{Target: row.Target}
	f, count := &o.Features, row.Weighted()
	f[feature.Phrases], f[feature.Words] = 1, float32(len(row.Target))
	if count > 0 {
		p := count / (seen.Weighted() + smoothing)
		// logRatio returns log(q/p), where q is p(e|f) within one part of the corpus, smoothed toward p by one count.
		logRatio := func(both, sources float32) float32 { return log((both/p + 1) / (sources + 1)) }
		f[feature.Direct], f[feature.Inverse], f[feature.Rare] = log(p), log(count/(row.TargetCount+smoothing)), 1/max(1, count)
		direct, inverse := phrasetable.LexicalWeights(e.tables, source, row.Target)
		f[feature.LexicalDirect], f[feature.FunctionDirect] = sumWeights(&e.corpus.Target, row.Target, direct[:])
		f[feature.LexicalInverse], _ = sumWeights(&e.corpus.Source, source, inverse[:])
		f[feature.Terms] = logRatio(row.ByKind[bitext.Term], seen.ByKind[bitext.Term])
		f[feature.Known] = logRatio(row.ByKind[bitext.Known], seen.ByKind[bitext.Known])
		f[feature.Domain] = logRatio(row.Domain, seen.Domain)
	}
	if row.Imported != nil {
		for i, name := range []feature.Feature{feature.Inverse, feature.LexicalInverse, feature.Direct, feature.LexicalDirect} {
			if count == 0 || row.Imported[i] > f[name] {
				f[name] = row.Imported[i]
			}
		}
	}
	if row.Whole > 0 {
		f[feature.Entry], f[feature.EntryCount] = 1, log(row.Whole)
	}
	if len(row.Target) == 0 {
		f[feature.Dropped], f[feature.Inverse] = 1, 0
	}
	switch by := row.ByKind; {
	case by[bitext.Known] > 0:
		o.Origin, f[feature.KnownPair] = fromOntology, float32(len(source))
	case count == 0:
		o.Origin = fromTable
	case row.Whole > 0 || by[bitext.Term]+by[bitext.Name] > by[bitext.Sentence]:
		o.Origin = fromLexicon
	default:
		o.Origin = fromParallel
	}
	return o
}

// sumWeights adds up the log lexical weights of all words of a phrase, and those of its function words.
func sumWeights(side *bitext.Side, words []bitext.Word, weights []float32) (all, function float32) {
	for i, word := range words {
		all += weights[i]
		if side.IsFunction(word) {
			function += weights[i]
		}
	}
	return all, function
}

// addClassFeatures scores the classes of an option's content words. Each source word is
// compared with the target word that suits it best, so no alignment within the pair is needed.
func (e *engine) addClassFeatures(source []bitext.Word, o *decode.Option) {
	general, f := e.general.classTranslations, &o.Features
	for _, word := range o.Target {
		if class := e.targetClasses.Of[word]; class < wordclass.Induced {
			f[feature.ClassPrior] += general.Prior[class]
		}
	}
	for _, word := range source {
		from, found := e.sourceClasses.Of[word], false
		var best, known float32
		for _, translation := range o.Target {
			to := e.targetClasses.Of[translation]
			if from >= wordclass.Induced || to >= wordclass.Induced {
				continue
			}
			if pmi := general.Given[from][to] - general.Prior[to]; !found || pmi > best {
				best, found = pmi, true
				if e.knownClasses != nil {
					known = e.knownClasses.Given[from][to] - general.Given[from][to]
				}
			}
		}
		f[feature.ClassPair] += best * (1 - e.cited(word))
		f[feature.KnownClassPair] += known
	}
}

// addWordCounts counts the kinds of word in an option.
func (e *engine) addWordCounts(source []bitext.Word, o *decode.Option) {
	target, f, missing := &e.corpus.Target, &o.Features, 0
	for _, word := range source {
		if !e.corpus.Source.IsFunction(word) {
			missing++
		}
	}
	for i, word := range o.Target {
		if target.Words[word] == "-" {
			f[feature.Hyphens]++
		}
		if target.IsFunction(word) {
			f[feature.FunctionLetters] += target.Letters(o.Target[i : i+1])
		} else {
			missing--
		}
	}
	// A language with compounds has fewer words with nothing missing.
	if !e.general.compounding[1] {
		f[feature.Missing] = float32(max(0, missing))
	}
}
