package rdf

import (
	"archive/tar"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/platform/files"
)

const (
	suiteArchive = "../../../../../shared/data/formats/rdf/w3c-rdf11-tests.tar.gz"
	suiteBase    = "https://w3c.github.io/rdf-tests/rdf/rdf11/"
	manifestNS   = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
)

// suiteFiles returns the W3C's test files by their addresses.
func suiteFiles(t *testing.T) map[string][]byte {
	in, err := files.OpenBinary(suiteArchive)
	if err != nil {
		t.Skip("no W3C suite:", err)
	}
	defer in.Close()
	contents, archive := map[string][]byte{}, tar.NewReader(in)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		contents[suiteBase+path.Clean(header.Name)], err = io.ReadAll(archive)
		if err != nil {
			t.Fatal(err)
		}
	}
	return contents
}

func TestW3CSuites(t *testing.T) {
	contents := suiteFiles(t)
	load := func(address string, syntax Syntax) (*Graph, error) {
		data, ok := contents[address]
		if !ok {
			t.Fatal("the suite lacks", address)
		}
		return parse(path.Base(address), data, syntax, address)
	}
	for folder, syntax := range map[string]Syntax{"rdf-turtle": Turtle, "rdf-n-triples": NTriples, "rdf-xml": XML} {
		manifest, err := load(suiteBase+folder+"/manifest.ttl", Turtle)
		if err != nil {
			t.Fatal(err)
		}
		values := map[[2]string]string{}
		var entries []string
		for _, triple := range manifest.Triples {
			values[[2]string{triple.Subject.Value, triple.Predicate}] = triple.Object.Value
			if triple.Predicate == NS+"first" {
				entries = append(entries, triple.Object.Value)
			}
		}
		t.Log(folder, len(entries), "cases")
		if len(entries) < 60 {
			t.Errorf("%s has only %d cases", folder, len(entries))
		}
		for _, entry := range entries {
			got, err := load(values[[2]string{entry, manifestNS + "action"}], syntax)
			if negative := strings.Contains(values[[2]string{entry, NS + "type"}], "Negative"); negative != (err != nil) {
				t.Errorf("%s: should fail: %v, error: %v", entry, negative, err)
			}
			if err != nil {
				continue
			}
			checkRoundTrip(t, got)
			if result := values[[2]string{entry, manifestNS + "result"}]; result != "" {
				want, err := load(result, NTriples)
				if err != nil {
					t.Error(err)
				} else if shape(got) != shape(want) {
					t.Errorf("%s: got\n%s\nwant\n%s", entry, shape(got), shape(want))
				}
			}
		}
	}
}
