package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// toy is a config as a task would declare it.
type toy struct {
	Common
	Text                                     Text
	Influence, Similarity, Weighting, Pruner Strategy
	Adapters                                 []Strategy `toml:"adapter"`
}

type Text struct {
	Language        string
	Lowercase, Stem bool
	StopWords       bool `toml:"stop_words"`
}

func (t *Text) SetDefaults() { *t = Text{"auto", true, true, true} }

func (t *Text) Validate() error { return Among("language", t.Language, "auto", "de", "fr") }

func TestPartTakesItsSectionsAndTheirOrigins(t *testing.T) {
	inFolder(t, "a.toml", "seed = 5\n[text]\nlanguage = 'de'\n[pruner]\nwasm = 'x.wasm'\n")
	whole := mustLoad(t, "a.toml")
	Section[Text](whole).Stem = false
	part := Part[struct {
		Common
		Text Text
	}](whole)
	same(t, "seed", part.Seed, 5)
	same(t, "text", part.Text, Text{Language: "de", Lowercase: true, StopWords: true})
	same(t, "where", part.Where("text.language"), "a.toml:3")
	same(t, "files of the whole", Files(part), []string{"a.toml", "x.wasm"})
}

// inFolder makes a working folder of files, given as name, content, name, content.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := os.MkdirAll(filepath.Dir(files[i]), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func mustLoad(t *testing.T, path string, sets ...string) *toy {
	t.Helper()
	c, err := Load[toy](path, sets)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func TestLayers(t *testing.T) {
	inFolder(t,
		"base/a.toml", "seed = 5\n[text]\nstem = false\n[similarity]\nwasm = 'x.wasm'\nparams = { k = 1, list = 'w.txt' }\n",
		"base/w.txt", "",
		"b.toml", "\ufeffextends = 'base/a.toml'\r\n\r\n[text]\r\nlanguage = 'de'\r\n[similarity.params]\r\nb = 0.5\r\n")
	c := mustLoad(t, "b.toml", "seed=7", "text.language=fr", "influence=uniform")
	same(t, "seed", c.Seed, 7)
	same(t, "text", c.Text, Text{Language: "fr", Lowercase: true, StopWords: true})
	same(t, "wasm", c.Similarity.WASM, Path(filepath.Join("base", "x.wasm")))
	same(t, "params", c.Similarity.Params, map[string]any{"k": int64(1), "b": 0.5, "list": string(Path("base/w.txt").Abs())})
	same(t, "influence", c.Influence.Use, "uniform")
	same(t, "origin", c.Similarity.Origin, "b.toml:5")
	same(t, "where", []string{c.Where("text.stem"), c.Where("seed"), c.Where("pruner.use")}, []string{filepath.Join("base", "a.toml:3"), "--set", ""})
	same(t, "is set", []bool{c.IsSet("text.stem"), c.IsSet("text.lowercase")}, []bool{true, false})
}

func TestChoosingAnotherStrategyDropsTheEarlierOne(t *testing.T) {
	inFolder(t, "a.toml", "[weighting]\nwasm = 'x.wasm'\nsha256 = 'ab'\nparams = { k = 1 }\n[pruner]\nuse = 'soft'\nparams = { t = 1 }\n")
	c := mustLoad(t, "a.toml", "weighting.params.wf=2", "weighting.use=ratio", "pruner.use=soft")
	same(t, "weighting", c.Weighting, Strategy{Use: "ratio", Params: map[string]any{"wf": int64(2)}, Origin: "--set"})
	same(t, "the same choice's params", c.Pruner.Params, map[string]any{"t": int64(1)})
}

func TestAdapters(t *testing.T) {
	inFolder(t, "a.toml", "[[adapter]]\nuse = 'a'\n\n[[adapter]]\nuse = 'b'\n")
	same(t, "unset", mustLoad(t, "").Adapters, nil)
	same(t, "none", mustLoad(t, "a.toml", "adapter=[]").Adapters, []Strategy{})
	same(t, "bare list", mustLoad(t, "a.toml", "adapter=[x, y]").Adapters[1].Use, "y")
	c := mustLoad(t, "a.toml", "adapter.0.params.x=1")
	same(t, "param", c.Adapters[0].Params, map[string]any{"x": int64(1)})
	same(t, "origin", c.Adapters[1].Origin, "a.toml:4")

	changed, err := With(c, Overrides{{Key: "adapter.0.params.x", Value: 2.5}})
	same(t, "error", err, nil)
	same[any](t, "the copy", changed.Adapters[0].Params["x"], 2.5)
	same[any](t, "the original", c.Adapters[0].Params["x"], int64(1))
}

