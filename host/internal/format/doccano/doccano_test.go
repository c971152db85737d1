package doccano_test

import (
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestDoccano(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.jsonl", `{"id":3,"text":"🙂 Fever again","Comments":[],"entities":[`+
		`{"id":8,"label":"F","start_offset":3,"end_offset":8},{"id":9,"label":"T","start_offset":9,"end_offset":14}],`+
		`"relations":[{"id":1,"from_id":8,"to_id":9,"type":"when"}]}`))[0]
	path, log := formattest.Save(t, "a.jsonl", codec.Options{Format: "doccano"}, formattest.Relabel(document, "G", "U"))
	formattest.Contains(t, log+formattest.Content(t, path), `{"id":8,"label":"G","start_offset":3,"end_offset":8}`, `"from_id":8,"to_id":9`, `"Comments":[]`, "!WARN")
	formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, "a.jsonl", strings.Replace(formattest.Content(t, path), `"label":"G"`, `"label":"H"`, 1)))), `3 `+formattest.Fever+` 2-7:H 8-13:U?`)
}
