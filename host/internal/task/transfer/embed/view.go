package embed

import (
	"context"
	"strings"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// The wide view reaches contextRadius words from a span. A mean of so many vectors
	// is shorter than one, which contextScale makes up for.
	contextRadius, contextScale = 12, 2
	// Only the start of a passage or a document is pooled. It says most, and the sparse scorer reads the rest.
	maxPassageBytes, maxDocumentBytes = 600, 2400
)

// View is one way of giving a span a vector.
type View struct {
	// Width is the length of a vector.
	Width int

	embedder  *Embedder
	inContext bool
	radius    int // The number of words on each side whose mean follows the span's own.
}

// Isolated returns the view in which a span's vector is the pooled vector of its text alone.
func (e *Embedder) Isolated() View { return View{Width: e.Encoder.Width(), embedder: e} }

// SpanView returns the view in which a span's vector is the mean of its words' vectors,
// which depend on their sentence. Without word vectors, it returns the isolated view.
func (e *Embedder) SpanView() View {
	if !e.HasWords() {
		return e.Isolated()
	}
	return View{Width: e.WordWidth(), embedder: e, inContext: true}
}

// WideView is SpanView followed by the mean of the vectors of the nearby words, which
// counts where a label says what is said of the span, as a sentiment does.
func (e *Embedder) WideView() View {
	v := e.SpanView()
	if v.inContext {
		v.Width *= 2
		v.radius = contextRadius
	}
	return v
}

// Covers reports whether the view has vectors for the spans of a document.
func (v View) Covers(doc *dataset.Document) bool { return !v.inContext || v.embedder.Covers(doc) }

// Vectors returns a row for each span of a document.
func (v View) Vectors(ctx context.Context, doc *dataset.Document, spans []window.Span) (dense.Matrix, error) {
	if !v.inContext {
		// The caller is one of many workers, and has a progress bar of its own.
		vectors, err := v.embedder.Pool(work.WithThreads(ctx, 1), Texts(doc, spans), &work.Progress{})
		v.embedder.mapPooled(doc, vectors)
		return vectors, err
	}
	width := v.embedder.WordWidth()
	vectors, word := dense.New(len(spans), v.Width), make([]float32, width)
	addMean := func(sum []float32, lo, hi int, weight float32) {
		for w := lo; w < hi; w++ {
			v.embedder.Word(word, doc, w)
			f32.AddScaled(sum, weight/float32(hi-lo), word)
		}
	}
	for i, span := range spans {
		addMean(vectors.Row(i)[:width], span.Lo, span.Hi, 1)
		if v.radius > 0 {
			addMean(vectors.Row(i)[width:], max(0, span.Lo-v.radius), min(len(doc.Words), span.Hi+v.radius), contextScale)
		}
	}
	return vectors, nil
}

// DocumentSpans is some spans of a document.
type DocumentSpans struct {
	Doc   *dataset.Document
	Spans []window.Span
}

// All returns a row for each span of many documents, which it encodes on all threads.
func (v View) All(ctx context.Context, documents []DocumentSpans) (dense.Compact, error) {
	var texts []string
	first := make([]int, len(documents)+1)
	for i, d := range documents {
		first[i+1] = first[i] + len(d.Spans)
		if !v.inContext {
			texts = append(texts, Texts(d.Doc, d.Spans)...)
		}
	}
	all := dense.NewCompact(first[len(documents)], v.Width)
	store := func(first int, vectors dense.Matrix) {
		for i := range vectors.Rows {
			all.Set(first+i, 0, vectors.Row(i))
		}
	}
	if !v.inContext {
		vectors, err := v.embedder.Pool(ctx, texts, nil)
		for i := 0; err == nil && i < len(documents); i++ {
			v.embedder.mapPooled(documents[i].Doc, vectors.Slice(first[i], first[i+1]))
		}
		store(0, vectors)
		return all, err
	}
	return all, work.For(ctx, len(documents), func(_, i int) error {
		vectors, err := v.Vectors(ctx, documents[i].Doc, documents[i].Spans)
		store(first[i], vectors)
		return err
	})
}

// Texts returns the text of each span. An abbreviation that its document defines reads as its long form.
func Texts(doc *dataset.Document, spans []window.Span) []string {
	texts := make([]string, len(spans))
	for i, span := range spans {
		if span.Len() == 1 {
			if long, ok := doc.Expansions[doc.Words[span.Lo].Form]; ok {
				span = doc.Over(long)
			}
		}
		content, maxBytes := span.Of(doc.Text), maxPassageBytes
		if span.Len() == len(doc.Words) {
			maxBytes = maxDocumentBytes
		}
		texts[i] = strings.Join(strings.Fields(strings.ToValidUTF8(content[:min(len(content), maxBytes)], "")), " ")
	}
	return texts
}

// Pool returns the standardised pooled vector of each text. progress may be nil.
func (e *Embedder) Pool(ctx context.Context, texts []string, progress *work.Progress) (dense.Matrix, error) {
	vectors := dense.New(len(texts), e.Encoder.Width())
	var missing []encoder.Text
	var rows []int
	for i, content := range texts {
		if copy(vectors.Row(i), e.recent.get(content)) == 0 {
			missing = append(missing, encoder.Text{Text: content})
			rows = append(rows, i)
		}
	}
	if len(missing) > 0 {
		encoded, err := e.Encoder.Encode(ctx, missing, encoder.Request{Pooled: true, Cache: e.Cache, Progress: progress})
		if err != nil {
			return dense.Matrix{}, err
		}
		for j, i := range rows {
			copy(vectors.Row(i), encoded[j].Pooled)
			e.recent.put(texts[i], encoded[j].Pooled)
		}
	}
	for i := 0; e.pooled.mean != nil && i < vectors.Rows; i++ {
		e.pooled.apply(vectors.Row(i))
	}
	return vectors, nil
}

// maxRecent is the most pooled vectors that are kept in memory. Phrases repeat, and each fold asks for the same passages.
const maxRecent = 50_000

// recentTexts holds the pooled vectors of texts, and forgets them all when it is full.
type recentTexts struct {
	mutex   sync.RWMutex
	vectors map[string][]float32
}

func (r *recentTexts) get(content string) []float32 {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.vectors[content]
}

func (r *recentTexts) put(content string, vector []float32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.vectors == nil || len(r.vectors) >= maxRecent {
		r.vectors = map[string][]float32{}
	}
	r.vectors[strings.Clone(content)] = vector
}
