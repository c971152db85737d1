package report

import (
	"html/template"

	json "github.com/go-json-experiment/json/v1"
)

// MaxDocumentBytes is how much one Documents block adds to a page at most, so that
// the page stays quick. Past it, documents are left out, and the page says so.
const MaxDocumentBytes = 4 << 20

// Documents is texts with highlighted passages, which the reader can filter by
// label, score and verdict, and click on for their details.
type Documents struct {
	Caption   string
	Documents []Document
	// Total is the number of documents in the corpus, if Documents holds only some.
	Total int
}

// Document is one text of a Documents block.
type Document struct {
	ID string `json:"id"`
	// Note is shown beside the ID, such as the document's class.
	Note  string `json:"note,omitempty"`
	Text  string `json:"text"`
	Marks []Mark `json:"marks"`
	// Plot is shown above the text.
	Plot *Plot `json:"-"`
}

// Mark is a highlighted passage. Offsets count Unicode code points, End exclusive.
// Marks may overlap.
type Mark struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	// Score is 0 if there is none.
	Score   float32  `json:"score,omitempty"`
	Verdict Verdict  `json:"verdict,omitempty"`
	Details []Detail `json:"details,omitempty"`
}

// Detail is a line of a mark's explanation.
type Detail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Verdict is what the gold says of a mark. It is empty where there is no gold.
type Verdict string

// The verdicts.
const (
	Right  Verdict = "right"
	Wrong  Verdict = "wrong"
	Missed Verdict = "missed" // in the gold, and not predicted
)

func (d Documents) layout() (string, any, error) {
	shown, room := []json.RawMessage{}, MaxDocumentBytes
	for _, document := range d.Documents {
		if len(document.Text) > room {
			continue
		}
		entry := struct {
			Document
			Figure template.HTML `json:"figure,omitempty"`
		}{Document: document}
		var err error
		if document.Plot != nil {
			entry.Figure, err = render(templates(), *document.Plot)
			if err != nil {
				return "", nil, err
			}
		}
		data, err := json.Marshal(entry)
		if err != nil {
			return "", nil, err
		}
		if len(data) <= room {
			shown, room = append(shown, data), room-len(data)
		}
	}
	return "documents", struct {
		Caption string
		Shown   []json.RawMessage
		Total   int
	}{d.Caption, shown, max(d.Total, len(d.Documents))}, nil
}
