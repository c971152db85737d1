package host_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host"
	"github.com/postil/postil/sdk"
)

// buildPlugin compiles a plugin in testdata. The same source gives the same bytes, so
// only the first run of the tests waits for them to be compiled to machine code.
func buildPlugin(t *testing.T, name, linkerFlags string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+".wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-buildvcs=false", "-ldflags=-s "+linkerFlags, "-o", path, "./testdata/"+name)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func exampleJob(t *testing.T) host.TransferJob {
	return host.TransferJob{
		Source: "../examples/transfer/source.jsonl", Target: "../examples/transfer/target.jsonl",
		Output: filepath.Join(t.TempDir(), "out.jsonl"), Options: host.Options{Given: true},
	}
}

// trained turns the published method into one that every kind has a part in.
var trained = []string{"training.enabled=true", "suggest.calibrate=true", "windows.around=span", "windows.find=auto", "influence.use=span", "encoder.use=none"}

// transferWith returns what the job writes and names for review, from the published method and more settings.
func transferWith(ctx context.Context, job host.TransferJob, settings ...string) ([]byte, error) {
	cfg, err := host.LoadConfig("../configs/paper-baseline.toml", settings...)
	if err != nil {
		return nil, err
	}
	summary, err := job.Transfer(ctx, cfg)
	if err != nil {
		return nil, err
	}
	written, err := os.ReadFile(job.Output)
	return fmt.Append(written, summary.ReviewNext), err
}

func TestABuiltinAndItsSourceAsWASMGiveTheSameAnnotations(t *testing.T) {
	for _, kind := range sdk.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			twin, job := buildPlugin(t, "twin", "-X main.kind="+string(kind)), exampleJob(t)
			around, choose := []string{"topics.iterations=5"}, string(kind)+"={%s}"
			switch kind {
			case sdk.KindDistance, sdk.KindAlignment:
				around = append(around, "pruner.use=soft")
			case sdk.KindPruner:
				around = append(around, "topics.count=5")
			case sdk.KindTokenizer, sdk.KindProposer, sdk.KindFeatures, sdk.KindScorer, sdk.KindDecoder, sdk.KindSelector:
				job.Options, around = host.Options{Fresh: true}, trained
			case sdk.KindAdapter:
				around, choose = []string{"training.enabled=true", "suggest.calibrate=true", "guard.enabled=false"}, "adapter=[{%s}]"
			}
			annotations := func(threads int, choice string) string {
				// The race detector makes compiling many times slower.
				settings := append(slices.Clip(around), fmt.Sprintf(choose, choice), "plugins.timeout=60")
				got, err := transferWith(host.Runtime{Threads: threads}.Context(t.Context()), job, settings...)
				if err != nil {
					t.Fatal(err)
				}
				return string(got)
			}
			distinct := map[string]bool{}
			for _, builtin := range host.Builtins() {
				if builtin.Kind != kind {
					continue
				}
				want := annotations(1, fmt.Sprintf("use=%q", builtin.Name))
				distinct[want] = true
				if builtin.Name != "none" && annotations(3, fmt.Sprintf("wasm=%q, params.use=%q", twin, builtin.Name)) != want {
					t.Errorf("%s differs as WASM", builtin.Name)
				}
			}
			if len(distinct) < 2 {
				t.Error("the strategy has no effect on the annotations, so the test shows nothing")
			}
		})
	}
}

func TestAnUnrulyPluginEndsInOneErrorAndNoOutput(t *testing.T) {
	t.Setenv("POSTIL_TEST_VARIABLE", "visible")
	for kind, export := range map[sdk.Kind]string{
		sdk.KindWeighting: "weigh", sdk.KindTokenizer: "tokenize", sdk.KindProposer: "propose", sdk.KindFeatures: "extract",
		sdk.KindScorer: "score", sdk.KindDecoder: "decode", sdk.KindSelector: "select",
	} {
		t.Run(string(kind), func(t *testing.T) { testUnruly(t, kind, export) })
	}
}

// fault is what the unruly plugin does, on what, and a part of the error that this must give.
type fault struct{ act, on, want string }

