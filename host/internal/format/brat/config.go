package brat

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/format/codec"
)

// configFiles are the files that configure a collection.
func configFiles() []string {
	return []string{"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}
}

// config gathers what the configuration of a written collection must declare.
type config struct {
	inherited map[string]string
	labels    codec.LabelNames
	// ownTypes holds the types outside ASCII that the collection already uses, as it can in a patched brat.
	ownTypes map[string]bool
	// declared holds by section each type, and its roles or values.
	declared map[string]map[string]map[string]bool
}

func newConfig() *config {
	return &config{inherited: map[string]string{}, labels: codec.LabelNames{}, ownTypes: map[string]bool{}, declared: map[string]map[string]map[string]bool{
		"entities": {}, "relations": {}, "events": {}, "attributes": {},
	}}
}

func (c *config) inherit(confs map[string]string) {
	for name, content := range confs {
		if c.inherited[name] != "" {
			continue
		}
		c.inherited[name] = content
		if path.Base(name) == "annotation.conf" {
			for line := range strings.Lines(content) {
				c.noteType(term(line))
			}
		}
	}
}

func (c *config) noteType(name string) {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) && !strings.ContainsFunc(name, unicode.IsSpace) && unescapeType(name) == name {
		c.ownTypes[strings.Clone(name)] = true
	}
}

// typeOf returns the type that stands for a label.
func (c *config) typeOf(label string) string {
	if c.ownTypes[label] {
		return label
	}
	return escapeType(label)
}

// term returns the type that a line of a .conf file defines.
func term(line string) string {
	line = strings.TrimLeft(line, " \t!")
	return strings.TrimSpace(line[:strings.IndexAny(line+"\n", "\t|\n")])
}

func (c *config) declare(line *annotation) {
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
func (c *config) files() map[string]string {
	entities, captions := map[string]bool{}, []string{}
	for name := range c.declared["entities"] {
		entities[name] = c.declared["events"][name] == nil
	}
	for _, label := range c.labels.Sorted() {
		name := c.typeOf(label)
		entities[name] = c.declared["events"][name] == nil
		if caption := cmp.Or(c.labels[label], label); caption != name {
			captions = append(captions, name+" | "+captionOf(caption))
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
func (c *config) skeleton() string {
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
	known, current, end, at := map[string]bool{}, "", -1, 0
	for line := range strings.Lines(conf) {
		if strings.HasPrefix(line, "[") {
			current = strings.Replace(strings.TrimSpace(line), "[spans]", "[entities]", 1)
		}
		at += len(line)
		if current == section && strings.TrimSpace(line) != "" {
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
