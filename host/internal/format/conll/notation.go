package conll

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/iob"
)

// scheme is a way to write a tag in a cell.
type scheme uint8

const (
	affixed     scheme = iota // B-LOC, or one of its relatives
	labelOnly                 // LOC, as Stanford NER has it
	bracketed                 // (LOC*, * and *), as CoNLL-2012 has it
	inAttribute               // NE=B-LOC among other attributes, as in CoNLL-U's MISC
)

// notation is how a file writes its tags, so that new ones can be written alike.
type notation struct {
	scheme   scheme
	key      string               // of the attribute, if one has been seen
	examples map[iob.Role]spelled // a tag of each role that the file uses
}

// spelled is a tag as it was written, and its label.
type spelled struct{ cell, label string }

// entityKeys are the attributes that treebanks use for named entities. The first is written.
func entityKeys() []string { return []string{"NE", "NER", "Tag", "name", "Entity", "Label", "BIO"} }

// isEmpty reports whether a cell is one of the usual placeholders.
func isEmpty(cell string) bool { return cell == "" || cell == "_" || cell == "-" || cell == "0" }

// isTyped reports whether a cell is a tag with a label, such as B-LOC.
func isTyped(cell string) bool {
	_, ok := iob.Parse(cell)
	return ok && len(cell) > 1
}

// parse returns a cell's tags. There are several where spans nest, as in B-ORG|B-LOC.
// In the bracketed scheme, a tag without a label goes on with any open span.
func (n notation) parse(cell string) ([]iob.Tag, error) {
	if n.scheme == inAttribute {
		attributes := strings.Split(cell, "|")
		i := n.find(attributes)
		if i < 0 {
			return nil, nil
		}
		cell = attributes[i][strings.IndexByte(attributes[i], '=')+1:]
		if strings.ContainsAny(cell, "()") && !isTyped(cell) {
			return nil, fmt.Errorf("%.40q is in CorefUD's bracket notation, which is not read: give the entities as tags such as NE=B-LOC", attributes[i])
		}
	}
	switch {
	case isEmpty(cell) || cell == "O" || cell == "*" && n.scheme != bracketed:
		return nil, nil
	case n.scheme == labelOnly:
		return []iob.Tag{{Role: iob.Inside, Label: cell}}, nil
	case n.scheme == bracketed && isBracketed(cell):
		role := map[[2]bool]iob.Role{{true, true}: iob.Single, {true, false}: iob.Begin, {false, true}: iob.End, {false, false}: iob.Inside}
		return []iob.Tag{{Role: role[[2]bool{cell[0] == '(', strings.HasSuffix(cell, ")")}], Label: strings.Trim(cell, "(*)")}}, nil
	}
	parts := strings.Split(cell, "|")
	if slices.ContainsFunc(parts, func(part string) bool { return !isTyped(part) && part != "O" }) {
		parts = []string{cell}
	}
	tags := make([]iob.Tag, len(parts))
	for i, part := range parts {
		tag, ok := iob.Parse(part)
		if !ok {
			return nil, fmt.Errorf("%.40q is no tag such as O, B-Disease or I-Disease: if the tags are in another column, give its number with --label-column", cell)
		}
		tags[i] = tag
	}
	return tags, nil
}

// isBracketed is false for the nested brackets of a parse tree.
func isBracketed(cell string) bool {
	return cell == "*" || cell == "*)" ||
		len(cell) > 2 && cell[0] == '(' && strings.Count(cell, "(") == 1 && strings.ContainsAny(cell[len(cell)-1:], "*)")
}

// find returns the index of the attribute that holds the tag, or -1.
func (n notation) find(attributes []string) int {
	return slices.IndexFunc(attributes, func(attribute string) bool {
		key, _, found := strings.Cut(attribute, "=")
		switch {
		case !found:
			return attribute == "O" || isTyped(attribute)
		case n.key != "":
			return key == n.key
		}
		return slices.ContainsFunc(entityKeys(), func(known string) bool { return strings.EqualFold(known, key) })
	})
}

