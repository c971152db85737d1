package rdf

// parseNTriples reads valid UTF-8.
func parseNTriples(path, text string) (*Graph, error) {
	p := &parser{scanner: scanner{text: text}, builder: newBuilder()}
	for p.skip(); !p.done(); p.skip() {
		subject := p.plainNode()
		predicate := p.absolute()
		p.add(subject, predicate, p.plainObject())
		p.skipInLine()
		if !p.accept(".") {
			p.expected(`"."`)
		}
		p.skipInLine()
		if !p.done() && p.peek() != '\n' && p.peek() != '\r' {
			p.expected("the end of the line")
		}
		p.Comments.attach(subject, p.takeComments())
	}
	return p.result(path)
}

func (p *parser) absolute() string {
	p.skipInLine()
	reference := p.reference()
	if schemeLength(reference) == 0 {
		p.fail("N-Triples needs absolute IRIs, and <%s> is relative", reference)
	}
	return reference
}

func (p *parser) plainNode() Term {
	if p.accept("_:") {
		return p.namedBlank(p.blankLabel())
	}
	return iri(p.absolute())
}

func (p *parser) plainObject() Term {
	p.skipInLine()
	if !p.accept(`"`) {
		return p.plainNode()
	}
	literal := Term{Kind: Literal, Value: p.quoted(`"`)}
	p.skipInLine()
	if p.accept("@") {
		literal.Language = p.language()
	} else if p.accept("^^") {
		literal.Datatype = p.absolute()
	}
	return literal
}
