package partial

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// The target stands in only if its documents are this many times as long as a segment. Shorter
	// ones are segments themselves, such as answers to a survey, and each is meant to get a label.
	minLengthRatio = 3
	// maxStandInWords is about the most words of the target that stand in, and maxTaggedWords
	// the most for phrases, where a tagger is trained on every word, in the pilot and in each fold too.
	maxStandInWords, maxTaggedWords = 1 << 20, 1 << 19
	// minStandIns is the least number of parts into which the target is cut, so that there are some to hold out.
	minStandIns = 8
	// Labels describe single segments if there are at least minDescriptions, and minOwnLabels for each segment.
	minDescriptions, minOwnLabels = 2000, 0.9
)

// excerpt is a stretch of a document, with the labels that it has as a whole.
type excerpt struct {
	doc *window.Document
	window.Span
	labels []uint32
}

// standIn replaces a source of segments alone with the target's text, as partly annotated documents, and
// reports whether it could. Phrases become listed names. Passages are set between the target's
// sentences, since a learner would otherwise tell them from its text by their lack of neighbours.
func (s *trainingSet) standIn() bool {
	source := s.documents[:len(s.Data.Source())]
	segments := s.segments(source)
	var segmentWords, targetWords int
	for _, segment := range segments {
		segmentWords += segment.Len()
	}
	for _, doc := range s.Data.Target {
		targetWords += len(doc.Words)
	}
	if targetWords == 0 || len(segments) == 0 || targetWords*len(segments) < minLengthRatio*segmentWords*len(s.Data.Target) {
		return false
	}
	if !s.onPhrases() {
		segments = joinRepeats(segments)
		if describeEach(segments) {
			return false
		}
	}
	rest := s.documents[len(source):]
	s.documents = nil
	if s.onPhrases() {
		for i := 0; i < len(s.Data.Target); i += 1 + targetWords/maxTaggedWords {
			doc := s.Data.Target[i]
			doc.Origin, doc.StandsIn, doc.Annotations = dataset.Source, true, nil
			s.documents = append(s.documents, document{doc, 1})
		}
		for i := range source {
			source[i].Origin = dataset.LabelName
		}
		s.documents = slices.Concat(s.documents, rest, source)
		return true
	}
	parts := s.targetParts(1 + targetWords/maxStandInWords)
	random := rand.New(rand.NewPCG(s.Seed, 4))
	for i, sentences := range parts {
		s.targetSentences += len(sentences)
		share := segments[i*len(segments)/len(parts) : (i+1)*len(segments)/len(parts)]
		s.documents = append(s.documents, document{s.join(interleave(sentences, share, random)), 1})
	}
	s.documents = append(s.documents, rest...)
	return true
}

// joinRepeats returns each text once, with all its labels. Tools export a segment once for each of
// its codes. Left apart, each copy would be a negative of the others' labels, and be held out from itself.
func joinRepeats(segments []excerpt) (distinct []excerpt) {
	first := map[string]int{}
	for _, segment := range segments {
		content := segment.Of(segment.doc.Text)
		i, repeated := first[content]
		if !repeated {
			first[content] = len(distinct)
			distinct = append(distinct, segment)
			continue
		}
		for _, label := range segment.labels {
			if !slices.Contains(distinct[i].labels, label) {
				distinct[i].labels = append(distinct[i].labels, label)
			}
		}
	}
	return distinct
}

// describeEach reports whether there are thousands of segments, and nearly each has a label of its own.
// A pilot could then get no held-out segment right, and each label has negatives enough in the other segments.
func describeEach(segments []excerpt) bool {
	labels := map[uint32]bool{}
	for _, segment := range segments {
		labels[segment.labels[0]] = true
	}
	return len(labels) >= minDescriptions && float64(len(labels)) >= minOwnLabels*float64(len(segments))
}

// segments returns the distinct spans of some documents that have any of the head's labels.
func (s *trainingSet) segments(source []document) (all []excerpt) {
	for _, doc := range source {
		for _, a := range s.own(doc.Annotations) {
			if doc.weight == 0 || a.Len() == 0 {
				continue
			}
			if n := len(all); n == 0 || all[n-1].doc != doc.Document.Document || all[n-1].Range != a.Range {
				all = append(all, excerpt{doc: doc.Document.Document, Span: a.Span})
			}
			all[len(all)-1].labels = append(all[len(all)-1].labels, a.Label)
		}
	}
	return all
}

// targetParts returns the sentences of every stride-th target document. A few documents are cut into more parts.
func (s *trainingSet) targetParts(stride int) (parts [][]excerpt) {
	cuts := 1 + (minStandIns-1)/len(s.Data.Target)
	for i := 0; i < len(s.Data.Target); i += stride {
		doc := s.Data.Target[i].Document
		var sentences []excerpt
		for _, sentence := range doc.Sentences() {
			sentences = append(sentences, excerpt{doc: doc, Span: sentence})
		}
		parts = slices.AppendSeq(parts, slices.Chunk(sentences, 1+len(sentences)/cuts))
	}
	return parts
}

// interleave merges two lists at random, and keeps the order of each.
func interleave(a, b []excerpt, random *rand.Rand) (merged []excerpt) {
	for len(a)+len(b) > 0 {
		from := &a
		if random.IntN(len(a)+len(b)) < len(b) {
			from = &b
		}
		merged = append(merged, (*from)[0])
		*from = (*from)[1:]
	}
	return merged
}

// join returns a source document with each excerpt as a paragraph.
func (s *trainingSet) join(excerpts []excerpt) dataset.Document {
	var (
		content     strings.Builder
		tokens      []text.Token
		annotations []dataset.Annotation
	)
	for _, e := range excerpts {
		words := e.doc.Over(e.Run)
		whole := text.Range{Start: min(e.Start, words.Start), End: max(e.End, words.End)}
		span := window.Span{Run: window.Run{Lo: len(tokens), Hi: len(tokens) + e.Len()}}
		span.Start, span.End = content.Len(), content.Len()+whole.End-whole.Start
		shift := uint32(span.Start - whole.Start)
		for _, token := range e.doc.Words[e.Lo:e.Hi] {
			tokens = append(tokens, text.Token{Start: token.Start + shift, End: token.End + shift, Form: token.Form})
		}
		for _, label := range e.labels {
			annotations = append(annotations, dataset.Annotation{Span: span, Label: label})
		}
		content.WriteString(whole.Of(e.doc.Text))
		content.WriteString("\n\n")
	}
	doc := window.NewDocument(content.String(), tokens, excerpts[0].doc.Forms, s.Data.Analyzer.Features)
	return dataset.Document{Document: doc, Origin: dataset.Source, StandsIn: true, Annotations: annotations}
}
