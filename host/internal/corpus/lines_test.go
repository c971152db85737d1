package corpus

import (
	"fmt"
	"strings"
	"testing"
)

func TestPubTatorGivenPlaces(t *testing.T) {
	document := load(t, put(t, "a.txt", "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tDisease\tD1|D2\tx|y\n9\tCID\tD3\tD4\n"))[0]
	path, _ := save(t, "a.txt", Options{}, given(document, "C5"))
	equal(t, content(t, path), "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tConcept\tC5\tPostil suggests \"C5\" (0.5) at 0-3\n9\tCID\tD3\tD4\n\n")
}

func TestCoNLLKeepsColumnsAndPeoplesSpans(t *testing.T) {
	document := load(t, put(t, "a.txt", "New NNP B-P\nYork NNP I-P\nflu NN O\n"))[0]
	path, log := save(t, "a.txt", Options{}, again(document, suggestion(0, 12, "X"), suggestion(9, 11, "D")))
	equal(t, content(t, path), "New NNP B-P\nYork NNP I-P\nflu NN B-D\n")
	contains(t, log, "spans that overlap", "the mark of a suggestion", "grew to fit")
}

func TestSheetReview(t *testing.T) {
	document := load(t, put(t, "a.csv", "id,text,ward\nd,a b c,7\n"))[0]
	path, _ := save(t, "a.csv", Options{}, again(document, suggestion(0, 1, "=1+1"), suggestion(2, 3, "B"), suggestion(4, 5, "C")))
	contains(t, content(t, path), ",alternatives,ward\n", "d,a b c,0,1,a,'=1+1,,'=1+1,0.5,,7\n")
	path = put(t, "a.csv", strings.NewReplacer("b,B,", "b,Mine,", "c,C,", "c,,").Replace(content(t, path))+"d,,,,b c,Added\n")
	equal(t, show(load(t, path)), `d "a b c" 0-1:=1+1? 2-3:Mine 2-5:Added`)
}

func TestOutputsThatAreRefused(t *testing.T) {
	contains(t, fmt.Sprint(CheckOutput("a.oie", Options{})), "read only")
	contains(t, fmt.Sprint(CheckOutput("a", Options{Format: "xml"})), "unknown format")
	contains(t, fmt.Sprint(Write(t.Context(), t.TempDir()+"/a.txt", Options{}, Of([]Document{{ID: "d"}}))), "--output-format")
	contains(t, fmt.Sprint(Write(t.Context(), t.TempDir()+"/a.csv", Options{}, Of([]Document{{Spans: []Span{{End: 1}}}}))), "ends past the text")
}
