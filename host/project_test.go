package host_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

func TestReviewRefusesAFolderThatIsNoEncoder(t *testing.T) {
	dir := t.TempDir()
	cfg, err := host.LoadConfig("", "encoder.use="+strconv.Quote(dir))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err = host.ReviewJob{Project: filepath.Join(dir, "a.postil"), Ready: func(string) { stop() }}.Review(ctx, cfg)
	if left, _ := os.ReadDir(dir); !strings.Contains(fmt.Sprint(err), "there is no config.json") || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}
