package features

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCase(t *testing.T) {
	got, err := try.Make(t, "affixes", nil, Builtins()...).Extract(try.Document("Übler Kopf ab"), []sdk.Candidate{{Hi: 2}, {Lo: 2, Hi: 2}})
	try.Same(t, err, got, sdk.Feature{Name: "übl-", Value: 0.3}, sdk.Feature{Name: "-opf", Value: 0.3})
}
