package localise

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

const sharedData = "../../../../../shared/data/localise/"

var retune = flag.Bool("retune", false, "tune the default weights on the shared half-translated ontologies, and print them")

func sharedJob(t *testing.T) Job {
	job := Job{From: "en", To: "es"}
	job.Parallel, _ = filepath.Glob(sharedData + "parallel/*.en-es.tsv.gz")
	job.Lexicons, _ = filepath.Glob(sharedData + "lexicon/*.en-es.tsv.gz")
	if len(job.Parallel) == 0 {
		t.Skip("no shared data")
	}
	return job
}

// sharedFolds returns folds of the translated labels of both shared ontologies. Unless
// the settings learn from the ontology, their engines know none of its translations.
func sharedFolds(t *testing.T, cfg *Config, job Job, weights feature.Vector) (folds []*validationFold) {
	ctx := quiet()
	cfg.Localise.TuneRounds, cfg.Localise.Weights = 0, weights.Named()
	for _, name := range []string{"unesco", "hpo"} {
		o, err := ontology.Read(sharedData+name+"/half.ttl.gz", ontology.Options{From: job.From, To: job.To})
		check(t, err)
		a := prepared(t, cfg, job, o.Labels)
		if cfg.Localise.LearnFromOntology {
			held, err := a.validationFolds(ctx)
			check(t, err)
			folds = append(folds, held...)
			continue
		}
		var pending []int
		for i, l := range a.labels {
			if l.Existing != "" {
				pending = append(pending, i)
			}
		}
		e, err := a.newEngine(ctx, bitext.Sample(pending, maxTuningLabels), nil, a.general.cognates)
		check(t, err)
		folds = append(folds, newValidationFold(e))
	}
	return folds
}

// TestRetune makes feature.Defaults and defaultCalibration.
// It tunes for ontologies without translations first,
// and then only the features that come with translations.
func TestRetune(t *testing.T) {
	if !*retune {
		t.Skip("run with -retune")
	}
	job, weights := sharedJob(t), feature.Defaults()
	job.Comparable = sharedData + "comparable/wikipedia.en-es.tsv.gz"
	own := []feature.Feature{
		feature.KnownModel, feature.KnownEndings, feature.Known, feature.KnownPair, feature.Neighbours, feature.Similar,
		feature.KnownClasses, feature.KnownClassPair,
	}
	var all []*validationFold
	for _, learn := range []bool{false, true} {
		// A liking for jumps is one language pair's.
		fixed := []feature.Feature{feature.Distortion}
		for f := range feature.Count {
			if slices.Contains(own, f) != learn {
				fixed = append(fixed, f)
			}
		}
		cfg := config.Default[Config]()
		cfg.Localise.LearnFromOntology = learn
		folds := sharedFolds(t, cfg, job, weights)
		all = append(all, folds...)
		var err error
		weights, err = fit(quiet(), folds, 2, weights, fixed)
		check(t, err)
	}
	for f := range feature.Count {
		fmt.Printf("%s = %.2f\n", f, weights[f])
	}
	fmt.Printf("calibration: %.2f\n", new(calibration).refit(all, &weights))
}

func prepared(t *testing.T, cfg *Config, job Job, labels []ontology.Label) *adaptedSystem {
	s, err := openSystem(quiet(), cfg, &job)
	check(t, err)
	t.Cleanup(s.close)
	a, err := s.prepare(quiet(), cfg, &job, labels)
	check(t, err)
	return a
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
