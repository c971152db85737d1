package codec

// Options say how a corpus is read or written. The zero value suits most files.
type Options struct {
	// Format is a format's name, or empty to go by the extension and the content.
	Format string
	// Encoding is that of the text files read, such as "windows-1252", or empty
	// for UTF-8. Outputs are always UTF-8. For reading, both it and Format may
	// hold lines of the form FILE=NAME, each for one file or folder.
	Encoding string
	// LabelFrom picks the label where an annotation has both a type and a
	// concept id: "type" (brat's default) or "id" (PubTator's). The type of an
	// OpenIE triple is its predicate.
	LabelFrom string
	// TextColumn names the column of a table, or the key of a JSON record or a
	// Label Studio task, that holds the text.
	TextColumn string
	// LabelColumn names the column of a table that holds the label, or gives
	// the number, from 1, of the column of tags in a CoNLL file.
	LabelColumn string
	// LabelConfig is the path of a Label Studio labelling config, from which
	// the data key and the names in predictions are taken.
	LabelConfig string
}
