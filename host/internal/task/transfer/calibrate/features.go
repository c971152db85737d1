package calibrate

import (
	"math"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Features describes one label at one candidate. No feature names the label, so one
// calibrator serves all labels, also those with a single example. None gives the
// document's size either, by which a calibrator would learn to tell corpora apart.
type Features struct {
	Score float32
	// Margin is the score less that of the best other label.
	Margin float32
	// LogShare is the label's log-softmax among the candidate's best labels.
	LogShare       float32
	ReciprocalRank float32
	// LogSupport and LogLength are ln(1 + n) of the label's training examples and of the candidate's words.
	LogSupport, LogLength float32
	// BestElsewhere is the label's best score at the document's other candidates, and
	// LogWinsElsewhere is ln(1 + the sum of its scores at those where it comes first).
	BestElsewhere, LogWinsElsewhere float32
	// Previous and Next are the label's scores at the neighbouring candidates.
	Previous, Next float32

	// Phrase is the proposer's evidence, if the candidate is a phrase.
	Phrase *phrase.Evidence
	// Others has the score that each further scorer gave.
	Others []float32
}

// vector appends the network's input to out. A change of its order or meaning needs a new model version.
func (f *Features) vector(out []float32, prior Prior) []float32 {
	out = append(out, prior(f), f.Score, f.Margin, f.LogShare, f.ReciprocalRank, f.LogSupport, f.LogLength,
		f.BestElsewhere, max(0, f.Score-f.BestElsewhere), f.LogWinsElsewhere, f.Previous, f.Next)
	if f.Phrase != nil {
		out = f.Phrase.AppendFeatures(out)
	}
	return append(out, f.Others...)
}

// Prior is a fixed estimate of the log-odds that a label is right. The network learns
// a correction to it, so it is all there is where too little was held out.
type Prior func(*Features) float32

// ForcedChoicePrior suits candidates that all have a label.
func ForcedChoicePrior(f *Features) float32 { return 2*f.Score - 0.5 + f.LogShare }

// SentencePrior suits candidates that may have any number of labels, and mostly have none.
func SentencePrior(f *Features) float32 { return 4.5*f.Score - 4 }

// PhrasePrior is the probability of the span times that of the label, where a tagger on
// an encoder's vectors gives the first. Otherwise it takes the less sure of the proposer and the scorer.
func PhrasePrior(f *Features) float32 {
	if f.Phrase.Tagged == nil {
		return min(f.Phrase.Prior, 2*f.Score-1) + f.LogShare
	}
	probability := network.Sigmoid(f.Phrase.Tagged.Span) * exp(f.LogShare)
	return log(probability / (1 - probability))
}

// labelSummary is what a whole document's candidates say of one label.
type labelSummary struct {
	best, second float32 // Its two best scores.
	wins         float32 // The sum of its scores where it comes first.
}

// idleSummaries holds *[]labelSummary, by label, so that a short document need not allocate one for every label.
var idleSummaries = sync.Pool{New: func() any { return new([]labelSummary) }}

// summarise overwrites the summaries of the labels that occur in best.
func summarise(summaries []labelSummary, best [][]sparse.Hit) {
	for _, hits := range best {
		for _, hit := range hits {
			summaries[hit.Row] = labelSummary{}
		}
	}
	for _, hits := range best {
		for rank, hit := range leading(hits) {
			s := &summaries[hit.Row]
			s.second = max(s.second, min(s.best, hit.Score))
			s.best = max(s.best, hit.Score)
			if rank == 0 {
				s.wins += max(0, hit.Score)
			}
		}
	}
}

// leading returns the first Depth of a candidate's labels.
func leading(hits []sparse.Hit) []sparse.Hit { return hits[:min(len(hits), Depth)] }

// describe calls take with the features of each label of each candidate whose best score reaches c.MinScore.
func (c Calibrator) describe(candidates propose.Batch, ranking score.Ranking, take func(candidate, rank int, f *Features)) {
	pooled := idleSummaries.Get().(*[]labelSummary)
	defer idleSummaries.Put(pooled)
	*pooled = slices.Grow((*pooled)[:0], len(c.Support))[:len(c.Support)]
	summarise(*pooled, ranking.Best)
	scoreAt := func(candidate int, label uint32) float32 {
		if candidate < 0 || candidate >= len(ranking.Best) {
			return 0
		}
		found, _ := score.Find(leading(ranking.Best[candidate]), label)
		return max(0, found)
	}
	var f Features
	for i, hits := range ranking.Best {
		if !c.reaches(hits) {
			continue
		}
		var mass float32
		for _, hit := range leading(hits) {
			mass += exp(logOddsPerScore * (hit.Score - hits[0].Score))
		}
		logMass := log(mass)
		f.LogLength = log(1 + float32(candidates.Spans[i].Len()))
		if candidates.Evidence != nil {
			f.Phrase = &candidates.Evidence[i]
		}
		for rank, hit := range hits {
			summary := (*pooled)[hit.Row]
			f.Score = hit.Score
			f.Margin = hit.Score - hits[0].Score
			f.LogShare = logOddsPerScore*f.Margin - logMass
			f.ReciprocalRank = 1 / float32(1+rank)
			f.LogSupport = log(1 + c.Support[hit.Row])
			f.Previous, f.Next = scoreAt(i-1, hit.Row), scoreAt(i+1, hit.Row)
			if rank == 0 {
				f.Margin = hit.Score
				if len(hits) > 1 {
					f.Margin -= hits[1].Score
				}
				summary.wins = max(0, summary.wins-max(0, hit.Score))
			}
			f.LogWinsElsewhere = log(1 + summary.wins)
			f.BestElsewhere = summary.best
			if hit.Score == summary.best && rank < Depth {
				f.BestElsewhere = summary.second
			}
			if ranking.Others != nil {
				scorers := len(ranking.Others[i]) / len(hits)
				f.Others = ranking.Others[i][rank*scorers:][:scorers]
			}
			take(i, rank, &f)
		}
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }
func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
