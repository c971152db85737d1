package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
	"github.com/postil/postil/sdk"
)

// cutSheets holds a sheet for each lesson, as far as its plain windows.
type cutSheets struct {
	columns *window.Vocabulary
	sheets  []sheet
}

// cutAll cuts the windows of the source and, if asked, the target, and numbers their columns.
func (c *course) cutAll(ctx context.Context, withTarget bool) (cutSheets, error) {
	cut := cutSheets{window.NewVocabulary(), make([]sheet, len(c.source))}
	if withTarget {
		cut.sheets = make([]sheet, len(c.source)+len(c.target))
	}
	progress := work.Start(ctx, "cutting windows", len(cut.sheets))
	defer progress.Done()
	// Columns are numbered in one pass, in order, so a block of documents is cut at a time.
	const block = 1 << 18 // words
	var features []window.Features
	kept := make([][]window.Feature, len(c.scorers)) // the memory of a block's features, by worker
	for lo, hi := 0, 0; lo < len(cut.sheets); lo = hi {
		for words := 0; hi < len(cut.sheets) && words < block; hi++ {
			words += len(c.lesson(hi).Words) + 1
		}
		features = append(features, make([]window.Features, max(0, hi-lo-len(features)))...)
		sheets := cut.sheets[lo:hi]
		err := work.For(ctx, len(sheets), func(worker, i int) error {
			sheets[i] = c.sheetOf(c.lesson(lo + i))
			sc := c.scorers[worker]
			err := sc.cutter.Extract(&sc.features, sheets[i].doc, sheets[i].places)
			first := len(kept[worker])
			kept[worker] = append(kept[worker], sc.features.All...)
			features[i] = window.Features{All: kept[worker][first:], Ends: slices.Clone(sc.features.Ends)}
			return err
		})
		if err != nil {
			return cut, err
		}
		for i := range sheets {
			cut.columns.Learn(features[i].All)
		}
		err = work.For(ctx, len(sheets), func(worker, i int) error {
			sheets[i].plain, features[i] = cut.columns.Sum(features[i], &c.scorers[worker].sums), window.Features{}
			return nil
		})
		if err != nil {
			return cut, err
		}
		for worker := range kept {
			kept[worker] = kept[worker][:0]
		}
		progress.Add(len(sheets))
	}
	if c.cfg.Columns.IDF {
		cut.columns.FitIDF(plainWindows(cut.sheets[:len(c.source)]))
	}
	return cut, work.For(ctx, len(cut.sheets), func(_, i int) error {
		cut.sheets[i].plain.Width = cut.columns.Len()
		cut.columns.Weigh(cut.sheets[i].plain)
		return nil
	})
}

// lesson returns lesson i, counting through the source and then the target.
func (s *study) lesson(i int) *lesson {
	if i < len(s.source) {
		return &s.source[i]
	}
	return &s.target[i-len(s.source)]
}

// sheetOf returns the places that the head learns from in a lesson.
func (c *course) sheetOf(l *lesson) sheet {
	switch {
	case l.origin == fromTarget && c.kind == givenPlaces:
		return sheet{doc: l.Document, places: markedSheet(l.Document, l.marks).places}
	case l.origin == fromTarget:
		return c.head.openSheet(l.Document, c.cfg.Windows)
	case c.kind == sentences && l.origin != fromLabels:
		s := c.head.openSheet(l.Document, c.cfg.Windows)
		s.label(c.marksOf(l))
		s.addHints(c.marksOf(l))
		return s
	default:
		return markedSheet(l.Document, c.marksOf(l))
	}
}

// newFinder learns to propose phrases from the source lessons that are chosen.
func (c *course) newFinder(chosen func(lesson int) bool) *phrase.Finder {
	var texts []phrase.Text
	for i := range c.source {
		if l := &c.source[i]; c.weights[i] > 0 && chosen(i) {
			t := phrase.Text{Doc: l.Document, Weight: c.weights[i], Listed: l.origin == fromLabels}
			for _, m := range c.marksOf(l) {
				t.Phrases = append(t.Phrases, m.Run)
			}
			t.Phrases = slices.Compact(t.Phrases)
			texts = append(texts, t)
		}
	}
	return phrase.NewFinder(texts, c.cfg.Seed)
}

func plainWindows(sheets []sheet) []sdk.Matrix {
	windows := make([]sdk.Matrix, len(sheets))
	for i, s := range sheets {
		windows[i] = s.plain
	}
	return windows
}
