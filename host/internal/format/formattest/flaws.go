package formattest

import (
	"fmt"

	"github.com/postil/postil/host/internal/corpus"
)

// Flaws lists what the readers warned of, one flaw to a line.
func Flaws(documents []corpus.Document) (list string) {
	for _, document := range documents {
		for _, flaw := range document.Origin.Flaws {
			list += fmt.Sprintf("%d: %s\n", flaw.Line, flaw.Message)
		}
	}
	return list
}
