package xmltree

import (
	"fmt"
	"testing"
)

func TestATreeIsReadUpToItsLimit(t *testing.T) {
	for limit, want := range map[int]string{3: "<nil>", 2: "a.qde:2: holds more elements than the limit of 2"} {
		if _, err := Parse([]byte("<a><b/>\n<c/></a>"), "a.qde", limit); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
