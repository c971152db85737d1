package pubtator

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// variant matches tmVar's notation, as in c|SUB|A|12|G or tmVar:p|DEL|508|F;RS#:113993960.
var variant = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(tmVar:)?[a-zA-Z]{0,2}\|(?i:SUB|DEL|INS|INDEL|DELINS|DUP|FS|Allele|AcidChange)\||^tmVar:`)
})

// idList matches database ids that are joined as in BioRED or by GNormPlus. The NCBI disease
// corpus's D1+D2 is no list: it is one concept, which no single id stands for.
var idList = sync.OnceValue(func() *regexp.Regexp {
	const id = ` *([A-Za-z]+[:_])?[A-Za-z]*[0-9]+ *`
	return regexp.MustCompile(`^` + id + `([,;]` + id + `)+$`)
})

// SplitIDs returns the concepts in a mention's cell of ids.
func SplitIDs(cell string) []string {
	cell = strings.TrimSpace(cell)
	if strings.ContainsAny(cell, "|:") && variant().MatchString(cell) {
		return []string{cell}
	}
	var ids []string
	for part := range strings.SplitSeq(cell, "|") {
		if strings.ContainsAny(part, ",;") && idList().MatchString(part) {
			ids = append(ids, strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(",; ", r) })...)
		} else {
			ids = append(ids, strings.TrimSpace(part))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return !isConcept(id) })
}

// isConcept is false for the placeholders of a mention without an id.
func isConcept(id string) bool { return id != "" && id != "-" && id != "-1" && id != "None" }
