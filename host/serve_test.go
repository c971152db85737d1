package host_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

func TestServeEqualsAnnotate(t *testing.T) {
	ctx, stop := context.WithCancel(host.Runtime{}.Context(t.Context()))
	defer stop()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := host.LoadConfig("")
	check(err)
	job := host.TransferJob{Source: "../examples/transfer/source.jsonl", Output: filepath.Join(t.TempDir(), "a.model")}
	check(job.Train(ctx, cfg))
	model, err := host.LoadModel(ctx, cfg, job.Output)
	check(err)
	defer model.Close()

	address, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- model.Serve(ctx, host.ServeOptions{Listen: "127.0.0.1:0", Ready: func(a string) { address <- a }})
	}()
	url := "http://" + <-address
	post := func(path, body string) string {
		response, err := http.Post(url+path, "application/json", strings.NewReader(body))
		check(err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		check(err)
		return string(answer)
	}
	if got := post("/setup", "{}"); model.Version() == "" || !strings.Contains(got, model.Version()) {
		t.Errorf("/setup gave %s for the model %q", got, model.Version())
	}
	const text = "The room was spotless and the towels were changed every morning."
	want, err := model.AnnotateOne(ctx, host.Document{ID: "d", Text: text}, host.Options{})
	check(err)
	saved := filepath.Join(t.TempDir(), "a.jsonl")
	check(host.WriteCorpus(ctx, saved, host.Format{}, host.Documents(want)))
	line, err := os.ReadFile(saved)
	check(err)
	if got := post("/annotate", `{"id":"d","text":"`+text+`"}`); len(want.Spans) == 0 || got != string(line) {
		t.Errorf("got %s, want %s with a suggestion", got, line)
	}
	stop()
	check(<-ended)
}
