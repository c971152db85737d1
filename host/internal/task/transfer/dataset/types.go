package dataset

import "github.com/postil/postil/host/internal/corpus"

// commonestTypes returns the entity type that the documents give each label most often,
// or nil if they give none. Of equally common types, the first to get there counts.
func commonestTypes(documents []corpus.Document) (types map[string]string) {
	count := map[[2]string]int{}
	for _, document := range documents {
		for _, span := range document.Spans {
			kind := document.Origin.Types[span.Label]
			if kind == "" {
				continue
			}
			if types == nil {
				types = map[string]string{}
			}
			count[[2]string{span.Label, kind}]++
			if count[[2]string{span.Label, kind}] > count[[2]string{span.Label, types[span.Label]}] {
				types[span.Label] = kind
			}
		}
	}
	return types
}
