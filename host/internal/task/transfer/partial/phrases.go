package partial

import (
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
)

// maxCountedWords is about the most words in which completeness is estimated. More would only take time.
const maxCountedWords = 100_000

// phraseCount is what the source shows of one phrase.
type phraseCount struct {
	marked, unmarked float32 // Its occurrences that are annotated, and those that touch no annotation.
	listed           bool    // It is a name from a table of labels, or a segment.
	label            uint32
	ambiguous        bool // It has had other labels too.
}

// phraseCounts holds the annotated phrases by their spelling, and also the beginnings of those.
type phraseCounts struct {
	table  window.Table
	counts []phraseCount
}

// knownPhrases returns the phrases that are annotated in every stride-th document, without their unmarked occurrences.
func (s *trainingSet) knownPhrases(stride int) *phraseCounts {
	p := &phraseCounts{}
	for i := 0; i < len(s.documents); i += stride {
		doc := &s.documents[i]
		for _, a := range s.own(doc.Annotations) {
			if a.Len() > phrase.MaxWords || !hasContent(doc.Document.Document, a.Run) || doc.HasOnlyDecisions() {
				continue
			}
			count := p.add(doc.Document.Document, a.Run)
			count.ambiguous = count.ambiguous || (count.marked > 0 || count.listed) && count.label != a.Label
			count.label = a.Label
			if doc.Origin == dataset.LabelName {
				count.listed = true
			} else {
				count.marked++
			}
		}
	}
	return p
}

func hasContent(doc *window.Document, run window.Run) bool {
	for i := run.Lo; i < run.Hi; i++ {
		if !doc.Form(i).Stop {
			return true
		}
	}
	return false
}

func (p *phraseCounts) add(doc *window.Document, run window.Run) *phraseCount {
	var key uint64
	var number uint32
	for i := run.Lo; i < run.Hi; i++ {
		var added bool
		key = window.Mix(key+1, doc.Form(i).Exact.Hash)
		number, added = p.table.Add(key)
		if added {
			p.counts = append(p.counts, phraseCount{})
		}
	}
	return &p.counts[number]
}

// eachUnmarked visits, from left to right, the longest known phrases of a document that touch no decision and no unlabelled word.
func (p *phraseCounts) eachUnmarked(doc *dataset.Document, visit func(window.Run, *phraseCount)) {
	taken := dataset.Union(append(decided(doc), doc.Unlabelled...))
	for lo := 0; lo < len(doc.Words); lo++ {
		var key uint64
		var longest *phraseCount
		run := window.Run{Lo: lo}
		for i := lo; i < len(doc.Words); i++ {
			key = window.Mix(key+1, doc.Form(i).Exact.Hash)
			number, ok := p.table.Find(key)
			if !ok || dataset.Overlaps(taken, window.Run{Lo: i, Hi: i + 1}) {
				break
			}
			if count := &p.counts[number]; count.marked > 0 || count.listed {
				longest, run.Hi = count, i+1
			}
		}
		if longest != nil {
			visit(run, longest)
			lo = run.Hi - 1
		}
	}
}

// decided returns the words of a document that are annotated or rejected.
func decided(doc *dataset.Document) []window.Run {
	return dataset.Union(append(dataset.Runs(doc.Annotations), dataset.Runs(doc.Rejections)...))
}

// countPhrases is knownPhrases with the unmarked occurrences in the same documents.
func (s *trainingSet) countPhrases(stride int) *phraseCounts {
	p := s.knownPhrases(stride)
	for i := 0; i < len(s.documents); i += stride {
		if doc := &s.documents[i].Document; mayLack(doc) {
			p.eachUnmarked(doc, func(_ window.Run, count *phraseCount) { count.unmarked++ })
		}
	}
	return p
}

// repeatRate returns the chance that another occurrence of an annotated phrase is annotated too, or 1 if no phrase occurs twice.
func (s *trainingSet) repeatRate() float32 {
	words := 0
	for _, doc := range s.documents {
		words += len(doc.Words)
	}
	var sum, count float32
	for _, c := range s.countPhrases(1 + words/maxCountedWords).counts {
		if others := c.marked + c.unmarked - 1; c.marked > 0 && others > 0 {
			sum += c.marked * (c.marked - 1) / others
			count += c.marked
		}
	}
	if count == 0 {
		return 1
	}
	return sum / count
}

// markRepeats annotates the other occurrences of each phrase that is annotated at half the given
// rate or more, and returns their number. Those of a phrase with several labels become unlabelled.
func (s *trainingSet) markRepeats(rate float32) (marked int) {
	known, uses := s.countPhrases(1), map[uint64]int{}
	for _, doc := range s.documents {
		for i := 0; doc.Origin != dataset.LabelName && i < len(doc.Words); i++ {
			uses[doc.Form(i).Exact.Hash]++
		}
	}
	for i := range s.documents {
		doc := &s.documents[i].Document
		if !mayLack(doc) {
			continue
		}
		var added []dataset.Annotation
		var doubtful []window.Run
		known.eachUnmarked(doc, func(run window.Run, count *phraseCount) {
			switch {
			case count.marked == 0 && run.Len() == 1 && uses[doc.Form(run.Lo).Lower.Hash] > uses[doc.Form(run.Lo).Exact.Hash]:
				// A listed "Reading" is more likely the common word at the start of a sentence.
			case !count.listed && 2*count.marked < rate*(count.marked+count.unmarked):
			case count.ambiguous:
				doubtful = append(doubtful, run)
			default:
				added = append(added, dataset.Annotation{Span: doc.Over(run), Label: count.label})
			}
		})
		amend(doc, added, doubtful)
		marked += len(added)
	}
	return marked
}
