package docx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxPart is the most bytes of XML in one part, such as the body.
const MaxPart = 256 << 20

const (
	relationTypes  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
	emptyRelations = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>`
	contentTypes   = "[Content_Types].xml"
)

// archive is a package of the Open Packaging Conventions (ECMA-376, part 2): a zip file of
// parts that relationships link. Its methods do nothing after the first error, which err keeps.
type archive struct {
	path    string
	zip     *zip.Reader
	entries map[string]*zip.File     // by name in lower case
	trees   map[string]*xmltree.Node // the parts that were parsed or added, likewise
	added   []string
	main    string // the part that holds the body
	err     error
}

func openArchive(data []byte, name string) (*archive, error) {
	opened, err := files.Unzip(data, name)
	if err != nil {
		return nil, err
	}
	a := &archive{path: name, zip: opened, entries: map[string]*zip.File{}, trees: map[string]*xmltree.Node{}}
	for _, entry := range opened.File {
		a.entries[strings.ToLower(entry.Name)] = entry
	}
	a.main = a.related("", "officeDocument")
	if a.part(a.main).First("body") == nil && a.err == nil {
		a.err = files.At(name, 0, errors.New("is no Word document: it has no body"))
	}
	return a, a.err
}

// part returns the XML of a part, or nil if there is none.
func (a *archive) part(name string) *xmltree.Node {
	key := strings.ToLower(name)
	entry := a.entries[key]
	if a.trees[key] != nil || entry == nil || a.err != nil {
		return a.trees[key]
	}
	if entry.UncompressedSize64 > MaxPart {
		a.err = files.Errorf(path.Join(a.path, name), 0, "larger than the limit of %d MiB", MaxPart>>20)
		return nil
	}
	data, err := files.ReadEntry(entry, a.path)
	if err == nil {
		a.trees[key], err = xmltree.Parse(data, path.Join(a.path, name), xmltree.MaxElements)
	}
	a.err = err
	return a.trees[key]
}

func relationsOf(name string) string {
	folder, file := path.Split(name)
	return folder + "_rels/" + file + ".rels"
}

// allRelated returns the parts to which one has a kind of relationship. The package itself is "".
func (a *archive) allRelated(from, kind string) (names []string) {
	for _, relation := range a.part(relationsOf(from)).All("Relationship") {
		if path.Base(relation.Attr("Type")) != kind {
			continue
		}
		target, absolute := strings.CutPrefix(relation.Attr("Target"), "/")
		if !absolute {
			target = path.Join(path.Dir(from), target)
		}
		names = append(names, target)
	}
	return names
}

func (a *archive) related(from, kind string) string {
	if names := a.allRelated(from, kind); len(names) > 0 {
		return names[0]
	}
	return ""
}

// unused returns the first name of a pattern, numbered from 1, that no part has.
func (a *archive) unused(pattern string) string {
	for number := 1; ; number++ {
		if name := fmt.Sprintf(pattern, number); a.entries[strings.ToLower(name)] == nil {
			return name
		}
	}
}

// create returns a part, which it makes from source if there is none.
func (a *archive) create(name, source string) *xmltree.Node {
	if a.part(name) == nil {
		a.trees[strings.ToLower(name)] = element(source)
		a.added = append(a.added, name)
	}
	return a.part(name)
}

// add makes a part, declares its content type, and links another part to it.
func (a *archive) add(from, kind, name, contentType, source string) *xmltree.Node {
	types := a.create(contentTypes, `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`)
	types.Remove(func(n *xmltree.Node) bool { return strings.EqualFold(n.Attr("PartName"), "/"+name) })
	types.Insert(nil, types.NewElement("Override", "PartName", "/"+name, "ContentType", contentType))

	relations := a.create(relationsOf(from), emptyRelations)
	id := "rIdPostil"
	for slices.ContainsFunc(relations.Children, func(n *xmltree.Node) bool { return n.Attr("Id") == id }) {
		id += "1"
	}
	target, below := strings.CutPrefix(name, path.Dir(from)+"/")
	if !below {
		target = strings.Repeat("../", strings.Count(from, "/")) + name
	}
	relations.Insert(nil, relations.NewElement("Relationship", "Id", id, "Type", relationTypes+kind, "Target", target))
	return a.create(name, source)
}

// element parses XML that this package has made, which is well-formed.
func element(source string) *xmltree.Node {
	node, _ := xmltree.Parse([]byte(source), "", xmltree.MaxElements)
	return node
}

// bytes returns the package. Parts that were never parsed are copied as they are.
func (a *archive) bytes() ([]byte, error) {
	var data bytes.Buffer
	to := zip.NewWriter(&data)
	names := slices.Clone(a.added)
	for _, entry := range a.zip.File {
		if a.trees[strings.ToLower(entry.Name)] != nil {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names) // which puts the content types first, where programs that guess a file's type look
	for _, name := range slices.Compact(names) {
		content := bytes.NewBufferString(xml.Header)
		a.part(name).Write(content)
		entry, err := to.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: firstZipDay}) //nolint:staticcheck // Modified would add an extra field
		if err == nil {
			_, err = content.WriteTo(entry)
		}
		a.err = errors.Join(a.err, err)
	}
	for _, key := range slices.Sorted(maps.Keys(a.entries)) {
		if a.trees[key] == nil && !strings.HasSuffix(key, "/") {
			a.err = errors.Join(a.err, to.Copy(a.entries[key]))
		}
	}
	err := errors.Join(a.err, to.Close())
	return data.Bytes(), err
}

// firstZipDay is 1980-01-01. A fixed date gives the same bytes on every run.
const firstZipDay = 1<<5 | 1
