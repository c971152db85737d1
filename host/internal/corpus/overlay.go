package corpus

import (
	"maps"
	"reflect"
	"slices"
)

// Over returns a reviewed document in the place of the target document that it is a
// review of. The id is the target's, and the text and the spans are the review's. Of
// what else their files held, it has both, and the review's where they compete.
func (d Document) Over(target Document) Document {
	sameID, sameText := d.ID == target.ID, d.Text == target.Text
	d.carried, d.beneath = d.beside(target, sameID, sameText), target.carried
	if mine, ok := d.carried.(sheetCells); ok {
		theirs, _ := target.carried.(sheetCells)
		d.carried, d.Spans = mine.over(theirs), slices.Clone(d.Spans)
		for i := range d.Spans {
			if cells, ok := unchanged[sheetCells](d.Spans[i]); ok {
				d.Spans[i].carry(cells.over(theirs))
			}
		}
	}
	if reflect.TypeOf(d.carried) == reflect.TypeOf(d.beneath) {
		d.beneath = nil
	}
	if !sameText { // what counts the characters of the target's text is wrong for this one
		target.meta = target.meta.without("tokens")
		switch d.beneath.(type) {
		case nil, textFile, sheetCells:
		case *bratDocument:
			if d.carried == nil {
				d.carried = textFile(target.fileName())
			}
			d.beneath = named(d.beneath.extras())
		default:
			d.beneath = named(d.beneath.extras())
		}
	}
	d.ID, d.numbered, d.origin, d.meta = target.ID, target.numbered, target.origin, d.meta.over(target.meta)
	return d
}

// beside returns what a reviewed document carries, as far as it can stand in the target's place.
func (d Document) beside(target Document, sameID, sameText bool) carried {
	switch c := d.carried.(type) {
	case textFile, projectSource:
		if !sameID {
			return nil
		}
	case *bratDocument:
		if !sameID {
			renamed := *c
			renamed.name = target.fileName()
			return &renamed
		}
	case *task:
		if !sameID { // its data holds the other id
			return c.named
		}
	case *conllDocument:
		if _, ok := target.carried.(*conllDocument); ok && !sameID && sameText { // the target's lines part its documents
			return nil
		}
	}
	return d.carried
}

// over returns the members, followed by those that only under has.
func (m members) over(under members) members {
	if len(m) == 0 {
		return under
	}
	o, own := object{'{'}.members(m), maps.Collect(m.all)
	for name, value := range under.all {
		if own[name] == nil {
			o = o.raw(name, value)
		}
	}
	return members(o.end())
}

// over returns the cells, followed by those in columns that only under has.
func (s sheetCells) over(under sheetCells) sheetCells {
	all := sheetCells{slices.Clone(s.header), slices.Clone(s.cells)}
	for i, name := range under.header {
		if !slices.Contains(s.header, name) {
			all.header, all.cells = append(all.header, name), append(all.cells, under.cells[i])
		}
	}
	return all
}
