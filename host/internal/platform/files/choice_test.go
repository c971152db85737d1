package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEncodingsFileByFile(t *testing.T) {
	t.Chdir(t.TempDir())
	long := strings.Repeat("plain ", 5000)
	if err := os.Mkdir("d", 0o777); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"d/old=.txt": long + "caf\xe9", "d/new.txt": long + "café", "ascii.txt": long, "arabic.txt": "." + strings.Repeat("غرفة", 5000),
	} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const refused = "this is UTF-8"
	for _, c := range []struct{ path, setting, want string }{
		{"d/old=.txt", "windows-1252", "café"},
		{"d/old=.txt", "d=windows-1252\nkoi8-r", "café"},
		{"d/old=.txt", "./d/old=.txt=windows-1252\nd=koi8-r", "café"},
		{"d/old=.txt", "ascii.txt=windows-1252", "is not UTF-8"},
		{"d/new.txt", "d/old=.txt=windows-1252", "café"},
		{"d/new.txt", "windows-1252\nd/new.txt=utf-8", "café"},
		{"d/new.txt", "d/new.txt=windows-1252", "cafÃ©"},
		{"d/new.txt", "windows-1252", refused},
		{"d/new.txt", "d=windows-1252", refused},
		{"arabic.txt", "windows-1256", refused},
		{"ascii.txt", "windows-1252", long},
		{"ascii.txt", "typo.txt=windows-1252", "typo.txt=windows-1252: "},
	} {
		text, err := readFile(filepath.FromSlash(c.path), c.setting)
		if err != nil {
			text = []byte(err.Error())
		}
		if !strings.Contains(string(text), c.want) {
			t.Errorf("%s under %q: got ...%s, want %.40q", c.path, c.setting, text[max(0, len(text)-80):], c.want)
		}
	}
}
