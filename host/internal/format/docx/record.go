package docx

import "github.com/postil/postil/host/internal/format/xmltree"

// recordElement is the root of the custom XML part that holds the record of what Postil
// wrote. Word and LibreOffice keep such parts, though they may number them anew.
const recordElement = "postilRecord"

func (a *archive) record() *xmltree.Node {
	for _, name := range a.allRelated(a.main, "customXml") {
		if part := a.part(name); part != nil && part.Name.Local == recordElement {
			return part
		}
	}
	return nil
}

func (a *archive) setRecord(record string) {
	part := a.record()
	if part == nil && record != "" {
		name := a.unused("customXml/item%d.xml")
		part = a.add(a.main, "customXml", name, "application/xml", `<`+recordElement+` xmlns="urn:postil:record"/>`)
		a.add(name, "customXmlProps", a.unused("customXml/itemProps%d.xml"), "application/vnd.openxmlformats-officedocument.customXmlProperties+xml",
			`<ds:datastoreItem xmlns:ds="http://schemas.openxmlformats.org/officeDocument/2006/customXml" ds:itemID="{5B7E2C1A-93D4-4F60-8A1E-6C0D2F4B7A39}"/>`)
	}
	if part != nil {
		part.Children = []*xmltree.Node{{Text: record}}
	}
}
