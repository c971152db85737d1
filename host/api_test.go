package host_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format/formattest"
)

// publicTypes has a value of each exported type.
var publicTypes = []any{
	host.ConvertJob{}, host.EmbedJob{}, host.Encoder{}, host.EncoderInfo{}, host.InstalledPlugin{}, host.LabelMap{}, host.ReviewJob{},
	host.Agreement{}, host.Candidate{}, host.Config{}, host.Corpus(nil), host.Document{}, host.EvaluateOptions{}, host.Evaluation{},
	host.Format{}, host.Label{}, host.LocaliseJob{}, host.LocalisedLabel{}, host.Model{}, host.Neighbour{}, host.Neighbourhood{},
	host.Neighbourhoods{}, host.Offer{}, host.Options{}, host.Path(""), host.PluginVerdict{}, host.Ranking{}, host.RankingQuality{},
	host.RerankJob{}, host.Results{}, host.RunOptions{}, host.Runtime{}, host.ServeOptions{}, host.Span{}, host.Submission{},
	host.Summary{}, host.Thread{}, host.Training{}, host.TransferJob{}, host.Translation{}, host.TriageJob{}, host.TriageResult{},
	host.Vectors{}, host.VectorsFormat{}, host.VectorsJob{}, host.Verdict{},
}

// hiddenFields returns the exported fields of the internal structs that a program
// can reach from t, for which go doc has no page.
func hiddenFields(t reflect.Type) (names []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || !strings.Contains(t.PkgPath(), "/internal/") {
		return nil
	}
	for field := range t.Fields() {
		if field.IsExported() && !field.Anonymous {
			names = append(names, field.Name)
		}
		if field.IsExported() {
			names = append(names, hiddenFields(field.Type)...)
		}
	}
	return names
}

func TestGoDocShowsEveryField(t *testing.T) {
	manual, err := exec.CommandContext(t.Context(), "go", "doc", "-all", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	types := map[string]reflect.Type{}
	for _, value := range publicTypes {
		types[reflect.TypeOf(value).Name()] = reflect.TypeOf(value)
	}
	types["Corpus"] = reflect.TypeFor[host.Corpus]()
	entries := strings.Split(string(manual), "\ntype ")[1:]
	if len(entries) != len(publicTypes) {
		t.Errorf("go doc shows %d types, and publicTypes lists %d", len(entries), len(publicTypes))
	}
	for _, entry := range entries {
		entry, _, _ = strings.Cut(entry, "\nfunc ")
		name := strings.Fields(entry)[0]
		typ := types[name]
		switch {
		case typ == nil:
			t.Errorf("%s is missing from publicTypes", name)
		case typ.Kind() != reflect.Struct:
		case !strings.HasPrefix(entry, name+" struct"):
			t.Errorf("go doc hides the fields of %s: declare it as a struct in package host", name)
		case name != "Config": // docs/reference/config.md describes its sections, by their TOML keys
			for field := range typ.Fields() {
				for _, hidden := range hiddenFields(field.Type) {
					if field.IsExported() && !regexp.MustCompile(`\b`+hidden+`\b`).MatchString(entry) {
						t.Errorf("the comments of %s do not name the field %s within %s", name, hidden, field.Name)
					}
				}
			}
		}
	}
}

func TestDocumentsKeepWhatTheirFileHeld(t *testing.T) {
	const line = `{"id":7,"text":"The pump leaks.","spans":[{"start":4,"end":14,"label":"P","name":"Pump","score":0.5,` +
		`"alternatives":[{"label":"V","score":0.25}],"suggested":true,"explanation":{"words":["pump"]},` +
		`"fragments":[{"start":4,"end":8},{"start":9,"end":14}],"by":"a rule"}],"site":"north"}` + "\n"
	path := filepath.Join(t.TempDir(), "in.jsonl")
	if err := os.WriteFile(path, []byte(line), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx := host.Runtime{}.Context(t.Context())
	direct, public := filepath.Join(t.TempDir(), "direct.jsonl"), filepath.Join(t.TempDir(), "public.jsonl")
	err := cmp.Or(host.Convert(ctx, path, host.Format{}, direct, host.Format{}), host.WriteCorpus(ctx, public, host.Format{}, host.ReadCorpus(path, host.Format{})))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(direct)
	got, _ := os.ReadFile(public)
	if string(got) != string(want) || !strings.Contains(string(got), `"site":"north"`) {
		t.Errorf("through the public types: %s\nwant %s", got, want)
	}
}

func TestWritesFromMemorySpareAPersonsFile(t *testing.T) {
	ctx, source := host.Runtime{}.Context(t.Context()), host.Documents(marked("a", "Pumps leak.", "part"), marked("b", "Rusts spread.", "fault"))
	cfg, err := host.LoadConfig("", "encoder.use=none")
	if err != nil {
		t.Fatal(err)
	}
	model, modelErr := host.Train(ctx, cfg, host.Training{Source: source})
	vectors, err := host.ReadVectors(ctx, formattest.Put(t, "v.txt", "pump 1 0\nleak 0 1\n"), host.VectorsFormat{})
	if err := cmp.Or(modelErr, err); err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	for name, write := range map[string]func(context.Context, string) error{
		"corpus.jsonl": func(ctx context.Context, path string) error {
			return host.WriteCorpus(ctx, path, host.Format{}, source)
		},
		"a.model":     model.Save,
		"vectors.txt": func(ctx context.Context, path string) error { return vectors.Write(ctx, path, "") },
	} {
		path := formattest.Put(t, name, "mine")
		formattest.Contains(t, fmt.Sprint(write(ctx, path)), "no record of writing it")
		formattest.Equal(t, formattest.Content(t, path), "mine")
		if err := cmp.Or(write(host.WithForce(ctx), path), write(ctx, path)); err != nil {
			t.Error(name, err)
		}
	}
}

func TestSpansKeepWhatBratHeld(t *testing.T) {
	const annotations = "T1\tPart 4 8\tpump\nT2\tFault 9 14\tleaks\nR1\tHas Arg1:T1 Arg2:T2\n"
	in, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	err := cmp.Or(
		os.WriteFile(filepath.Join(in, "a.txt"), []byte("The pump leaks."), 0o600),
		os.WriteFile(filepath.Join(in, "a.ann"), []byte(annotations), 0o600),
		host.WriteCorpus(host.Runtime{}.Context(t.Context()), out, host.Format{}, host.ReadCorpus(in, host.Format{})))
	got, _ := os.ReadFile(filepath.Join(out, "a.ann"))
	if err != nil || !strings.Contains(string(got), "Has Arg1:T1 Arg2:T2") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAcceptedFollowsEditedVerdicts(t *testing.T) {
	cfg, err := host.LoadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	result, err := host.Triage(host.Runtime{}.Context(t.Context()), cfg,
		host.ReadCorpus("../examples/triage/corpus.jsonl", host.Format{}), host.ReadCorpus("../examples/triage/candidates.jsonl", host.Format{}))
	if err != nil {
		t.Fatal(err)
	}
	count := func() (n int) {
		for range result.Accepted() {
			n++
		}
		return n
	}
	before := count()
	i := slices.IndexFunc(result.Verdicts, func(v host.Verdict) bool { return v.Decision == "in" && v.CopyOf == "" })
	result.Verdicts[i].CopyOf = "another"
	if after := count(); after != before-1 {
		t.Errorf("%d documents were accepted, and %d once a candidate was marked as a copy", before, after)
	}
}
