package conll_test

import (
	"testing"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestCoNLLKeepsColumnsAndPeoplesSpans(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.txt", "New NNP B-P\nYork NNP I-P\nflu NN O\n"))[0]
	path, log := formattest.Save(t, "a.txt", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(0, 12, "X"), formattest.Suggestion(9, 11, "D")))
	formattest.Equal(t, formattest.Content(t, path), "New NNP B-P\nYork NNP I-P\nflu NN B-D\n")
	formattest.Contains(t, log, "spans that overlap", "!the mark of a suggestion", "grew to fit")
}
