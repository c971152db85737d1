package rawjson

import (
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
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

func FuzzValuesAreCutWhereTheLibraryCutsThem(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` { } `, `[1,-2.5e3,true,null,""]`, " [ 1 ,\n\t[ [ ] , { } ] , \"]\" ]\r\n", `["\\","\"","\\\"]",",:"]`,
		`{"a":{"b":"}"},"":0 , "c\"\u00e9" : [{"a":"\\"}]}`, "{\"\xff\":1,\"\\ud83d\":2}", `{"a":1,"a":2}`,
		`[`, `["`, `{"a`, `{"a":`, `{"`, `["\`, `[[1`, `{1:2}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		list, members := append([]jsontext.Value{}, Elements(data)...), maps.Collect(Object(data).All)
		wantList, wantMembers := []jsontext.Value{}, map[string]jsontext.Value{}
		var err error
		switch Checked(data).Kind() {
		case '[':
			err = json.Unmarshal(data, &wantList, Lenient())
		case '{':
			err = json.Unmarshal(data, &wantMembers, Lenient())
		default:
			return // Any other input must only not panic.
		}
		if err != nil || !reflect.DeepEqual(list, wantList) || !reflect.DeepEqual(members, wantMembers) {
			t.Errorf("got %s and %s, want %s and %s: %v", list, members, wantList, wantMembers, err)
		}
	})
}
