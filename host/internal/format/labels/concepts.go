package labels

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/rdf"
)

const (
	rdfs     = "http://www.w3.org/2000/01/rdf-schema#"
	owl      = "http://www.w3.org/2002/07/owl#"
	skos     = "http://www.w3.org/2004/02/skos/core#"
	skosXL   = "http://www.w3.org/2008/05/skos-xl#"
	obo      = "http://purl.obolibrary.org/obo/"
	oboInOWL = "http://www.geneontology.org/formats/oboInOwl#"
)

// resources holds the objects of each subject's properties.
type resources map[rdf.Term]map[string][]rdf.Term

// literals returns the text values of a subject's properties, in the order of the
// properties. A label of SKOS-XL stands for its literal form.
func (r resources) literals(subject rdf.Term, properties ...string) (values []rdf.Term) {
	for _, property := range properties {
		for _, object := range r[subject][property] {
			if object.Kind == rdf.Literal {
				values = append(values, object)
			} else {
				values = append(values, r[object][skosXL+"literalForm"]...)
			}
		}
	}
	return values
}

func (r resources) isA(subject rdf.Term, types ...string) bool {
	return slices.ContainsFunc(r[subject][rdf.NS+"type"], func(t rdf.Term) bool { return slices.Contains(types, t.Value) })
}

// isConcept takes anything with a preferred label too, since thesauri often give their
// concepts a type of their own.
func (r resources) isConcept(subject rdf.Term) bool {
	deprecated := slices.Contains(texts(r.literals(subject, owl+"deprecated")), "true")
	switch {
	case subject.Kind != rdf.IRI, deprecated, strings.HasPrefix(subject.Value, "http://www.w3.org/"), strings.HasPrefix(subject.Value, oboInOWL):
		return false
	case r.isA(subject, skos+"Concept", owl+"Class", rdfs+"Class", owl+"NamedIndividual"):
		return true
	}
	return len(r.literals(subject, skos+"prefLabel", skosXL+"prefLabel")) > 0 && !r.isA(subject,
		skos+"ConceptScheme", skos+"Collection", owl+"Ontology", owl+"ObjectProperty", owl+"DatatypeProperty", owl+"AnnotationProperty", rdf.NS+"Property")
}

// concepts returns a graph's SKOS concepts, and its OWL classes and individuals.
func concepts(triples []rdf.Triple) []corpus.Label {
	graph := resources{}
	var subjects []rdf.Term
	for _, t := range triples {
		if graph[t.Subject] == nil {
			graph[t.Subject] = map[string][]rdf.Term{}
			subjects = append(subjects, t.Subject)
		}
		graph[t.Subject][t.Predicate] = append(graph[t.Subject][t.Predicate], t.Object)
	}
	subjects = slices.DeleteFunc(subjects, func(s rdf.Term) bool { return !graph.isConcept(s) })
	// A thesaurus may declare classes for its own concepts, and those are no labels.
	isThesaurus := slices.ContainsFunc(subjects, func(s rdf.Term) bool { return graph.isA(s, skos+"Concept") })
	subjects = slices.DeleteFunc(subjects, func(s rdf.Term) bool {
		return isThesaurus && graph.isA(s, owl+"Class", rdfs+"Class") && len(graph[s][skos+"prefLabel"]) == 0 && !graph.isA(s, skos+"Concept")
	})
	names := make([][]rdf.Term, len(subjects))
	uses := map[string]int{}
	for i, subject := range subjects {
		names[i] = graph.literals(subject, skos+"prefLabel", skosXL+"prefLabel", rdfs+"label")
		uses[graph.shortID(subject)]++
	}
	language := mainLanguage(names)
	var all set
	for i, subject := range subjects {
		synonyms := graph.literals(subject, skos+"altLabel", skos+"hiddenLabel", skosXL+"altLabel", skosXL+"hiddenLabel",
			oboInOWL+"hasExactSynonym", oboInOWL+"hasNarrowSynonym", oboInOWL+"hasRelatedSynonym", oboInOWL+"hasSynonym")
		label := corpus.Label{
			ID:         graph.shortID(subject),
			Name:       inLanguage(names[i], language),
			Synonyms:   texts(append(names[i], synonyms...)),
			Definition: inLanguage(graph.literals(subject, skos+"definition", obo+"IAO_0000115", skos+"scopeNote", rdfs+"comment"), language),
			Examples:   texts(graph.literals(subject, skos+"example", obo+"IAO_0000112")),
		}
		if label.ID == "" || uses[label.ID] > 1 {
			label.ID = subject.Value
		}
		all.add(label)
	}
	return all.list()
}

// shortID returns the id that annotations use for a concept: an OBO id such as HP:0002315,
// or else its notation, or else the last part of its IRI.
func (r resources) shortID(subject rdf.Term) string {
	if id, ok := strings.CutPrefix(subject.Value, obo); ok && !strings.ContainsAny(id, "/#") {
		return strings.Replace(id, "_", ":", 1)
	}
	if ids := texts(r.literals(subject, oboInOWL+"id", skos+"notation")); len(ids) > 0 {
		return ids[0]
	}
	return subject.Value[strings.LastIndexAny(subject.Value, "/#:")+1:]
}

func primaryLanguage(literal rdf.Term) string {
	language, _, _ := strings.Cut(strings.ToLower(literal.Language), "-")
	return language
}

// mainLanguage returns the language that names the most concepts, or English if that names half as many.
func mainLanguage(names [][]rdf.Term) string {
	count := map[string]int{}
	for _, name := range slices.Concat(names...) {
		count[primaryLanguage(name)]++
	}
	best := "en"
	count[best] *= 2
	for _, language := range slices.Sorted(maps.Keys(count)) {
		if count[language] > count[best] {
			best = language
		}
	}
	return best
}

// inLanguage returns the first value in a language, or else the first of all.
func inLanguage(values []rdf.Term, language string) string {
	at := slices.IndexFunc(values, func(value rdf.Term) bool { return primaryLanguage(value) == language })
	return cmp.Or(texts(values[max(at, 0):])...)
}

func texts(values []rdf.Term) (texts []string) {
	for _, value := range values {
		texts = append(texts, strings.Join(strings.Fields(value.Value), " "))
	}
	return texts
}
