package corpus

import "testing"

func TestNoFileIsNamedAsAWindowsDevice(t *testing.T) {
	for id, want := range map[string]string{"CON": "%43ON", "aux.1": "%61ux.1", "com1": "%63om1", "control": "control", "com10": "com10"} {
		if got := fileName(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}
