package rdf

import (
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// parser reads Turtle or N-Triples by recursive descent.
type parser struct {
	scanner
	builder
	base  string
	depth int
}

func (p *parser) result(path string) (*Graph, error) {
	if p.failure != "" {
		return nil, files.Errorf(path, 1+strings.Count(p.text[:p.failedAt], "\n"), "%s", p.failure)
	}
	p.Comments.Footer = p.takeComments()
	return &p.Graph, nil
}

// parseTurtle reads valid UTF-8. Relative IRIs are resolved against base.
func parseTurtle(path, text, base string) (*Graph, error) {
	p := &parser{scanner: scanner{text: text}, builder: newBuilder(), base: base}
	for p.skip(); !p.done(); p.skip() {
		if p.directive() {
			if len(p.Triples) == 0 {
				p.Comments.Header = append(p.Comments.Header, p.takeComments()...)
			}
			continue
		}
		subject := p.triples()
		p.expect(".")
		p.skipInLine()
		p.Comments.attach(subject, p.takeComments())
	}
	return p.result(path)
}

// next passes white space, and then mark if it stands there.
func (p *parser) next(mark string) bool {
	p.skip()
	return p.accept(mark)
}

func (p *parser) expect(mark string) {
	if !p.next(mark) {
		p.expected(`"` + mark + `"`)
	}
}

// word reads a bare word, or nothing if a prefixed name stands here.
func (p *parser) word() string {
	start := p.at
	if word := p.dotted(); p.peek() != ':' {
		return word
	}
	p.at = start
	return ""
}

// directive reads a prefix or base declaration, if one stands here.
func (p *parser) directive() bool {
	start := p.at
	var keyword string
	dotted := p.accept("@")
	if dotted {
		keyword = p.while(isLetter)
	} else {
		keyword = strings.ToLower(p.word())
	}
	p.skip()
	switch keyword {
	case "prefix":
		prefix := p.prefix()
		p.Prefixes[prefix] = p.namespace()
	case "base":
		p.base = p.namespace()
	default:
		p.at = start
		return false
	}
	if dotted {
		p.expect(".")
	}
	return true
}

func (p *parser) namespace() string {
	p.skip()
	namespace := resolve(p.base, p.reference())
	if len(namespace) > MaxIRI {
		p.fail("%v", errLongIRI)
	}
	return namespace
}

// prefix reads a prefix and its colon.
func (p *parser) prefix() (prefix string) {
	start := p.at
	if isNameStart(p.peek()) {
		prefix = p.dotted()
	}
	if !p.accept(":") {
		p.at = start
		p.expected("an IRI or a prefixed name")
	}
	return prefix
}

func (p *parser) iri() string {
	p.skip()
	if p.peek() == '<' {
		return resolve(p.base, p.reference())
	}
	prefix := p.prefix()
	namespace, ok := p.Prefixes[prefix]
	if !ok {
		p.fail("the prefix %q is not declared", prefix+":")
	}
	return namespace + p.local()
}

// triples reads a statement, and returns its subject.
func (p *parser) triples() Term {
	described, before := p.peek() == '[', len(p.Triples)
	subject := p.node()
	p.skip()
	if described && len(p.Triples) > before && p.peek() == '.' {
		return subject
	}
	p.properties(subject)
	return subject
}

// properties reads the predicates and objects of a subject.
func (p *parser) properties(subject Term) {
	for {
		predicate := p.verb()
		for more := true; more; more = p.next(",") {
			p.add(subject, predicate, p.object())
		}
		separated := false
		for p.next(";") {
			separated = true
		}
		if r := p.peek(); !separated || r == '.' || r == ']' {
			return
		}
	}
}

func (p *parser) verb() string {
	p.skip()
	start := p.at
	if p.word() == "a" {
		return NS + "type"
	}
	p.at = start
	return p.iri()
}

// node reads any term but a literal.
func (p *parser) node() Term {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > MaxNesting {
		p.fail("blank nodes and collections nest more than %d deep", MaxNesting)
	}
	switch {
	case p.accept("_:"):
		return p.namedBlank(p.blankLabel())
	case p.accept("["):
		node := p.blank()
		if !p.next("]") {
			p.properties(node)
			p.expect("]")
		}
		return node
	case p.accept("("):
		var items []Term
		for !p.next(")") && p.failure == "" {
			items = append(items, p.object())
		}
		return p.list(items)
	}
	return iri(p.iri())
}

func (p *parser) object() Term {
	p.skip()
	for _, quote := range [...]string{`"""`, `'''`, `"`, `'`} {
		if !p.accept(quote) {
			continue
		}
		literal := Term{Kind: Literal, Value: p.quoted(quote)}
		if p.next("@") {
			literal.Language = p.language()
		} else if p.accept("^^") {
			literal.Datatype = p.iri()
		}
		return literal
	}
	if r := p.peek(); isDigit(r) || r == '+' || r == '-' || r == '.' {
		return p.number()
	}
	start := p.at
	if word := p.word(); word == "true" || word == "false" {
		return Term{Kind: Literal, Value: word, Datatype: xsd + "boolean"}
	}
	p.at = start
	return p.node()
}
