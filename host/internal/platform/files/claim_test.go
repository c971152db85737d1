package files

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/go-hclog"
)

// withRecord gives the test an empty record and an empty current folder, and returns the record's folder.
func withRecord(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv(RecordVariable, dir)
	t.Chdir(t.TempDir())
	return dir
}

func claimFile(t *testing.T, path string, decisions ...Fingerprint) (context.Context, error) {
	holds := func() ([]Fingerprint, error) { return decisions, nil }
	return Claim(hclog.WithContext(t.Context(), hclog.NewNullLogger()), Job{Command: "test", Outputs: []Output{{Path: path, Holds: []Decisions{holds}}}})
}

func writeText(ctx context.Context, path, content string) error {
	return Write(ctx, path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// runJob claims path and writes it.
func runJob(t *testing.T, path, content string, decisions ...Fingerprint) error {
	ctx, err := claimFile(t, path, decisions...)
	if err != nil {
		return err
	}
	return writeText(ctx, path, content)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "--force") {
		t.Fatalf("got %v, want a refusal", err)
	}
}

func TestRepeatedDecisionsEachCount(t *testing.T) {
	withRecord(t)
	succeed(t, runJob(t, "out", "two", 70, 70))
	wantRefusal(t, runJob(t, "out", "one", 70))
	succeed(t, runJob(t, "out", "three", 70, 30, 70))
}

func TestAFileSavedDuringTheWorkIsSpared(t *testing.T) {
	withRecord(t)
	ctx, err := claimFile(t, "out")
	succeed(t, err)
	put(t, "out", "theirs")
	wantRefusal(t, writeText(ctx, "out", "ours"))
	wantContent(t, "out", "theirs")
	wantEntries(t, ".", "out")
}

func TestAFolderIsSparedWhole(t *testing.T) {
	withRecord(t)
	succeed(t, WriteBundle(t.Context(), "test", "out", map[string][]byte{"a": []byte("1"), "b": []byte("1")}))
	put(t, "out/b", "theirs")
	wantRefusal(t, WriteBundle(t.Context(), "test", "out", map[string][]byte{"a": []byte("2"), "b": []byte("2")}))
	wantContent(t, "out/a", "1")
	succeed(t, WriteBundle(t.Context(), "test", "out", map[string][]byte{"a": []byte("2")}))
	wantContent(t, "out/b", "theirs")
}

func TestOfRunsAtOnceNoneLosesAnothersDecisions(t *testing.T) {
	withRecord(t)
	var contexts []context.Context
	for i := range 8 {
		ctx, err := claimFile(t, "out", Fingerprint(100*i+1))
		succeed(t, err)
		contexts = append(contexts, ctx)
	}
	var written atomic.Int32
	var group sync.WaitGroup
	for i, ctx := range contexts {
		group.Go(func() {
			if writeText(ctx, "out", fmt.Sprint(i)) == nil {
				written.Add(1)
			}
			if err := runJob(t, fmt.Sprint("own", i), fmt.Sprint("own", i)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if written.Load() != 1 {
		t.Errorf("%d runs wrote the output, want 1", written.Load())
	}
	for i := range contexts {
		succeed(t, runJob(t, fmt.Sprint("own", i), "again"))
	}
}

func TestARerunWorksOnEitherSideOfTheRename(t *testing.T) {
	for _, renamed := range []bool{false, true} {
		dir := withRecord(t)
		succeed(t, runJob(t, "out", "old", 1))
		log, err := os.ReadFile(filepath.Join(dir, logName))
		succeed(t, err)
		put(t, filepath.Join(dir, logName), string(log)+"\n0123") // An earlier process was killed within a line.
		ctx, err := claimFile(t, "out", 1)
		succeed(t, err)
		put(t, "staged", "new")
		content, err := fingerprintFile("staged")
		succeed(t, err)
		_ = claimOf(ctx).commit("out", []change{{"out", content}}, func() error {
			if renamed {
				succeed(t, os.Rename("staged", "out"))
			}
			return io.ErrClosedPipe // Nothing that follows is done.
		})
		succeed(t, runJob(t, "out", "rerun", 1))
	}
}

func TestMovedFilesLinksAndDevices(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	withRecord(t)
	succeed(t, os.Symlink("real", "link"))
	succeed(t, runJob(t, "link", "1"))
	wantContent(t, "real", "1")
	succeed(t, runJob(t, "real", "2"))
	succeed(t, os.Rename("real", "moved"))
	succeed(t, runJob(t, "moved", "3"))
	put(t, "real", "theirs")
	wantRefusal(t, runJob(t, "link", "4"))
	succeed(t, runJob(t, os.DevNull, "5"))
	if _, err := Claim(t.Context(), Job{Outputs: Outputs("real", "link")}); err == nil || !strings.Contains(err.Error(), "two outputs") {
		t.Errorf("got %v for two names of one output", err)
	}
}

func TestADamagedRecordOnlyRefuses(t *testing.T) {
	dir := withRecord(t)
	succeed(t, runJob(t, "out", "1", 1, 20))
	sets, _ := filepath.Glob(filepath.Join(dir, setsFolder, "*"))
	succeed(t, os.Truncate(sets[0], fingerprintSize))
	wantRefusal(t, runJob(t, "out", "2", 1))
}

func TestTheRecordForgetsItsOldestWrites(t *testing.T) {
	dir := withRecord(t)
	for _, name := range []string{"first", "second"} {
		succeed(t, runJob(t, name, name))
		log, err := os.OpenFile(filepath.Join(dir, logName), os.O_APPEND|os.O_WRONLY, 0)
		succeed(t, err)
		_, err = log.WriteString(strings.Repeat("\n", MaxLog))
		succeed(t, err)
		succeed(t, log.Close())
		succeed(t, runJob(t, "other", "after "+name))
	}
	wantRefusal(t, runJob(t, "first", "again"))
	succeed(t, runJob(t, "second", "again"))

	large := filepath.Join(dir, setsFolder, "large")
	put(t, large, "")
	succeed(t, os.Truncate(large, MaxDecisionSets+1))
	succeed(t, runJob(t, "third", "third", 1))
	succeed(t, runJob(t, "third", "third again", 1))
	if _, err := os.Stat(large); err == nil {
		t.Error("the oldest set of decisions is still there")
	}
}
