package bitext

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// MaxSynonyms is how many terms of one language are read from one entry of a termbase.
// Each is paired with each of the other language.
const MaxSynonyms = 16

// unit gathers one translation unit of TMX, or one concept of TBX.
type unit struct {
	Reader
	language string
	texts    [2][]string // in the source and the target language
	latest   *[]string   // where the last text went
	content  []byte
	codes    int // how deep within the formatting codes of a segment
}

// readXML reads TMX and both generations of TBX, which have one shape under different names.
func (r Reader) readXML(path string, found func(Pair) error) error {
	in, err := files.OpenBinary(path)
	if err != nil {
		return err
	}
	defer in.Close()
	decoder, u := files.NewXML(in, path), unit{Reader: r}
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			u.open(token)
		case xml.CharData:
			if u.codes == 0 {
				u.content = append(u.content, token...)
			}
		case xml.EndElement:
			err = u.close(token.Name.Local, found)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (u *unit) open(tag xml.StartElement) {
	switch tag.Name.Local {
	case "tuv", "langSet", "langSec":
		u.language = ""
		for _, attribute := range tag.Attr {
			if attribute.Name.Local == "lang" {
				u.language = attribute.Value
			}
		}
	case "seg", "term", "termNote", "administrativeStatus":
		u.content = u.content[:0]
	case "bpt", "ept", "it", "ph", "ut":
		u.codes++
	}
}

func (u *unit) close(name string, found func(Pair) error) error {
	switch name {
	case "bpt", "ept", "it", "ph", "ut":
		u.codes--
	case "seg", "term":
		u.latest = nil
		for side, language := range []string{u.From, u.To} {
			if (MatchesLanguage(u.language, language) || MatchesLanguage(language, u.language)) && len(u.texts[side]) < MaxSynonyms {
				u.latest = &u.texts[side]
			}
		}
		if u.latest != nil {
			*u.latest = append(*u.latest, string(u.content))
		}
	case "termNote", "administrativeStatus":
		status := strings.TrimSpace(string(u.content))
		if u.latest != nil && (strings.HasPrefix(status, "deprecatedTerm") || strings.HasPrefix(status, "supersededTerm")) {
			*u.latest, u.latest = (*u.latest)[:len(*u.latest)-1], nil
		}
	case "tu", "termEntry", "conceptEntry":
		for _, source := range u.texts[0] {
			for _, target := range u.texts[1] {
				if err := found(Pair{Source: source, Target: target}); err != nil {
					return err
				}
			}
		}
		*u = unit{Reader: u.Reader}
	}
	return nil
}