func TestErrors(t *testing.T) {
	for _, test := range []struct{ file, set, want string }{
		{file: "[text]\n\nlanguag = 'en'", want: `a.toml:3: unknown key "text.languag"; the nearest known one is "text.language"`},
		{file: "stop_words = true", want: `a.toml:1: unknown key "stop_words"; the nearest known one is "text.stop_words"`},
		{file: "[weighting]\nbeta = 2", want: `"weighting.params.beta"`},
		{file: "[[adapter]]\nuse = '''\n[x\n'''\n[[adapter]] # [\nuse = 3\n[[adapter]]\nuse = 'c'", want: "a.toml:6: adapter.1.use: must be a string, not 3"},
		{file: "\ntext = { stem = 'yes' }", want: `a.toml:2: text.stem: must be true or false, not "yes"`},
		{file: "```toml\nseed = 1\n```", want: "a.toml:1: remove the lines of Markdown's fence"},
		{file: "seed =\u00a01", want: "a.toml:1: a no-break space"},
		{file: "seed = 1\rversion = 1\r", want: "a.toml:1: lines end in CR alone"},
		{file: "seed = -1", want: "a.toml:1: seed: must be a whole number from 0 up"},
		{file: "seed = 1\nseed = 2", want: "a.toml:2: "},
		{file: "future = 1\nversion = 2", want: "a.toml:2: this config has version 2"},
		{file: "extends = 'a.toml'", want: "a.toml:1: extends: a.toml leads back"},
		{file: "extends = 'none.toml'", want: "a.toml:1: extends: "},
		{file: "x = " + strings.Repeat("[", MaxNesting+1), want: "a.toml:1: nested more than"},
		{file: strings.Repeat("x.", MaxNesting+1) + "x = 1", want: "a.toml:1: nested more than"},
		{file: strings.Repeat(" ", MaxBytes+1), want: "a.toml: "},
		{set: "sed=1", want: `--set: unknown key "sed"; the nearest known one is "seed"`},
		{file: "[text]\nlanguage = 'xx'", want: "a.toml:2: text.language: must be one of"},
		{set: "seed", want: "write KEY=VALUE"},
		{set: "seed.x=1", want: "seed has no keys within it"},
		{set: "adapter.3.use=x", want: "adapter is a list of 0"},
		{set: "version=0", want: "there is no config version 0"},
	} {
		inFolder(t, "a.toml", test.file)
		if _, err := Load[toy]("a.toml", strings.Fields(test.set)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40q %s: got %v, want %s", test.file, test.set, err, test.want)
		}
	}
}

func TestLongChainOfExtends(t *testing.T) {
	files := []string{"0.toml", ""}
	for i := range MaxExtends {
		files = append(files, fmt.Sprint(i+1, ".toml"), fmt.Sprintf("extends = '%d.toml'", i))
	}
	inFolder(t, files...)
	mustLoad(t, fmt.Sprint(MaxExtends-1, ".toml"))
	if _, err := Load[toy](fmt.Sprint(MaxExtends, ".toml"), nil); err == nil {
		t.Error("a chain past the limit was loaded")
	}
}

func TestWriteLoadsBack(t *testing.T) {
	for _, sets := range [][]string{nil, {"adapter=[]"}, {"adapter=[a,b]", "adapter.1.params.x=0.5", "similarity.wasm=x.wasm", "text.stem=false"}} {
		var first, second bytes.Buffer
		c := mustLoad(t, "", sets...)
		same(t, "error", Write(&first, c), nil)
		inFolder(t, "a.toml", first.String())
		back := mustLoad(t, "a.toml")
		same(t, "error", Write(&second, back), nil)
		same(t, "written again", second.String(), first.String())
		same(t, "adapters unset", back.Adapters == nil, c.Adapters == nil)
		same(t, "text", back.Text, c.Text)
	}
}
