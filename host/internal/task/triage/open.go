package triage

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
)

const (
	// Opening is how many code points of a document give its vector: about a paragraph.
	Opening = 600
	// A candidate with less than minRewritten changed has copied too much to be a paraphrase.
	minRewritten = 0.75
	// A candidate may restate the document whose opening is nearest, from a cosine of
	// minOpeningCosine, and its base by wording, from a nearness of minNearness.
	minOpeningCosine, minNearness = 0.7, 0.25
)

// isOpen reports whether wording leaves a candidate's verdict open: it has text that
// looks new, and is either unrelated or worded anew nearly throughout.
func (v *Verdict) isOpen() bool {
	return v.Coverage.Added >= minAdded && (v.Class == Unrelated || v.Coverage.Changed >= minRewritten)
}

// openCandidate is a candidate whose verdict is open.
type openCandidate struct {
	corpus.Document
	position int  // among the verdicts
	foreign  bool // in another language than the corpus
	nearest  int  // the corpus document that opens much as it does, or -1
}

// embedder compares texts by their meaning.
type embedder struct {
	encoder  *encoder.Encoder
	cache    *encoder.Cache
	chance   float32
	progress *work.Progress // nil for one of each call's own
}

func (e *embedder) embed(ctx context.Context, texts []string) (dense.Matrix, error) {
	return e.encoder.Embed(ctx, texts, e.cache, e.progress)
}

// cosines returns a vector's cosine with each row, on a scale on which unrelated
// texts have 0, so that the same thresholds serve every encoder.
func (e *embedder) cosines(vector []float32, rows dense.Matrix) []float32 {
	const leastRange = 1e-6
	cosines := make([]float32, rows.Rows)
	for i := range cosines {
		cosines[i] = (f32.DotProduct(vector, rows.Row(i)) - e.chance) / max(leastRange, 1-e.chance)
	}
	return cosines
}

// settle gives the open candidates their final verdicts. opened may be nil.
func (r *Result) settle(ctx context.Context, settings *Settings, ix *corpusIndex, opened *encoder.Encoder, open []openCandidate) (err error) {
	r.Summary.Encoder = encoder.None
	var e *embedder
	if opened != nil && len(open) > 0 {
		r.Summary.Encoder = opened.Name()
		hclog.FromContext(ctx).Info("reading what wording leaves open", "candidates", len(open), "encoder", opened.Name())
		e = &embedder{encoder: opened, cache: encoder.OpenCache(ctx)}
		defer e.cache.Close()
		e.chance, err = opened.ChanceCosine(ctx, e.cache)
		if err != nil {
			return err
		}
		if err := r.compareOpenings(ctx, e, ix, open); err != nil {
			return err
		}
		e.progress = work.Start(ctx, "aligning sentences", 0)
		defer e.progress.Done()
	}
	matchers := ix.newMatchers(ctx)
	err = work.For(ctx, len(open), func(worker, i int) error {
		return matchers[worker].settle(ctx, settings, e, open[i], &r.Verdicts[open[i].position])
	})
	for _, candidate := range open {
		delete(r.accepted, candidate.position)
		if r.Verdicts[candidate.position].Decision != Out {
			r.accepted[candidate.position] = candidate.Document
		}
	}
	return err
}

// compareOpenings gives each open candidate its relevance by the encoder, and its nearest document.
func (r *Result) compareOpenings(ctx context.Context, e *embedder, ix *corpusIndex, open []openCandidate) error {
	sample := ix.subject.documents
	documents := slices.Clone(sample)
	// Wording cannot lead a translation to its base, so then no document may be left out.
	if slices.ContainsFunc(open, func(c openCandidate) bool { return c.foreign }) {
		for d := range ix.indexed {
			if _, sampled := slices.BinarySearch(sample, d); !sampled && len(ix.indexed[d].sentences) > 0 {
				documents = append(documents, d)
			}
		}
	}
	var texts []string
	for _, d := range documents {
		texts = append(texts, opening(ix.documents[d].Text))
	}
	for _, candidate := range open {
		texts = append(texts, opening(candidate.Text))
	}
	vectors, err := e.embed(ctx, texts)
	if err != nil {
		return err
	}
	usual := usualFit(len(sample), func(i int) []float32 { return e.cosines(vectors.Row(i), vectors.Slice(0, len(sample))) })
	return work.For(ctx, len(open), func(_, i int) error {
		cosines := e.cosines(vectors.Row(len(documents)+i), vectors.Slice(0, len(documents)))
		if best := slices.Max(cosines); best >= minOpeningCosine {
			open[i].nearest = documents[slices.Index(cosines, best)]
		}
		r.Verdicts[open[i].position].Relevance = relevance(cosines[:len(sample)], usual)
		return nil
	})
}

func opening(s string) string { return text.Opening(strings.TrimSpace(s), Opening) }

// settle changes an open verdict if the candidate restates a document, or is to go in for its relevance. e may be nil.
func (mt *matcher) settle(ctx context.Context, settings *Settings, e *embedder, candidate openCandidate, v *Verdict) error {
	var bases []int
	if candidate.nearest >= 0 {
		bases = append(bases, candidate.nearest)
	}
	if e != nil && v.overlap.nearness >= minNearness && v.base != candidate.nearest {
		bases = append(bases, v.base)
	}
	goesIn := settings.Related && settings.onSubject(*v)
	if len(bases) == 0 && !goesIn {
		return nil
	}
	c, err := mt.compare(candidate.Text)
	if err != nil {
		return err
	}
	for _, base := range bases {
		novel, restates, err := mt.restate(ctx, e, c, base, candidate.foreign)
		switch {
		case err != nil:
			return err
		case !restates:
			continue
		case novel < minAdded:
			v.Class = Known
		case v.Class == Unrelated:
			v.Class = Extended
		default:
			// The candidate does change something, so the class that wording gave it stands.
			return nil
		}
		v.Decision, v.Restated = v.Class.decision(), true
		return mt.describe(v, c, candidate.Spans)
	}
	if !goesIn {
		return nil
	}
	v.Decision = In
	return mt.describe(v, c, candidate.Spans)
}