var spanFaults = []fault{
	{"outside", "", "outside the text"}, {"split", "", "inside a character"}, {"backwards", "", "must end after it starts"},
	{"unknown", "", `the unknown label "no such label"`}, {"nan", "", "the score NaN"}, {"negative", "", "the score -1"}, {"huge", "", "the score 3e+38"},
}

// badAnswers has the faults that depend on the kind.
var badAnswers = map[sdk.Kind][]fault{
	sdk.KindWeighting: {{"nan", "", "weight 2 is NaN"}, {"negative", "", "weight 2 is -1"}, {"huge", "", "weight 2 is 3e+38"}},
	sdk.KindTokenizer: {spanFaults[0], spanFaults[1], spanFaults[2], {"twice", "", "before the one before it ends"}},
	sdk.KindProposer:  spanFaults,
	sdk.KindDecoder:   spanFaults,
	sdk.KindFeatures:  {{"outside", "", "is of candidate"}, {"nan", "", "is NaN"}, {"huge", "", "is 3e+38"}},
	sdk.KindScorer:    {{"outside", "", "is for instance"}, {"unknown", "", "the unknown label"}, {"twice", "", "two votes"}, spanFaults[4], spanFaults[6]},
	sdk.KindSelector:  {{"outside", "", "and there are"}, {"twice", "", "twice"}},
}

func testUnruly(t *testing.T, kind sdk.Kind, export string) {
	target := filepath.Join(t.TempDir(), "target.jsonl")
	if err := os.WriteFile(target, []byte(`{"text": "Überall clean, and the staff were friendly."}`+"\n"+`{"text": "A noisy room."}`), 0o666); err != nil {
		t.Fatal(err)
	}
	unruly, private := buildPlugin(t, "unruly", "-X main.kind="+string(kind)), filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(private, []byte("private"), 0o666); err != nil {
		t.Fatal(err)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	for _, c := range append([]fault{
		{"refuse", "", "in configure: these parameters will not do"}, // first, to compile without haste
		{"loop", "", "passed its deadline"},
		{"branch", "", "passed its deadline"},
		{"sleep", "", "passed its deadline"},
		{"recurse", "", "in " + export + ": it "}, // whichever of the stack and the memory ends first
		{"hoard", "", "passed its memory cap of 64 MiB"},
		{"flood", "", "flooded the log"},
		{"panic", "", "in " + export + ": panic: the moon is in the wrong phase"},
		{"overrun", "", "index out of range"},
		{"exit", "", "it exited with status 0"},
		{"read", private, "open " + private},
		{"write", private, "open " + private},
		{"dial", listener.Addr().String(), "dial tcp"},
		{"look", "POSTIL_TEST_VARIABLE", `variable "", year 2022`},
	}, badAnswers[kind]...) {
		t.Run(c.act, func(t *testing.T) {
			var log bytes.Buffer
			job, timeout := exampleJob(t), 60.0
			job.Target, job.Options = target, host.Options{}
			if strings.Contains(c.want, "deadline") {
				timeout = 0.4
			}
			_, err := transferWith(host.Runtime{Logger: hclog.New(&hclog.LoggerOptions{Output: &log})}.Context(t.Context()), job,
				append(slices.Clip(trained), fmt.Sprintf("%s={wasm=%q, params={act=%q, on=%q}}", kind, unruly, c.act, c.on),
					fmt.Sprint("plugins.timeout=", timeout), "plugins.memory=64")...)
			got := fmt.Sprint(err)
			if !strings.Contains(got, "unruly.wasm") || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
				t.Errorf("got %q, want one line that names the plugin and has %q", got, c.want)
			}
			if left, _ := os.ReadDir(filepath.Dir(job.Output)); len(left) > 0 || strings.Contains(log.String(), "goroutine") {
				t.Errorf("it left %v and logged %.500s", left, &log)
			}
		})
	}

	if content, _ := os.ReadFile(private); string(content) != "private" {
		t.Error("the plugin wrote to a file")
	}
	if err := listener.SetDeadline(time.Now().Add(10 * time.Millisecond)); err != nil {
		t.Fatal(err)
	}
	if _, err := listener.Accept(); err == nil {
		t.Error("the plugin reached the network")
	}
}
