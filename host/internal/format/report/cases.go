package report

import "html/template"

// Cases is a table of any length, which the reader can filter, search and sort, and whose
// rows open to show their details.
type Cases struct {
	// ID is what links know the block by.
	ID      string
	Caption string
	Header  []string
	Legend  []Cell
	// Filters names the menus. A Link sets one by that name.
	Filters []string
	Cases   []Case
}

// Case is one row of a Cases block.
type Case struct {
	Cells []Cell
	// Values has the case's value for each filter. An empty one is not offered.
	Values  []string
	Details []Block
}

// caseEntry is a case as page/cases.js reads it.
type caseEntry struct {
	Cells   []Cell        `json:"cells"`
	Values  []string      `json:"values,omitempty"`
	Details template.HTML `json:"details,omitempty"`
}

func (c Cases) layout() (string, any, error) {
	table := Table{Header: c.Header}
	entries := make([]caseEntry, len(c.Cases))
	for i, one := range c.Cases {
		table.Rows = append(table.Rows, one.Cells)
		entries[i] = caseEntry{Cells: one.Cells, Values: one.Values}
		for _, block := range one.Details {
			html, err := render(templates(), block)
			if err != nil {
				return "", nil, err
			}
			entries[i].Details += html
		}
	}
	data, err := pack(entries)
	return "cases", struct {
		Cases
		Columns []column
		Data    packed
	}{c, table.columns(), data}, err
}
