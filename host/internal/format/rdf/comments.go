package rdf

import "strings"

// Comments are those of a document, line by line and without their marks. They are
// no part of the graph, but often hold its licence.
type Comments struct {
	// Header and Footer stand before the first statement and after the last.
	Header, Footer []string
	// Others stand before or within the statements of a subject.
	Others []Comment
}

// Comment is a line that goes with a subject.
type Comment struct {
	Subject Term
	Text    string
}

func (c *Comments) attach(subject Term, lines []string) {
	for _, line := range lines {
		c.Others = append(c.Others, Comment{subject, line})
	}
}

// xmlComment is a comment of an XML document, and the line on which it ends.
type xmlComment struct {
	text string
	line int
}

// takeComments returns the lines of the comments that end no later than the given line.
func (p *xmlParser) takeComments(line int) (lines []string) {
	for len(p.pending) > 0 && p.pending[0].line <= line {
		for text := range strings.FieldsFuncSeq(p.pending[0].text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if trimmed := strings.TrimSpace(text); trimmed != "" {
				lines = append(lines, " "+trimmed)
			}
		}
		p.pending = p.pending[1:]
	}
	return lines
}

// takeComments returns the comments that have been passed since the last call.
func (s *scanner) takeComments() []string {
	lines := s.pending
	s.pending = nil
	return lines
}

func (w writer) comments(lines []string) {
	for _, line := range lines {
		w.put("#", line, "\n")
	}
}

// commentWriter writes each subject's comments once.
type commentWriter struct {
	writer
	all  Comments
	left map[Term][]string
}

// startComments writes the header.
func (w writer) startComments(all Comments) commentWriter {
	w.comments(all.Header)
	left := map[Term][]string{}
	for _, c := range all.Others {
		left[c.Subject] = append(left[c.Subject], c.Text)
	}
	return commentWriter{w, all, left}
}

func (c commentWriter) before(subject Term) {
	c.comments(c.left[subject])
	delete(c.left, subject)
}

// finish writes the comments of subjects that have no statement, and the footer.
func (c commentWriter) finish() {
	for _, comment := range c.all.Others {
		c.before(comment.Subject)
	}
	c.comments(c.all.Footer)
}
