package rerank

import (
	"os"
	"testing"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
)

// sharedSet returns the folder of a public data set, or skips.
func sharedSet(t testing.TB, name string) string {
	t.Helper()
	dir := "../../../../../shared/data/rerank/" + name
	if _, err := os.Stat(dir); err != nil || testing.Short() {
		t.Skip("needs the shared data")
	}
	return dir
}

func TestDefaultsOnSemEval(t *testing.T) {
	for name, floor := range map[string]float64{"arabic-medical": 47, "english-forum": 77} {
		dir := sharedSet(t, name)
		threads, _ := mustRead(t, dir+"/threads.xml.gz")
		gold, err := ReadGold(dir+"/gold.relevancy", "")
		if err != nil {
			t.Fatal(err)
		}
		scores, err := gold.Score(mustRank(t, threads))
		if err != nil {
			t.Fatal(err)
		}
		if got := (metric.Runs{scores}).Values()[0]; got < floor {
			t.Errorf("%s: MAP is %.2f, below %v", name, got, floor)
		}
	}
}

func BenchmarkArabic(b *testing.B) {
	path := sharedSet(b, "arabic-medical") + "/threads.xml.gz"
	for b.Loop() {
		threads, _ := mustRead(b, path)
		if _, _, err := Rank(quiet(b), config.Default[Config](), threads); err != nil {
			b.Fatal(err)
		}
	}
}
