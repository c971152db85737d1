package sdk

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
)

var params = []Param{
	Float("rate", 0.5, `a "share"`).Between(0, 1), Int("count", 3, "back\\slash\n").AtLeast(1), Bool("on", true, "ünï"),
	String("side", "left", "", "left", "right"), File("list", ""), Float("any", 1e-7, "").Required(),
}

func TestResolveFillsInDefaults(t *testing.T) {
	v, err := Resolve(params, map[string]any{"any": int64(2), "count": 4.0, "list": []byte("x")})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(v.Float("rate"), v.Int("count"), v.Bool("on"), v.String("side"), string(v.File("list")), v.Float("any"))
	if got != "0.5 4 true left x 2\n" {
		t.Errorf("got %s", got)
	}
}

func TestResolveSaysWhatAParameterTakes(t *testing.T) {
	for _, c := range []struct {
		name    string
		setting any
		want    string
	}{
		{"rate", 0.1, "parameter any must be set to a number"},
		{"any", math.Inf(1), "parameter any must be a number"},
		{"rat", 1, `unknown parameter "rat"; it takes rate, count, on, side, list, any`},
		{"rate", 2, "parameter rate must be a number from 0 to 1"},
		{"rate", math.NaN(), "parameter rate must be a number from 0 to 1"},
		{"rate", "0.5", "parameter rate must be a number from 0 to 1"},
		{"rate", []any{0.5}, "parameter rate must be a number from 0 to 1"},
		{"count", 1.5, "parameter count must be a whole number of at least 1"},
		{"count", 1e10, "parameter count must be a whole number of at least 1"},
		{"on", 1, "parameter on must be true or false"},
		{"side", "up", "parameter side must be one of left, right"},
		{"list", true, "parameter list must be the path of a file"},
	} {
		if _, err := Resolve(params, map[string]any{c.name: c.setting}); fmt.Sprint(err) != c.want {
			t.Errorf("%s = %v: got %v, want %s", c.name, c.setting, err, c.want)
		}
	}
}

func TestAManifestSurvivesItsJSON(t *testing.T) {
	want := Plugin[Pruner]{Name: "n", Summary: "s", Version: "v", Author: "a", Licence: "l", Citation: "c", Params: params}.Manifest()
	var got Manifest
	if err := json.Unmarshal([]byte(want.JSON()), &got); err != nil {
		t.Fatal(err)
	}
	for i := range got.Params {
		if len(got.Params[i].Choices) == 0 {
			got.Params[i].Choices = nil
		}
	}
	if !reflect.DeepEqual(got, want) || got.Kind != KindPruner {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSourceHoldsTheWholeSDK(t *testing.T) {
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, "internal/") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		_, err = Source.ReadFile(path)
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
