package formattest

// LinkedStandoff annotates "neck and back pain" with most kinds of brat line.
const LinkedStandoff = "T1\tSite 0 4\tneck\nT2\tSign 14 18\tpain\nT3\tSign 14 18\tpain\nA1\tSide T1 left\n" +
	"N1\tReference T2 MESH:D1\tPain\nR1\tOf Arg1:T3 Arg2:T1\n#1\tAnnotatorNotes T2\tmild\n"

// A REFI-QDA project with one coding, and the start of each of its GUIDs.
const (
	StubGUID     = "00000000-0000-0000-0000-00000000000"
	CodedProject = `<Project xmlns="urn:QDA-XML:project:1.0" name="Study"><CodeBook><Codes>` +
		`<Code guid="` + StubGUID + `1" name="Body" isCodable="true"><Code guid="` + StubGUID + `a" name="Other" isCodable="true"/></Code>` +
		`<Code guid="` + StubGUID + `3" name="Other" isCodable="true"/></Codes></CodeBook><Sources>` +
		`<TextSource guid="` + StubGUID + `4" name="Ann"><PlainTextContent>🙂 Fever again</PlainTextContent>` +
		`<PlainTextSelection guid="` + StubGUID + `5" startPosition="2" endPosition="7"><Description>ask her</Description>` +
		`<Coding guid="` + StubGUID + `6"><CodeRef targetGUID="{` + StubGUID + `A}"/></Coding></PlainTextSelection></TextSource></Sources>` +
		`<Links><Link guid="` + StubGUID + `7" originGUID="` + StubGUID + `5" targetGUID="` + StubGUID + `1"/></Links></Project>`
)

// Fever is a quoted text whose offsets differ between code points and UTF-16.
const Fever = `"🙂 Fever again"`