// spell returns the cell that replaces old, for a token with the given tag.
func (n notation) spell(tag iob.Tag, old string) string {
	switch n.scheme {
	case inAttribute:
		attributes := slices.DeleteFunc(strings.Split(old, "|"), isEmpty)
		value := strings.ReplaceAll(n.affix(tag), "|", "/")
		if i := n.find(attributes); i >= 0 {
			attributes[i] = attributes[i][:strings.IndexByte(attributes[i], '=')+1] + value
		} else if tag.Role != iob.Outside {
			attributes = append(attributes, cmp.Or(n.key, entityKeys()[0])+"="+value)
		}
		return cmp.Or(strings.Join(attributes, "|"), "_")
	case bracketed:
		return map[iob.Role]string{iob.Outside: "*", iob.Inside: "*", iob.End: "*)", iob.Begin: "(" + tag.Label + "*", iob.Single: "(" + tag.Label + ")"}[tag.Role]
	case labelOnly:
		return cmp.Or(tag.Label, "O")
	default:
		return n.affix(tag)
	}
}

// affix spells a tag like the file's others of its role. Without any, it is IOB2.
func (n notation) affix(tag iob.Tag) string {
	if tag.Role == iob.Outside {
		return "O"
	}
	role, prefix := iob.Inside, "I-"
	if tag.Role == iob.Begin || tag.Role == iob.Single {
		role, prefix = iob.Begin, "B-"
	}
	example := cmp.Or(n.examples[tag.Role], n.examples[role])
	switch {
	case len(example.cell) == 1 && tag.Label == iob.Untyped:
		return example.cell
	case len(example.cell) <= 1:
		return prefix + tag.Label
	case example.cell[2:] == example.label:
		return example.cell[:2] + tag.Label
	}
	return tag.Label + example.cell[len(example.label):]
}

// columnTags counts the kinds of cell in one column.
type columnTags struct {
	outside, spans, chunks, others int // O; other tags; those of them that name a phrase type; no tags
	brackets                       int
	examples                       map[iob.Role]spelled
	keys                           map[string]bool // of attributes, and whether all their values are tags
}

func (c *columnTags) add(cell string) {
	tag, ok := iob.Parse(cell)
	switch {
	case isEmpty(cell):
	case isBracketed(cell):
		c.brackets++
	case !ok:
		c.others++
		c.addAttributes(cell)
	case tag.Role == iob.Outside:
		c.outside++
	default:
		c.spans++
		if slices.Contains([]string{"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT"}, tag.Label) {
			c.chunks++
		}
		if c.examples == nil {
			c.examples = map[iob.Role]spelled{}
		}
		c.examples[tag.Role] = spelled{cell, tag.Label}
	}
}

func (c *columnTags) addAttributes(cell string) {
	for attribute := range strings.SplitSeq(cell, "|") {
		if key, value, ok := strings.Cut(attribute, "="); ok {
			if c.keys == nil {
				c.keys = map[string]bool{}
			}
			soFar, seen := c.keys[key]
			c.keys[key] = (soFar || !seen) && (value == "O" || isTyped(value))
		}
	}
}

// attribute returns the key whose values are all tags, or "".
func (c *columnTags) attribute() string {
	for _, key := range slices.Sorted(maps.Keys(c.keys)) {
		if c.keys[key] {
			return key
		}
	}
	return ""
}

func (c *columnTags) notation() notation {
	switch {
	case c.brackets > 0 && c.others+c.outside+c.spans == 0:
		return notation{scheme: bracketed}
	case c.others > c.spans && 4*c.outside >= c.others: // a few words or parts of speech are "O" too
		return notation{scheme: labelOnly}
	}
	return notation{examples: c.examples}
}

func (c *columnTags) holdsTags() bool {
	return c.notation().scheme != affixed || c.outside+c.spans > c.others
}

// holdsEntities is false for a column of O alone, and for one of syntactic chunks.
// Of CoNLL-2012's bracketed columns the first holds the entities, even if it is empty.
func (c *columnTags) holdsEntities() bool {
	return c.spans > 2*c.chunks || c.notation().scheme != affixed
}
