package feature

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/sdk"
)

// addCustom adds the plugins' features to those that sc.features lists for each candidate.
func (s *Space) addCustom(ctx context.Context, sc *scratch, candidates propose.Batch) error {
	if len(s.Plugins) == 0 || len(candidates.Spans) == 0 {
		return nil
	}
	document, spans := candidates.Doc.ForPlugins(), make([]sdk.Candidate, len(candidates.Spans))
	for i, span := range candidates.Spans {
		spans[i] = sdk.Candidate{Start: uint32(span.Start), End: uint32(span.End), Lo: uint32(span.Lo), Hi: uint32(span.Hi)}
	}
	for p, plugin := range s.Plugins {
		added, err := plugin.With(ctx).Extract(document, spans)
		if err != nil {
			return err
		}
		if len(added) > 0 {
			sc.merge(p, added)
		}
	}
	return nil
}

// merge puts one plugin's features after each candidate's others.
func (sc *scratch) merge(plugin int, added []sdk.Feature) {
	slices.SortStableFunc(added, func(a, b sdk.Feature) int { return cmp.Compare(a.Candidate, b.Candidate) })
	merged, lo := sc.spare[:0], 0
	for i, hi := range sc.features.Ends {
		merged = append(merged, sc.features.All[lo:hi]...)
		for ; len(added) > 0 && int(added[0].Candidate) == i; added = added[1:] {
			feature := window.CustomFeature(plugin, added[0].Name, added[0].Value)
			merged = append(merged, feature)
			if names := sc.extractor.Names; names != nil {
				names[feature.Key] = window.CustomName(added[0].Name)
			}
		}
		lo, sc.features.Ends[i] = hi, len(merged)
	}
	sc.spare, sc.features.All = sc.features.All, merged
}
