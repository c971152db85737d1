package files

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func put(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := readFile(path, ""); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("%s holds %v, want %v", dir, entries, want)
	}
}

func writing(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ content, encoding string }{
		{"é\r\n", ""},
		{"\ufeffé\r\n", ""},
		{"\xe9\r\n", "windows-1252"},
		{"\ufeffé\r\n", "windows-1252"},
		{"\xff\xfe\xe9\x00\r\x00\n\x00", ""},
	} {
		got, err := readFile(put(t, filepath.Join(t.TempDir(), "a"), c.content), c.encoding)
		if err != nil || string(got) != "é\r\n" {
			t.Errorf("%q as %q: got %q, %v", c.content, c.encoding, got, err)
		}
	}
	path := put(t, filepath.Join(t.TempDir(), "a.txt"), "one\ntwo\ncaf\xe9\n")
	_, err := readFile(path, "utf-8")
	wantError(t, err, "a.txt:3:", "a.txt=windows-1252")
	_, err = readFile(path, "klingon")
	wantError(t, err, "unknown encoding")
}

func FuzzValidator(f *testing.F) {
	for _, seed := range []string{"a🙂é", "ab\xf0\x9f\x99", "\ufffd\x80", "aaa\xe9b"} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		text, _ := Input{}.Decode(iotest.HalfReader(strings.NewReader("..."+content)), "a")
		var got bytes.Buffer
		_, err := io.CopyBuffer(struct{ io.Writer }{&got}, text, make([]byte, 1+size%8))
		if (err == nil) != utf8.ValidString(content) || err == nil && got.String() != "..."+content {
			t.Errorf("got %q, %v", got.String(), err)
		}
	})
}

func TestLines(t *testing.T) {
	long := strings.Repeat("é", textBufferSize)
	var got []Line
	for line, err := range Lines(put(t, filepath.Join(t.TempDir(), "a"), "a\r\n\n"+long+"\nb"), "") {
		got = append(got, line)
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, []Line{{1, "a"}, {2, ""}, {3, long}, {4, "b"}}) {
		t.Errorf("got %.20v", got)
	}
}

func TestSizeLimits(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), "a"), "")
	if err := os.Truncate(path, MaxWhole+1); err != nil {
		t.Fatal(err)
	}
	_, err := readFile(path, "")
	wantError(t, err, "limit of 1024 MiB")
	for _, err = range Lines(path, "") {
		wantError(t, err, "a:1:", "limit of 128 MiB")
	}
}

func TestPipeIsReadTwice(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = from
	want := strings.Repeat("line\n", 50_000)
	go func() {
		_, _ = to.WriteString(want)
		_ = to.Close()
	}()
	in := Rereadable(Standard, "")
	for range in.Lines() {
		break
	}
	for range 2 {
		if got, err := in.ReadFile(); err != nil || string(got) != want {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
	}
}

func TestCompression(t *testing.T) {
	for _, name := range []string{"a.gz", "new/a.ZST"} {
		path := filepath.Join(t.TempDir(), name)
		if err := Write(t.Context(), path, writing("content")); err != nil {
			t.Fatal(err)
		}
		wantContent(t, path, "content")
		packed, _ := os.ReadFile(path)
		_, err := readFile(put(t, path, string(packed[:len(packed)-5])), "")
		wantError(t, err, "cut short")
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := put(t, filepath.Join(dir, "a"), "old")
	ctx, cancel := context.WithCancel(t.Context())
	for _, end := range []func() error{func() error { return io.ErrShortWrite }, func() error { cancel(); return nil }} {
		err := Write(ctx, path, func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 2*bufferSize))
			wantContent(t, path, "old")
			return end()
		})
		if err == nil {
			t.Error("no error")
		}
		wantContent(t, path, "old")
		wantEntries(t, dir, "a")
	}
}

