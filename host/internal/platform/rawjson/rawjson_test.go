package rawjson

import (
	"math"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestScoresAndTheirNeighboursAreWrittenInTheShortestForm(t *testing.T) {
	for n := -2; n <= 10_002; n++ {
		score := float32(float64(n) / 1e4)
		for _, value := range []float32{score, math.Nextafter32(score, 2), math.Nextafter32(score, -2)} {
			got, want := Builder{}.Float(value), jsontext.AppendFloat(nil, float64(value), 32)
			if string(got) != string(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func TestEveryByteIsQuotedAsTheLibraryQuotesIt(t *testing.T) {
	for c := range 256 {
		value := string([]byte{'a', byte(c)})
		want, _ := jsontext.AppendQuote(nil, value)
		if got := (Builder{}).Text(value); string(got) != string(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAMemberIsFoundHoweverItsNameIsEscaped(t *testing.T) {
	for spelling, name := range map[string]string{`id`: "id", `\u0069d`: "id", `a\/b`: "a/b", `a\tb`: "a\tb", `\u0416`: "Ж", ``: ""} {
		object := Object(`{"other":"text","` + spelling + `":7}`)
		if got := object.Get(name); string(got) != "7" || object.Get("text") != nil {
			t.Errorf("%s: got %s", object, got)
		}
	}
}
