package sheet_test

import (
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestSheetReview(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.csv", "id,text,ward\nd,a b c,7\n"))[0]
	path, _ := formattest.Save(t, "a.csv", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(0, 1, "=1+1"), formattest.Suggestion(2, 3, "B"), formattest.Suggestion(4, 5, "C")))
	formattest.Contains(t, formattest.Content(t, path), ",alternatives,ward,", "d,a b c,0,1,a,'=1+1,,'=1+1,0.5,,7,,,\n")
	path = formattest.Put(t, "a.csv", strings.NewReplacer("b,B,", "b,Mine,", "c,C,", "c,,").Replace(formattest.Content(t, path))+"d,,,,b c,Added\n")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "a b c" 0-1:=1+1? 2-3:Mine 2-5:Added`)
}