func TestWriteKeepsModesLinksAndDevices(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	dir := t.TempDir()
	usual, private, link, fresh := put(t, dir+"/usual", ""), put(t, dir+"/private", ""), dir+"/link", dir+"/fresh"
	err := errors.Join(os.Chmod(private, 0o600), os.Symlink("private", link),
		Write(t.Context(), link, writing("new")), Write(t.Context(), fresh, writing("")), Write(t.Context(), os.DevNull, writing("x")))
	if err != nil {
		t.Fatal(err)
	}
	mode := func(path string) os.FileMode {
		info, _ := os.Stat(path)
		return info.Mode()
	}
	wantContent(t, private, "new")
	if mode(private) != 0o600 || mode(fresh) != mode(usual) {
		t.Errorf("modes are %v and %v", mode(private), mode(fresh))
	}
	wantError(t, Write(t.Context(), "/dev/full", writing("x")), "/dev/full: no space left")
}

func TestWriteFolder(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "out")
	write := func(content string, failure error, names ...string) {
		t.Helper()
		err := WriteFolder(t.Context(), path, func(dir string) error {
			for _, name := range names {
				put(t, filepath.Join(dir, name), content)
			}
			return failure
		})
		if !errors.Is(err, failure) {
			t.Fatal(err)
		}
	}
	write("0", io.ErrShortWrite, "a")
	wantEntries(t, parent)
	write("1", nil, "a", "sub/b")
	write("2", nil, "a", "sub/b", "c")
	write("3", io.ErrShortWrite, "a")
	wantContent(t, path+"/a", "2")
	write("4", nil, "a")
	wantContent(t, path+"/a", "4")
	wantContent(t, path+"/sub/b", "2")
	wantEntries(t, path, "a", "c", "sub")
	wantEntries(t, parent, "out")
}

func TestDistinct(t *testing.T) {
	dir := t.TempDir()
	in := put(t, dir+"/folder/in", "")
	wantError(t, distinct(dir+"/folder/../folder/in", "", in), "also an input")
	wantError(t, distinct(dir+"/folder/new/out", dir+"/folder"), "lies in the input folder")
	wantError(t, distinct(dir, in), "holds the input")
	if os.Symlink(in, dir+"/link") == nil {
		wantError(t, distinct(dir+"/link", in), "also an input")
	}
	if err := errors.Join(distinct(dir+"/folder/out", in), distinct(Standard, Standard)); err != nil {
		t.Error(err)
	}
}

func xmlText(document string) (string, error) {
	decoder, text := NewXML(strings.NewReader(document), "a.xml"), ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return "", err
		}
		if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
}

func TestXML(t *testing.T) {
	for _, document := range []string{
		"\ufeff<a>café</a>",
		"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>caf\xe9</a>",
		`<!DOCTYPE a [<!ENTITY e "&#233;"><!ENTITY word 'caf&e;'>]><a>&word;</a>`,
	} {
		if got, err := xmlText(document); got != "café" {
			t.Errorf("%q: got %q, %v", document, got, err)
		}
	}
	long := `<!DOCTYPE a [<!ENTITY e "` + strings.Repeat("x", MaxXMLEntity) + `">]><a>`
	for document, want := range map[string]string{
		strings.Repeat("<a>", MaxXMLDepth+1):                      "limit of 256",
		`<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>`: "bad XML",
		"<a>\n</b>": "a.xml:2:",
		long + strings.Repeat("&e;", 2*MaxXMLToken/MaxXMLEntity):                                "limit of 128 MiB",
		long + strings.Repeat(`<b c="&e;"/>`, 5000):                                             "limit of 32 times",
		`<!DOCTYPE a [<!ENTITY e "` + strings.Repeat("x", 600) + `"><!ENTITY f "&e;&e;">]><a/>`: "limit of 1024",
	} {
		_, err := xmlText(document)
		wantError(t, err, want)
	}
}

func TestArchiveLimits(t *testing.T) {
	pack := func(entries int, size uint64) []byte {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for range entries {
			_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: size})
		}
		_ = archive.Close()
		return data.Bytes()
	}
	_, err := Unzip(pack(MaxEntries+1, 0), "a.zip")
	wantError(t, err, "limit of 100000")
	_, err = Unzip(pack(2, MaxUnpacked/2+1), "a.zip")
	wantError(t, err, "limit of 1024 MiB")
	_, err = Unzip([]byte("text"), "a.xlsx")
	wantError(t, err, "no zip archive")
}

func readFile(path, encoding string) ([]byte, error) {
	return Input{Path: path, Encoding: encoding}.ReadFile()
}
