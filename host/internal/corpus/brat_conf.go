package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// bratConfs are the files that configure a collection.
func bratConfs() []string {
	return []string{"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}
}

// noType stands for the empty label.
const noType = "_x_"

// escapeType spells a label as brat's types must be, with letters, digits, "_"
// and "-" alone: any other character becomes _xHEX_, which unescapeType undoes.
func escapeType(label string) string {
	return escapeRunes(label, func(r rune) bool { return isWordly(r) || unicode.IsMark(r) || r == '_' || r == '-' })
}

// reference spells a label as the resource:id of a normalisation.
func reference(label string) string {
	escaped := escapeRunes(label, func(r rune) bool { return !unicode.IsSpace(r) })
	if resource, id, _ := strings.Cut(escaped, ":"); resource == "" || id == "" || resource+":" == ownResource {
		return ownResource + escaped
	}
	return escaped
}

func escapeRunes(label string, allowed func(rune) bool) string {
	var name strings.Builder
	for i, r := range label {
		// An underscore before an x could start an escape, and brat takes a leading "-" for a rule.
		if !allowed(r) || r == '_' && startsEscape(label[i:]) || r == '-' && i == 0 {
			fmt.Fprintf(&name, "_x%02X_", r)
		} else {
			name.WriteRune(r)
		}
	}
	return cmp.Or(name.String(), noType)
}

// startsEscape reports whether s starts with "_x", and only hex digits follow up
// to a character that is, or may be written with, an underscore.
func startsEscape(s string) bool {
	rest, ok := strings.CutPrefix(s, "_x")
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, "0123456789ABCDEF"))
	return ok && !isWordly(next)
}

func unescapeType(name string) string {
	if name == noType {
		return ""
	}
	var label strings.Builder
	for {
		before, rest, found := strings.Cut(name, "_x")
		if label.WriteString(before); !found {
			return label.String()
		}
		digits, after, closed := strings.Cut(rest, "_")
		if code, err := strconv.ParseUint(digits, 16, 21); closed && err == nil && fmt.Sprintf("%02X", code) == digits {
			label.WriteRune(rune(code))
			name = after
		} else {
			label.WriteString("_x")
			name = rest
		}
	}
}

// bratConf gathers what the configuration of a written collection must declare.
type bratConf struct {
	inherited map[string]string
	labels    labelNames
	// declared holds by section each type, and its roles or values.
	declared map[string]map[string]map[string]bool
}

func newBratConf() *bratConf {
	return &bratConf{inherited: map[string]string{}, labels: labelNames{}, declared: map[string]map[string]map[string]bool{
		"entities": {}, "relations": {}, "events": {}, "attributes": {},
	}}
}

func (c *bratConf) inherit(confs map[string]string) {
	for name, content := range confs {
		c.inherited[name] = cmp.Or(c.inherited[name], content)
	}
}

func (c *bratConf) declare(line *bratLine) {
	add := func(section, name string, details ...string) {
		if c.declared[section][name] == nil {
			c.declared[section][strings.Clone(name)] = map[string]bool{}
		}
		for _, detail := range details {
			c.declared[section][name][strings.Clone(detail)] = true
		}
	}
	var roles []string
	for _, word := range line.words {
		role, _, _ := strings.Cut(word, ":")
		roles = append(roles, role)
	}
	switch kind := line.id[0]; {
	case kind == 'T':
		add("entities", line.kind)
	case len(line.refs) == 0:
	case kind == 'R':
		add("relations", roles[0], roles[1:]...)
	case kind == '*':
		add("relations", roles[0])
	case kind == 'E':
		add("events", roles[0])
		for _, role := range roles[1:] {
			add("events", roles[0], strings.TrimRight(role, "0123456789"))
		}
	case kind == 'A' || kind == 'M':
		add("attributes", strings.Join(line.words[:line.refs[0]], " "), line.words[line.refs[0]+1:]...)
	}
}

// files returns the collection's .conf files: those that it had, with the new
// labels added, or else new ones.
func (c *bratConf) files() map[string]string {
	entities, captions := map[string]bool{}, []string{}
	for name := range c.declared["entities"] {
		entities[name] = c.declared["events"][name] == nil
	}
	for _, label := range c.labels.sorted() {
		name := escapeType(label)
		entities[name] = c.declared["events"][name] == nil
		if caption := cmp.Or(c.labels[label], label); caption != name {
			captions = append(captions, name+" | "+strings.ReplaceAll(oneLine(caption), "|", "/"))
		}
	}
	maps.DeleteFunc(entities, func(_ string, isEntity bool) bool { return !isEntity })

	all := maps.Clone(c.inherited)
	all["annotation.conf"] = cmp.Or(all["annotation.conf"], c.skeleton())
	if len(captions) > 0 {
		all["visual.conf"] = cmp.Or(all["visual.conf"], "[labels]\n\n[drawing]\n")
	}
	for name, content := range all {
		switch path.Base(name) {
		case "annotation.conf":
			all[name] = addToSection(content, "[entities]", slices.Sorted(maps.Keys(entities)))
		case "visual.conf":
			all[name] = addToSection(content, "[labels]", captions)
		}
	}
	return all
}

// skeleton declares the relations, events and attributes that were written, on any type.
func (c *bratConf) skeleton() string {
	lines := []string{"[entities]"}
	for _, section := range []string{"relations", "events", "attributes"} {
		lines = append(lines, "", "["+section+"]")
		if section == "relations" {
			lines = append(lines, "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>")
		}
		for _, name := range slices.Sorted(maps.Keys(c.declared[section])) {
			lines = append(lines, name+arguments(section, slices.Sorted(maps.Keys(c.declared[section][name]))))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func arguments(section string, details []string) string {
	switch {
	case section == "attributes" && len(details) == 0:
		return "\tArg:<ANY>"
	case section == "attributes":
		return "\tArg:<ANY>, Value:" + strings.Join(details, "|")
	case section == "relations" && len(details) == 0:
		return "\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
	case section == "relations":
		return "\t" + strings.Join(details, ":<ANY>, ") + ":<ANY>"
	case len(details) == 0:
		return ""
	}
	return "\t" + strings.Join(details, "*:<ANY>, ") + "*:<ANY>"
}

// addToSection adds the lines whose first word the file does not yet define, at
// the end of a section.
func addToSection(conf, section string, lines []string) string {
	term := func(line string) string {
		line = strings.TrimLeft(line, " \t!")
		return strings.TrimSpace(line[:strings.IndexAny(line+"\n", "\t|\n")])
	}
	known, current, end, at := map[string]bool{}, "", -1, 0
	for line := range strings.Lines(conf) {
		if strings.HasPrefix(line, "[") {
			current = strings.Replace(strings.TrimSpace(line), "[spans]", "[entities]", 1)
		}
		if at += len(line); current == section && strings.TrimSpace(line) != "" {
			end = at
		}
		known[term(line)] = known[term(line)] || current == section || current == "[events]"
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return known[term(line)] })
	switch {
	case len(lines) == 0:
		return conf
	case end < 0:
		return section + "\n" + strings.Join(lines, "\n") + "\n\n" + conf
	}
	return strings.TrimSuffix(conf[:end], "\n") + "\n" + strings.Join(lines, "\n") + "\n" + conf[end:]
}
