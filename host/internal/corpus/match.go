package corpus

import "slices"

// matcher pairs reviewed documents with the target's, one to one.
type matcher struct {
	reviews      []Document
	byText, byID map[string][]int // positions in reviews

	// kept holds the target documents that have decisions or may have a review, and texts
	// their visible characters.
	kept  []Document
	texts []string
	size  int // of the whole target
}

func newMatcher(reviews []Document) *matcher {
	m := &matcher{reviews: reviews, byText: map[string][]int{}, byID: map[string][]int{}}
	for i, review := range reviews {
		text := NewVisible(review.Text).String()
		m.byText[text] = append(m.byText[text], i)
		if !review.Origin.Numbered { // A position says nothing of which document this is.
			m.byID[review.ID] = append(m.byID[review.ID], i)
		}
	}
	return m
}

func (m *matcher) read(target Stream, fresh bool) error {
	if target == nil {
		return nil
	}
	for document, err := range target {
		if err != nil {
			return err
		}
		m.size++
		if fresh {
			document = document.Fresh()
		}
		text := ""
		if len(m.reviews) > 0 {
			text = NewVisible(document.Text).String()
		}
		if len(m.byText[text])+len(m.byID[document.ID]) > 0 || document.isDecided() {
			m.kept, m.texts = append(m.kept, document), append(m.texts, text)
		}
	}
	return nil
}

// pair returns the review of each kept document that has one, and the reviews that are left.
// The same text with the same id goes first. Then comes the same text, since tools change
// ids, and last the same id with a similar text, since a reviewer may mend or redact it.
func (m *matcher) pair() (paired map[int]Document, left []Document) {
	paired = map[int]Document{}
	taken := make([]bool, len(m.reviews))
	round := func(candidates func(i int) []int, fits func(i int, review Document) bool) {
		for i := range m.kept {
			if _, done := paired[i]; done {
				continue
			}
			list := candidates(i)
			if at := slices.IndexFunc(list, func(j int) bool { return !taken[j] && fits(i, m.reviews[j]) }); at >= 0 {
				paired[i], taken[list[at]] = m.reviews[list[at]], true
			}
		}
	}
	withID := func(i int) []int { return m.byID[m.kept[i].ID] }
	withText := func(i int) []int {
		list := m.byText[m.texts[i]]
		for len(list) > 0 && taken[list[0]] { // A survey may have one answer thousands of times.
			list = list[1:]
		}
		m.byText[m.texts[i]] = list
		return list
	}
	round(withID, func(i int, review Document) bool { return NewVisible(review.Text).String() == m.texts[i] })
	round(withText, func(int, Document) bool { return true })
	round(withID, func(i int, review Document) bool { return alignWords(review.Text, m.kept[i].Text).similar() })
	for j, review := range m.reviews {
		if !taken[j] {
			left = append(left, review)
		}
	}
	return paired, left
}

// coversOutput reports whether the reviews stand for nearly all of a target, and either
// they or the target have suggestions.
func (m *matcher) coversOutput(paired map[int]Document) bool {
	if !nearlyAll(len(paired), m.size) {
		return false
	}
	for i, review := range paired {
		if review.HasSuggestions() || m.kept[i].HasSuggestions() {
			return true
		}
	}
	return false
}
