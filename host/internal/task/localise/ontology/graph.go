package ontology

import (
	"maps"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/rdf"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	skos      = "http://www.w3.org/2004/02/skos/core#"
	prefLabel = skos + "prefLabel"
	rdfsLabel = "http://www.w3.org/2000/01/rdf-schema#label"
)

// conceptProperty is one labelling property of one concept.
type conceptProperty struct {
	concept  rdf.Term
	property string
}

// byLanguage holds the positions of the triples of one concept's property, by their language.
type byLanguage struct{ source, untagged, target []int }

func (o *Ontology) readGraph(path string, syntax rdf.Syntax, encoding string) (err error) {
	o.graph, err = rdf.Read(path, syntax, encoding)
	if err != nil {
		return err
	}
	var order []conceptProperty
	properties, others := map[conceptProperty]*byLanguage{}, map[string]bool{}
	for position, t := range o.graph.Triples {
		if t.Predicate != prefLabel && t.Predicate != rdfsLabel || t.Object.Kind != rdf.Literal || strings.TrimSpace(t.Object.Value) == "" {
			continue
		}
		s := conceptProperty{t.Subject, t.Predicate}
		if properties[s] == nil {
			properties[s], order = &byLanguage{}, append(order, s)
		}
		switch f, tag := properties[s], t.Object.Language; {
		case tag == "":
			f.untagged = append(f.untagged, position)
		case bitext.MatchesLanguage(tag, o.to):
			f.target = append(f.target, position)
		case bitext.Primary(tag) == bitext.Primary(o.from):
			f.source = append(f.source, position)
		default:
			others[tag] = true
		}
	}
	for _, s := range order {
		o.addLabels(s, properties[s])
	}
	if len(o.Labels) == 0 && len(others) > 0 {
		return files.Errorf(path, 0, "found no label in %s, but some in %s", o.from, strings.Join(slices.Sorted(maps.Keys(others)), ", "))
	} else if len(o.Labels) == 0 {
		return files.Errorf(path, 0, "found no skos:prefLabel or rdfs:label in %s", o.from)
	}
	o.linkRelated()
	return nil
}

// addLabels takes a property's labels in the source language or, failing that, those without one.
// Of preferred labels it takes one, since SKOS allows no more in a language.
func (o *Ontology) addLabels(s conceptProperty, f *byLanguage) {
	positions := f.source
	if len(positions) == 0 {
		positions = f.untagged
	}
	if s.property == prefLabel && len(positions) > 1 {
		exact := slices.IndexFunc(positions, func(position int) bool { return strings.EqualFold(o.graph.Triples[position].Object.Language, o.from) })
		positions = positions[max(0, exact):][:1]
	}
	for _, position := range positions {
		label := Label{Concept: s.concept, Property: s.property, Text: o.graph.Triples[position].Object.Value, Ambiguous: len(positions) > 1, position: position}
		if len(f.target) > 0 {
			label.Existing = o.graph.Triples[f.target[0]].Object.Value
		}
		o.Labels = append(o.Labels, label)
	}
}

// linkRelated makes neighbours of the labelled concepts that a triple joins. Membership of a scheme joins nothing.
func (o *Ontology) linkRelated() {
	first := map[rdf.Term]int{}
	for i, label := range slices.Backward(o.Labels) {
		first[label.Concept] = i
	}
	for _, t := range o.graph.Triples {
		switch t.Predicate {
		case skos + "inScheme", skos + "topConceptOf", skos + "hasTopConcept":
			continue
		}
		if j, labelled := first[t.Object]; labelled {
			if i, labelled := first[t.Subject]; labelled {
				o.link(i, j)
				o.link(j, i)
			}
		}
	}
	for i := range o.Labels {
		o.Labels[i].Neighbours = slices.Clip(o.Labels[first[o.Labels[i].Concept]].Neighbours)
	}
}

// translated returns the graph with each new translation after its label's triple.
func (o *Ontology) translated(translations []string) *rdf.Graph {
	if o.list != nil {
		return o.listAsGraph(translations)
	}
	added, seen := map[int]rdf.Triple{}, map[rdf.Triple]bool{}
	for i, label := range o.Labels {
		t := label.triple(translations[i], o.to)
		if label.Existing == "" && translations[i] != "" && !seen[t] {
			added[label.position], seen[t] = t, true
		}
	}
	g := &rdf.Graph{Prefixes: o.graph.Prefixes, Comments: o.graph.Comments, Triples: make([]rdf.Triple, 0, len(o.graph.Triples)+len(added))}
	for position, t := range o.graph.Triples {
		g.Triples = append(g.Triples, t)
		if t, ok := added[position]; ok {
			g.Triples = append(g.Triples, t)
		}
	}
	return g
}

func (l *Label) triple(text, language string) rdf.Triple {
	return rdf.Triple{Subject: l.Concept, Predicate: l.Property, Object: rdf.Term{Kind: rdf.Literal, Value: text, Language: language}}
}

// ID returns the concept's IRI, the label of its blank node, or its id in a list.
func (l *Label) ID() string {
	if l.Concept.Kind == rdf.Blank {
		return "_:" + l.Concept.Value
	}
	return l.Concept.Value
}
