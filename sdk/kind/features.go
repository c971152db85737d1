package kind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Optional: true, Chained: true, Adds: true, Unit: "candidates", Baseline: "affixes",
		Example:   "names each candidate's last word",
		Parameter: Parameter{"weight", 0.5, 8, "the feature's value"},
		Calls:     []Call{{Method: "Extract", Batched: true}},
	}, tryFeatures, func(c checked[sdk.Features]) sdk.Features { return features(c) })
}

type features checked[sdk.Features]

func (c features) Extract(d sdk.Document, candidates []sdk.Candidate) ([]sdk.Feature, error) {
	all, err := c.inner.Extract(d, candidates)
	for i := 0; err == nil && i < len(all); i++ {
		switch f := all[i]; {
		case int64(f.Candidate) >= int64(len(candidates)):
			err = fmt.Errorf("feature %d is of candidate %d, and there are %d", i, f.Candidate, len(candidates))
		case f.Name == "":
			err = fmt.Errorf("feature %d has no name", i)
		case !(f.Value >= -MaxValue && f.Value <= MaxValue):
			err = fmt.Errorf("feature %.60q is %v, and must be from %v to %v", f.Name, f.Value, -MaxValue, MaxValue)
		}
	}
	return all, c.blame(err)
}

func tryFeatures(s sdk.Features, n int) Trial {
	sample := newSampler(n)
	documents, owners := sample.documents(n), []int(nil)
	var candidates []sdk.Candidate
	for i, d := range documents {
		own := sample.candidates(d)
		candidates = append(candidates, own...)
		owners = append(owners, slices.Repeat([]int{i}, len(own))...)
	}
	return batched(len(candidates), len(candidates), func(lo, end int) (results []float32, _ error) {
		for hi := lo; lo < end; lo = hi {
			for hi < end && owners[hi] == owners[lo] {
				hi++
			}
			all, err := s.Extract(documents[owners[lo]], candidates[lo:hi])
			if err != nil {
				return nil, err
			}
			slices.SortStableFunc(all, func(a, b sdk.Feature) int { return cmp.Compare(a.Candidate, b.Candidate) })
			for _, f := range all {
				results = append(results, float32(lo+int(f.Candidate)), digest(f.Name), f.Value)
			}
		}
		return results, nil
	})
}
