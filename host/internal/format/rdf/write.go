package rdf

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// WriteNTriples writes a statement a line, in the graph's order.
func (g *Graph) WriteNTriples(out io.Writer) error {
	if err := g.CheckAbsolute(); err != nil {
		return err
	}
	w := writer{Writer: bufio.NewWriter(out)}
	comments := w.startComments(g.Comments)
	for _, t := range g.Triples {
		comments.before(t.Subject)
		w.term(t.Subject)
		w.put(" ")
		w.iri(t.Predicate)
		w.put(" ")
		w.term(t.Object)
		w.put(" .\n")
	}
	comments.finish()
	return w.Flush()
}

// CheckAbsolute returns an error if the graph has a relative IRI, which N-Triples cannot hold.
func (g *Graph) CheckAbsolute() error {
	for _, t := range g.Triples {
		for _, term := range [...]Term{t.Subject, iri(t.Predicate), t.Object, iri(cmp.Or(t.Object.Datatype, xsd))} {
			if term.Kind == IRI && schemeLength(term.Value) == 0 {
				return fmt.Errorf("N-Triples cannot hold the relative IRI <%s>: write Turtle, or give the ontology a base", term.Value)
			}
		}
	}
	return nil
}

// WriteTurtle writes the statements of each subject together, with the graph's prefixes.
func (g *Graph) WriteTurtle(out io.Writer) error {
	w := writer{Writer: bufio.NewWriter(out), prefixes: map[string]string{}}
	comments := w.startComments(g.Comments)
	for _, prefix := range slices.Sorted(maps.Keys(g.Prefixes)) {
		namespace := g.Prefixes[prefix]
		if namespace != "" && !strings.ContainsFunc(namespace, bannedInIRI) && (prefix == "" || isLocal(prefix) && prefix[0] != '_') {
			w.put("@prefix ", prefix, ": <", namespace, "> .\n")
			w.prefixes[namespace] = prefix
		}
	}
	for _, triples := range g.bySubject() {
		w.put("\n")
		comments.before(triples[0].Subject)
		w.term(triples[0].Subject)
		for i, t := range triples {
			switch {
			case i == 0:
				w.verb(t.Predicate)
			case t.Predicate != triples[i-1].Predicate:
				w.put(" ;")
				w.verb(t.Predicate)
			default:
				w.put(",\n        ")
			}
			w.term(t.Object)
		}
		w.put(" .\n")
	}
	comments.finish()
	return w.Flush()
}

// bySubject groups the statements, in the order in which subjects first appear.
func (g *Graph) bySubject() (groups [][]*Triple) {
	index := map[Term]int{}
	for i := range g.Triples {
		t := &g.Triples[i]
		at, ok := index[t.Subject]
		if !ok {
			at, groups = len(groups), append(groups, nil)
			index[t.Subject] = at
		}
		groups[at] = append(groups[at], t)
	}
	return groups
}

// writer leaves errors to Flush, which reports the first.
type writer struct {
	*bufio.Writer
	prefixes map[string]string // by namespace
}

func (w writer) put(parts ...string) {
	for _, part := range parts {
		_, _ = w.WriteString(part)
	}
}

func (w writer) verb(predicate string) {
	w.put("\n    ")
	if predicate == NS+"type" {
		w.put("a")
	} else {
		w.iri(predicate)
	}
	w.put(" ")
}

func (w writer) iri(value string) {
	cut := strings.LastIndexAny(value, "/#:") + 1
	if prefix, ok := w.prefixes[value[:cut]]; ok && isLocal(value[cut:]) {
		w.put(prefix, ":", value[cut:])
	} else {
		w.put("<", value, ">")
	}
}

// isLocal reports whether name can follow a prefix without escapes.
func isLocal(name string) bool { return isName(name) && !strings.HasSuffix(name, ".") }

func (w writer) term(t Term) {
	switch t.Kind {
	case IRI:
		w.iri(t.Value)
	case Blank:
		w.put("_:", t.Value)
	case Literal:
		w.quoted(t.Value)
		if t.Language != "" {
			w.put("@", t.Language)
		} else if t.Datatype != "" {
			w.put("^^")
			w.iri(t.Datatype)
		}
	}
}

func (w writer) quoted(text string) {
	w.put(`"`)
	for {
		i := strings.IndexFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == 0x7F })
		if i < 0 {
			w.put(text, `"`)
			return
		}
		if short := strings.IndexByte("\t\n\r\"\\", text[i]); short >= 0 {
			w.put(text[:i], `\`, `tnr"\`[short:short+1])
		} else {
			w.put(text[:i], fmt.Sprintf(`\u%04X`, text[i]))
		}
		text = text[i+1:]
	}
}
