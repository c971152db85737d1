package transfer

import (
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
)

// labelSignals is the number of signals that every head gives its judge.
const labelSignals = 12

func (k kind) signals() int {
	if k == phrases {
		return labelSignals + phrase.SignalCount
	}
	return labelSignals
}

// tally sums up what a document's places say of each label.
type tally struct {
	byLabel []labelTally
}

type labelTally struct {
	first, second float32 // its two best scores
	wins          float32 // the sum of its scores where it comes first
}

func (t *tally) count(hits [][]sparse.Hit, labels int) {
	if len(t.byLabel) < labels {
		t.byLabel = make([]labelTally, labels)
	}
	for _, place := range hits {
		for _, hit := range place {
			t.byLabel[hit.Row] = labelTally{}
		}
	}
	for _, place := range hits {
		for rank, hit := range place[:min(len(place), judged)] {
			l := &t.byLabel[hit.Row]
			l.first, l.second = max(l.first, hit.Score), max(l.second, min(l.first, hit.Score))
			if rank == 0 {
				l.wins += max(0, hit.Score)
			}
		}
	}
}

// signals calls take with the signals of each of s.hits. They tell how sure the
// head is, and nothing of which label it is, so one judge serves all labels. Nor
// do they tell the document's size, by which a judge would learn to tell corpora apart.
func (sc *scorer) signals(h *head, s *sheet, depth int, take func(place, rank int, signals []float32)) {
	const sharpness = 4
	sc.tally.count(s.hits, len(h.support))
	signals := make([]float32, h.Kind.signals())
	for i, hits := range s.hits {
		if len(hits) == 0 || hits[0].Score < h.Floor {
			continue
		}
		hits = hits[:min(len(hits), depth)]
		var mass float32
		for _, hit := range hits[:min(len(hits), judged)] {
			mass += exp(sharpness * (hit.Score - hits[0].Score))
		}
		mass, length := log(mass), log(1+float32(s.places[i].Len()))
		if s.proposals != nil {
			copy(signals[labelSignals:], s.proposals[i].Signals[:])
		}
		for rank, hit := range hits {
			l := sc.tally.byLabel[hit.Row]
			rival, elsewhere, wins := hits[0].Score, l.first, l.wins
			if rank == 0 {
				rival, wins = 0, max(0, wins-max(0, hit.Score))
				if len(hits) > 1 {
					rival = hits[1].Score
				}
			}
			if hit.Score == l.first && rank < judged {
				elsewhere = l.second
			}
			share := sharpness*(hit.Score-hits[0].Score) - mass
			*(*[labelSignals]float32)(signals) = [...]float32{
				guess(h.Kind, s, i, hit.Score, share),
				hit.Score, hit.Score - rival, share, 1 / float32(1+rank),
				log(1 + h.support[hit.Row]), length,
				elsewhere, max(0, hit.Score-elsewhere), log(1 + wins),
				scoreAt(s.hits, i-1, hit.Row), scoreAt(s.hits, i+1, hit.Row),
			}
			take(i, rank, signals)
		}
	}
}

// guess returns the log-odds of a label where nothing was held out to learn better from.
func guess(k kind, s *sheet, place int, score, logShare float32) float32 {
	switch k {
	case sentences:
		return 4.5*score - 4
	case phrases:
		return min(s.proposals[place].Signals[0], 2*score-1) + logShare
	default:
		return 2*score - 0.5 + logShare
	}
}

func scoreAt(hits [][]sparse.Hit, place int, label uint32) float32 {
	if place >= 0 && place < len(hits) {
		for _, hit := range hits[place][:min(len(hits[place]), judged)] {
			if hit.Row == label {
				return max(0, hit.Score)
			}
		}
	}
	return 0
}

// judge fills in s.odds.
func (sc *scorer) judge(h *head, s *sheet) {
	s.odds = make([][]sparse.Hit, len(s.hits))
	all := make([]sparse.Hit, 0, len(s.hits)*min(judged, len(h.support)))
	sc.signals(h, s, max(judged, sc.top), func(place, rank int, signals []float32) {
		label, logOdds := s.hits[place][rank].Row, h.Judge.LogOdds(signals)
		if s.proposals != nil {
			logOdds = h.weighPhrase(&s.proposals[place], rank, logOdds)
		}
		if len(h.bias) > 0 {
			logOdds += h.bias[label]
		}
		all = append(all, sparse.Hit{Row: label, Score: network.Sigmoid(logOdds)})
		s.odds[place] = all[len(all)-rank-1 : len(all) : len(all)]
	})
	for _, odds := range s.odds {
		var sum float32
		for _, o := range odds[:min(len(odds), judged)] {
			sum += o.Score
		}
		for j := 0; !h.Several && sum > 1 && j < len(odds); j++ {
			odds[j].Score /= sum
		}
		slices.SortFunc(odds, bestFirst)
	}
}

// weighPhrase adds to the judge's log-odds what held-out documents cannot teach.
func (h *head) weighPhrase(proposal *phrase.Proposal, rank int, logOdds float32) float32 {
	switch {
	case !proposal.Known():
		return logOdds - h.Wariness
	case rank == 0:
		return max(logOdds, min(logOdds+h.Wariness, proposal.Rate()), proposal.Vouched)
	default:
		return logOdds
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }
func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
