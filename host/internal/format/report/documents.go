package report

import (
	"cmp"
	"html/template"
	"slices"

	json "github.com/go-json-experiment/json/v1"
)

// MaxDocumentBytes is how much of whole documents one block holds at most, so that the page
// stays quick. Of further documents, it holds the passages around the marks that have a verdict.
const MaxDocumentBytes = 4 << 20

// passageContext is how many characters a passage has on each side of a mark.
const passageContext = 120

// Documents is texts with highlighted passages, which the reader can filter and click
// on for their details. A Link can set the filters "label", "verdict" and "instead".
type Documents struct {
	// ID is what links know the block by.
	ID        string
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
	Marks []Mark `json:"marks,omitempty"`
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
	Score   float32 `json:"score,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	// Instead is the gold label that a wrong one was confused with.
	Instead string   `json:"instead,omitempty"`
	Details []Detail `json:"details,omitempty"`
}

// Detail is a line of an explanation.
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
	// Errors is no mark's verdict. As a filter, it passes Wrong and Missed.
	Errors Verdict = "errors"
)

// documentEntry is a document as page/documents.js reads it.
type documentEntry struct {
	Document
	Figure  template.HTML `json:"figure,omitempty"`
	Excerpt bool          `json:"excerpt,omitempty"`
}

func (d Documents) layout() (string, any, error) {
	var entries []documentEntry
	whole, room := 0, MaxDocumentBytes
	for _, document := range d.Documents {
		entry, size, err := document.entry(room)
		if err != nil {
			return "", nil, err
		}
		if size <= room {
			entries = append(entries, entry)
			room -= size
			whole++
		} else if passages := document.excerpt(); len(passages.Marks) > 0 {
			entries = append(entries, documentEntry{Document: passages, Excerpt: true})
		}
	}
	data, err := pack(entries)
	return "documents", struct {
		ID, Caption            string
		Data                   packed
		Whole, Excerpts, Total int
	}{d.ID, d.Caption, data, whole, len(entries) - whole, max(d.Total, len(d.Documents))}, err
}

// entry returns the whole document with its size in bytes. If that is plainly above room, it returns only a size.
func (d Document) entry(room int) (entry documentEntry, size int, err error) {
	if len(d.Text) > room {
		return entry, len(d.Text), nil
	}
	entry.Document = d
	if d.Plot != nil {
		entry.Figure, err = render(templates(), *d.Plot)
		if err != nil {
			return entry, 0, err
		}
	}
	data, err := json.Marshal(entry)
	return entry, len(data), err
}

// excerpt returns the document with only the marks that have a verdict, and the text around them.
func (d Document) excerpt() Document {
	marks := slices.DeleteFunc(slices.Clone(d.Marks), func(m Mark) bool { return m.Verdict == "" })
	slices.SortStableFunc(marks, func(a, b Mark) int { return cmp.Compare(a.Start, b.Start) })
	characters := []rune(d.Text)
	var kept []rune
	copied := 0 // The characters before this one have been kept or skipped.
	for i, mark := range marks {
		if start := mark.Start - passageContext; start > copied {
			if i > 0 {
				kept = append(kept, []rune(" …\n")...)
			}
			kept = append(kept, []rune("… ")...)
			copied = start
		}
		marks[i].Start += len(kept) - copied
		marks[i].End += len(kept) - copied
		if end := min(len(characters), mark.End+passageContext); end > copied {
			kept = append(kept, characters[copied:end]...)
			copied = end
		}
	}
	if copied < len(characters) {
		kept = append(kept, []rune(" …")...)
	}
	return Document{ID: d.ID, Note: d.Note, Text: string(kept), Marks: marks}
}
