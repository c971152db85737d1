package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host"
)

func init() { suites["labelstudio"] = labelStudioSuite }

// studioTask is a Label Studio task. Postil writes the spans of an unchecked document as a prediction.
type studioTask struct {
	ID          int                `json:"id"`
	Data        jsontext.Value     `json:"data"`
	Predictions []studioAnnotation `json:"predictions,omitempty"`
}

type studioAnnotation struct {
	ID     int            `json:"id"`
	Result jsontext.Value `json:"result"`
}

type studioProject struct {
	ID          int    `json:"id"`
	LabelConfig string `json:"label_config"`
}

type studioEvent struct {
	Action     string           `json:"action"`
	Project    studioProject    `json:"project"`
	Task       studioTask       `json:"task"`
	Annotation studioAnnotation `json:"annotation"`
}

type studioBatch struct {
	Tasks       []studioTask `json:"tasks"`
	LabelConfig string       `json:"label_config"`
}

// labelStudioSuite plays Label Studio to servers of its own, without an encoder.
func labelStudioSuite(l *lab) {
	for _, in := range l.smallAndLarge() {
		config := string(l.converted(in.source, "labelconfig"))
		l.predictions(in, config)
		l.webhooks(in, config)
	}
}

// converted returns a corpus in another format.
func (l *lab) converted(corpus, format string) []byte {
	path := l.scratch("converted.out")
	check(host.Convert(apiContext(), corpus, host.Format{}, path, host.Format{Format: format}))
	return must(os.ReadFile(path))
}

func (l *lab) studioTasks(corpus string) (tasks []studioTask) {
	check(json.Unmarshal(l.converted(corpus, "labelstudio"), &tasks))
	return tasks
}

// predictions times the whole target in one request, as "Retrieve predictions" sends it, and one task alone.
func (l *lab) predictions(in sized, config string) {
	model, tasks := l.scratch("predict.model"), l.studioTasks(in.target)
	must(execute(l.postil, "train", in.source, "--encoder", "none", "--force", "-o", model))
	annotate := l.command("annotate", model, in.target, "--fresh", "--force", "-o", l.scratch("predicted.json"))
	for i := range tasks {
		tasks[i].Predictions = nil
	}
	server, address := startServer(l.postil, model)
	defer stopServer(server)
	predict := func(tasks []studioTask) timing {
		body := must(json.Marshal(studioBatch{tasks, config}))
		return l.elapsed(func() { postTo(address, "predict", body) })
	}
	l.report(fmt.Sprintf("/predict, %s: %d tasks", in.name, len(tasks)), "server", predict(tasks), "annotate", annotate)
	l.report("/predict, its first task", "server", predict(tasks[:1]), "", timing{})
}

// webhooks submits the source to a new project, one annotation after another, and then one more to a server that has caught up.
func (l *lab) webhooks(in sized, config string) {
	var events [][]byte
	for i, task := range l.studioTasks(in.source) {
		if len(task.Predictions) > 0 {
			events = append(events, must(json.Marshal(studioEvent{"ANNOTATION_CREATED", studioProject{1, config},
				studioTask{ID: i + 1, Data: task.Data}, studioAnnotation{i + 1, task.Predictions[0].Result}})))
		}
	}
	dir := must(os.MkdirTemp(l.dir, "webhook"))
	server, address := startServer(l.postil, filepath.Join(dir, "bench.postil"), "--set", "encoder.use=none")
	defer func() {
		stopServer(server)
		check(os.RemoveAll(dir))
	}()
	last, start := len(events)-1, time.Now()
	for _, event := range events[:last] {
		postTo(address, "webhook", event)
	}
	l.report(fmt.Sprintf("/webhook, the source of %s: storing %d annotations in turn", in.name, last), "server", timing{wall: time.Since(start)}, "", timing{})

	// The server does not say when it has learned all, so that is taken from a version that stays.
	const quiet, pause = 4 * time.Second, 10 * time.Millisecond
	version := func() string { return string(postTo(address, "setup", nil)) }
	latest, changed := version(), time.Now()
	for ; time.Since(changed) < quiet; time.Sleep(pause) {
		if now := version(); now != latest {
			latest, changed = now, time.Now()
		}
	}
	l.report("from the first of them to the last new model", "server", timing{wall: changed.Sub(start)}, "", timing{})
	start = time.Now()
	for postTo(address, "webhook", events[last]); version() == latest; time.Sleep(pause) {
		if time.Since(start) > time.Minute {
			check(errors.New("the server did not learn from the webhook"))
		}
	}
	l.report("from one more to the next model", "server", timing{wall: time.Since(start)}, "", timing{})
}

func postTo(address, path string, body []byte) []byte {
	return answerTo(must(http.NewRequest(http.MethodPost, "http://"+address+"/"+path, bytes.NewReader(body))))
}

// answerTo returns the body of the answer to a request, which must succeed.
func answerTo(request *http.Request) []byte {
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	answer := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s: %s: %s", request.URL.Path, response.Status, answer))
	}
	return answer
}
