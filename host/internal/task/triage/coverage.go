package triage

// Coverage says how much of a candidate the corpus explains, and how much of the
// base survives in it. Each figure is a share of words, counted by whole sentences.
type Coverage struct {
	// Explained is the share of the candidate that the base has, perhaps reworded.
	Explained float32 `json:"explained"`
	// Changed is the share of the candidate that no document has word for word.
	Changed float32 `json:"changed"`
	// Added is the share of the candidate that no document has even reworded.
	Added float32 `json:"added"`
	// Kept is the share of the base that the candidate has, perhaps reworded.
	Kept float32 `json:"kept"`
	// Intact is the share of the base that the candidate has word for word.
	Intact float32 `json:"intact"`
}

// overlap is what the decision needs besides the coverage.
type overlap struct {
	// shared counts the words that tie the candidate to the corpus, inBase those of
	// them that are the base's, and foreign those that do not tie it. A sentence of
	// the base is shared as far as it is similar, and another document's only if it
	// is verbatim. Boilerplate is mostly neither shared nor foreign.
	shared, inBase, foreign float32
	// growth is the candidate's length, less what other documents explain, over the base's.
	growth float32
}

// cover measures a candidate that has a base.
func (l *library) cover(c *comparison) {
	var words, explained, changed, added float32
	survives := map[uint32]bool{} // by row: whether word for word
	for i, m := range c.matches {
		n := float32(c.sentences[i].Len())
		if words += n; !m.verbatim {
			changed += n
		}
		if m.isNew() {
			added += n
		}
		if _, hit, ok := l.counterpart(m, c.base); ok {
			own := n * hit.Score * l.distinction(hit.Row, c.base)
			explained, c.inBase, c.shared, c.foreign = explained+n, c.inBase+own, c.shared+own, c.foreign+n*(1-hit.Score)
		} else if m.verbatim {
			row := m.hits[0].Row
			c.shared += n * l.distinction(row, int(l.holders[row][0].document))
		} else {
			c.foreign += n
		}
		for _, hit := range m.hits {
			if hit.Score >= alike {
				survives[hit.Row] = survives[hit.Row] || m.verbatim
			}
		}
	}
	var length, kept, intact float32
	for _, s := range l.volumes[c.base].sentences {
		n := float32(s.Len())
		verbatim, ok := survives[s.row]
		if length += n; ok {
			kept += n
		}
		if verbatim {
			intact += n
		}
	}
	c.growth = (explained + added) / length
	c.Coverage = Coverage{
		Explained: round(explained / words), Changed: round(changed / words), Added: round(added / words),
		Kept: round(kept / length), Intact: round(intact / length),
	}
}

const (
	worthwhile = 0.05 // the least share of new text that is worth a place in the corpus
	slight     = 0.1  // a share that can be changed or lost without making another version
	related    = 0.25 // the share of a candidate that ties it to the corpus
	rewritten  = 0.65 // with less than this intact, a base has been reworded throughout
	comparable = 0.6  // the least length of a revision, as a share of its base's
	evidence   = 20   // the shared words that tie a candidate to a base that it outgrows
)

// byCoverage is the default decision.
func byCoverage(c *comparison) Class {
	switch adds := c.Added >= worthwhile; {
	case adds && !c.isRelated():
		return Unrelated
	case c.Changed >= slight && (c.Kept < 1-slight || c.Intact < rewritten) && c.standsForBase():
		return Revised
	case adds:
		return Extended
	default:
		return Known
	}
}

// isRelated reports whether the corpus explains a fair part of the candidate, or
// the candidate holds half of its base.
func (c *comparison) isRelated() bool {
	return c.shared >= related*(c.shared+c.foreign) || c.Kept >= 0.5 && c.inBase >= evidence
}

// standsForBase reports whether the candidate can take its base's place. An excerpt
// cannot, nor can a text that draws much on other documents.
func (c *comparison) standsForBase() bool {
	return c.growth >= comparable && c.Kept >= related && 1-c.Explained-c.Added < related
}
