package format_test

import (
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestSegmentsArePlacedInTheirTexts(t *testing.T) {
	texts := formattest.Put(t, "Ann.txt", "Fine. It’s too\nloud. Fine.", "bo.txt", "Cold soup.", "cy.txt", "Nothing.")
	for table, want := range map[string]string{
		"file,code,segment\nann.docx,N,It's too loud.\nann.docx,F,Fine.\nbo,S,Warm bread\n": `Ann "Fine. It’s too\nloud. Fine." 6-20:N 21-26:F | bo "Cold soup." | cy "Nothing." | bo (not placed) "Warm bread" 0-10:S`,
		"code,segment\nS,cold soup\n":               `Ann "Fine. It’s too\nloud. Fine." | bo "Cold soup." 0-9:S | cy "Nothing."`,
		"id,text,passage,label\nx,A soup.,soup,S\n": `Ann "Fine. It’s too\nloud. Fine." | bo "Cold soup." | cy "Nothing." | x "A soup." 2-6:S`,
	} {
		placed := format.PlaceSegments(format.Read(formattest.Put(t, "a.csv", table), codec.Options{}), format.Read(texts, codec.Options{}))
		formattest.Equal(t, formattest.Show(formattest.Collect(t, placed)), want)
	}
}
