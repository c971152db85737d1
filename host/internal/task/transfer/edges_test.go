package transfer

import (
	"fmt"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// foundWhenSaved returns what a model finds in a text after it has been saved and loaded.
func foundWhenSaved(t *testing.T, source []string, target string) string {
	t.Helper()
	in := pair(transfertest.Documents(source...), transfertest.Documents(target))
	loaded := &Model{Model: transfertest.Must(transfertest.Reloaded(t, fit(t, settings(t, ""), in).Model))}
	defer loaded.Close()
	return transfertest.Found(annotate(t, loaded, in.Target, Options{Fresh: true})[0])
}

func TestSuggestionsHaveTheSourcesEdges(t *testing.T) {
	var korean []string
	for i, city := range []string{"서울", "부산", "대구", "인천", "광주", "대전"} {
		korean = append(korean, fmt.Sprintf("우리는 어제 [%s|LOC]%s 친구를 만났다.", city, []string{"에서", "의", "에"}[i%3]))
	}
	for name, c := range map[string]struct {
		source       []string
		target, want string
	}{
		"particles":  {korean, "나는 오늘 부산에서 밥을 먹고 서울에 갔다.", "부산|LOC; 서울|LOC"},
		"possessive": {[]string{"We saw [Ada|PER]'s boat.", "They met [Ivo|PER] and took [Ada|PER]'s oar."}, "It is Ivo's turn.", "Ivo|PER"},
		"article":    {[]string{"Il aime l'[Italie|LOC].", "Elle visite l'[Espagne|LOC] et le [Portugal|LOC]."}, "Nous quittons l'Espagne.", "Espagne|LOC"},
		"kept whole": {[]string{"He has [Addison's|ILL].", "She had [Addison's|ILL] too."}, "Addison's is rare.", "Addison's|ILL"},
		"symbols":    {[]string{"We write [C++|LANG] and [Go|LANG].", "They read [F#|LANG], too."}, "Is C++ like F#, or like Go?", "C++|LANG; F#|LANG; Go|LANG"},
		"leading":    {[]string{"Follow [#ferry|TAG] now.", "Mute [#fog|TAG] today."}, "Read #fog.", "#fog|TAG"},
		"stops":      {[]string{"The [U.S.|LOC] hired [Norvik Mfg.|ORG] in [Oslo|LOC]."}, "Norvik Mfg. left the U.S. for Oslo.", "Norvik Mfg.|ORG; U.S.|LOC; Oslo|LOC"},
		"no stops":   {[]string{"The [U.S|LOC]. is far.", "We left the [U.S|LOC]. early."}, "The U.S. is near.", "U.S|LOC"},
		"brackets":   {[]string{"Add [iron(III)|ION] or ([zinc|ION])."}, "Mix (zinc) with iron(III).", "zinc|ION; iron(III)|ION"},
	} {
		if got := foundWhenSaved(t, c.source, c.target); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestANameInsideLongerNamesIsNoWeaker(t *testing.T) {
	labels := []corpus.Label{{ID: "pain", Name: "Pain"}, {ID: "cough", Name: "Cough"}}
	for _, part := range []string{"Back", "Chest", "Knee", "Neck", "Jaw"} {
		labels = append(labels, corpus.Label{ID: part, Name: part + " pain"})
	}
	const target = "She came in with pain and cough, and later had knee pain."
	for name, source := range map[string][]string{
		"no spans":     {target},
		"longer spans": {"He has [back pain|Back].", "She has [chest pain|Chest] and [neck pain|Neck].", "It is [jaw pain|Jaw] again."},
	} {
		in := pair(transfertest.Documents(source...), transfertest.Documents(target))
		in.Labels = labels
		got := transfertest.Found(annotate(t, fit(t, settings(t, ""), in), in.Target, Options{})[0])
		if got != "pain|pain; cough|cough; knee pain|Knee" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
