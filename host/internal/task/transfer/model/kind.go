package model

import (
	"math"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/score/semantic"
)

// Scorers lists the scorers that a head may have beside the sparse one. A new scorer is one more entry.
var Scorers = []score.Method{semantic.Classifier, semantic.Linear, semantic.Nearest, semantic.Centroid}

// Kind is all that tells the heads for different candidates apart. No other code asks which kind a head is.
type Kind struct {
	// Name names the head in logs and in a model file.
	Name string
	// CanAbstain says that the head has learned candidates without a label, and so has a threshold.
	CanAbstain bool
	// Given says that the head labels the spans that a document has, and so is used only when that is asked for.
	Given bool
	// OnDocuments says that the one candidate is the whole document, whose labels are no spans.
	OnDocuments bool

	// Proposer returns a proposer that needs no training. It is nil where the candidates
	// are phrases, whose proposer learns from the annotations of up to phrase.MaxWords words.
	Proposer func(window.Windows) propose.Proposer
	// Examples returns the candidates that the scorers learn from in a training document.
	Examples func(*dataset.Document, []dataset.Annotation) propose.Batch

	// HasNegatives says that Examples has candidates without a label.
	HasNegatives bool
	// FoldScale is score.TrainingSet.WeightScale in a validation fold.
	FoldScale float32
	// MinScore is a trained score that the calibrator would never lift over a threshold, so that it need not be asked.
	MinScore float32
	Prior    calibrate.Prior
	// Curve, unless it is zero, replaces Prior where there are few examples, and is then fitted to the folds.
	Curve calibrate.Curve

	// SeveralLabels lets a candidate have several labels, even if none in the source does.
	SeveralLabels bool
	Threshold     decode.ThresholdRule
	Decoder       decode.Decoder
}

// NoMinScore is the MinScore that every candidate reaches.
const NoMinScore = -math.MaxFloat32

// The kinds of head.
var (
	// Given labels the spans that a document has.
	Given = &Kind{
		Name: "given", Given: true,
		Proposer: func(window.Windows) propose.Proposer { return propose.Given{} },
		Examples: propose.SpanExamples, FoldScale: 1,
		MinScore: NoMinScore, Prior: calibrate.ForcedChoicePrior,
	}
	// Tumbling labels every tumbling window, as the published method does.
	Tumbling = &Kind{
		Name:     "runs",
		Proposer: func(settings window.Windows) propose.Proposer { return propose.Tumbling(settings) },
		Examples: propose.Annotated, FoldScale: 1,
		MinScore: NoMinScore, Prior: calibrate.ForcedChoicePrior,
	}
	// Phrases finds exact spans of a few words.
	Phrases = &Kind{
		Name: "phrases", CanAbstain: true,
		Examples: propose.SpanExamples, FoldScale: 1,
		MinScore: NoMinScore, Prior: calibrate.PhrasePrior,
		Threshold: decode.PhraseThreshold, Decoder: decode.Decoder{SuppressOverlaps: true},
	}
	// Sentences finds passages, as runs of sentences. Most sentences score below 0.2 for every label.
	Sentences = &Kind{
		Name: "sentences", CanAbstain: true,
		Proposer: func(window.Windows) propose.Proposer { return propose.Sentences{} },
		Examples: propose.SentenceExamples, HasNegatives: true, FoldScale: 2,
		MinScore: 0.2, Prior: calibrate.SentencePrior, Curve: calibrate.FewSentencesCurve,
		SeveralLabels: true, Threshold: decode.SentenceThreshold, Decoder: decode.Decoder{MergeAdjacent: true},
	}
	// Documents gives a document any number of labels.
	Documents = &Kind{
		Name: "documents", CanAbstain: true, OnDocuments: true,
		Proposer: func(window.Windows) propose.Proposer { return propose.Whole{} },
		Examples: propose.DocumentExamples, HasNegatives: true, FoldScale: 2,
		MinScore: NoMinScore, Prior: calibrate.SentencePrior, Threshold: decode.SentenceThreshold,
	}
	// Classes gives a document one label, as each training document has.
	Classes = &Kind{
		Name: "classes", OnDocuments: true,
		Proposer: func(window.Windows) propose.Proposer { return propose.Whole{} },
		Examples: propose.DocumentExamples, FoldScale: 1,
		MinScore: NoMinScore, Prior: calibrate.ForcedChoicePrior,
	}

	kinds = []*Kind{Given, Tumbling, Phrases, Sentences, Documents, Classes}
)

// LearnsProposer reports whether the candidates are phrases, whose proposer is trained.
func (k *Kind) LearnsProposer() bool { return k.Proposer == nil }

// NewHead returns a head of this kind that still lacks what is trained. several and
// nested say whether people often gave one span several labels, and let spans overlap.
func (k *Kind) NewHead(settings Settings, several, nested bool) Head {
	h := Head{Kind: k, Top: settings.Suggest.Top, Decoder: k.Decoder}
	if !k.LearnsProposer() {
		h.Proposer = k.Proposer(settings.Windows)
	}
	h.Calibrator = calibrate.Calibrator{Prior: k.Prior, MinScore: k.MinScore, SeveralLabels: several || k.SeveralLabels}
	h.Decoder.SeveralLabels = h.Calibrator.SeveralLabels && k.CanAbstain
	h.Decoder.Nested = nested
	return h
}
