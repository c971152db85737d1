package dataset

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// maxInspected is the most labels whose spellings are compared. People do not type more.
const maxInspected = 10_000

// Inspect warns of inputs that are valid, but are more often a slip than meant.
func (d *Dataset) Inspect(log hclog.Logger) {
	labels := d.Labels[:min(len(d.Labels), maxInspected)]
	spellings := make(map[string]string, len(labels))
	for _, label := range labels {
		plain := strings.ToLower(strings.Join(strings.Fields(label), " "))
		if other, ok := spellings[plain]; ok {
			log.Warn("labels that differ only in case or spacing are learned apart", "one", other, "other", label)
			break
		}
		spellings[plain] = label
	}
	for _, label := range labels {
		if _, id, prefixed := strings.Cut(strings.ToLower(label), ":"); prefixed && spellings[id] != "" {
			log.Warn("an id with and without a prefix is learned as two labels", "one", spellings[id], "other", label)
			break
		}
	}
	reviewed := d.Reviewed()
	if len(reviewed) == 0 {
		return
	}
	known := make([]bool, len(d.Labels))
	for _, document := range d.Training {
		for _, a := range document.Annotations {
			known[a.Label] = known[a.Label] || document.Origin != Reviewed
		}
	}
	hasKnownLabel := func(document Document) bool {
		return slices.ContainsFunc(document.Annotations, func(a Annotation) bool { return known[a.Label] })
	}
	switch {
	case CountAnnotations(reviewed) == 0:
		if slices.ContainsFunc(reviewed, func(d Document) bool { return d.Checked && len(d.Labels)+len(d.Rejections) == 0 }) {
			log.Warn("the checked documents have no annotations, so Postil learns that nothing in them has a label")
		}
	case !slices.ContainsFunc(reviewed, hasKnownLabel):
		log.Warn("the reviewed documents share no label with the source: were both read with the same --label-from?")
	}
}
