package serve

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/labelstudio"
	"github.com/postil/postil/host/internal/platform/rawjson"
	"github.com/postil/postil/host/internal/task/transfer"
)

// setup refuses a labelling config that predict could not serve, so that the user learns of it
// when connecting. It decodes no other key, and so never holds the API token in the body.
func (h *handler) setup(answer []byte, _ *http.Request, body []byte) ([]byte, error) {
	var request struct {
		Schema string `json:"schema"` // in /setup
		Config string `json:"config"` // in /validate
	}
	_ = json.Unmarshal(body, &request, rawjson.Lenient()) // Any other body only asks for the version.
	if _, err := h.parseConfig(request.Schema + request.Config); err != nil {
		return nil, err
	}
	return append(h.open(answer), '}'), nil
}

func (h *handler) parseConfig(text string) (*labelstudio.Config, error) {
	if text == "" {
		return labelstudio.DefaultConfig(), nil
	}
	config, err := labelstudio.ParseConfig([]byte(text), "the labelling config")
	if err != nil {
		// Label Studio shows its user only the status.
		h.log.Warn("the project's labelling config cannot be served: it needs <Labels>, <Choices> or <Taxonomy> on a <Text> or <HyperText> that is no URL")
		return nil, badRequest(err)
	}
	return config, nil
}

// acknowledge answers /train and /webhook where there is nothing to do, since Label Studio
// marks a backend as failed if it answers them with an error.
func (h *handler) acknowledge(answer []byte, _ *http.Request, _ []byte) ([]byte, error) {
	return append(h.open(answer), `,"status":"ok"}`...), nil
}

func (h *handler) versions(answer []byte, _ *http.Request, _ []byte) ([]byte, error) {
	answer, _ = jsontext.AppendQuote(append(answer, `{"versions":[`...), h.currentVersion()) // The version is ASCII, so this cannot fail.
	return append(answer, "]}"...), nil
}

// open starts an answer with the model's version.
func (h *handler) open(answer []byte) []byte {
	answer, _ = jsontext.AppendQuote(append(answer, `{"model_version":`...), h.currentVersion()) // The version is ASCII, so this cannot fail.
	return answer
}

type task struct {
	Data jsontext.Value `json:"data"`
}

var errManyTasks = fmt.Errorf("there are more tasks than the limit of %d", MaxTasks)

// limitTasks ends the decoding of one request at the first task past the limit.
func limitTasks() json.Options {
	tasks := 0
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(*jsontext.Decoder, *task) error {
		tasks++
		if tasks > MaxTasks {
			return errManyTasks
		}
		return errors.ErrUnsupported // This leaves the task to the usual decoding.
	}))
}

// predict answers each task in turn. One without a text gets no regions, so that
// it does not cost the others theirs.
func (h *handler) predict(answer []byte, r *http.Request, body []byte) ([]byte, error) {
	var request struct {
		Tasks       []task `json:"tasks"`
		LabelConfig string `json:"label_config"`
	}
	err := json.Unmarshal(body, &request, rawjson.Lenient(), limitTasks())
	if errors.Is(err, errManyTasks) {
		return nil, failure{http.StatusRequestEntityTooLarge, errManyTasks}
	}
	if err != nil || request.Tasks == nil {
		return nil, badRequest(errors.New(`expected JSON such as {"tasks": [{"data": {"text": "…"}}], "label_config": "<View>…</View>"}`))
	}
	config, err := h.parseConfig(request.LabelConfig)
	if err != nil {
		return nil, err
	}
	answer = append(h.open(answer), `,"results":[`...)
	textless, leftOut, version := 0, 0, h.currentVersion()
	for _, task := range request.Tasks {
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		document, ok := config.Document(task.Data)
		if ok {
			document, err = h.model.AnnotateOne(r.Context(), document, transfer.Options{})
		} else {
			textless++
		}
		if err != nil {
			return nil, err
		}
		var unplaced int
		answer, unplaced = config.AppendPrediction(answer, document, version)
		leftOut += unplaced
	}
	if textless > 0 {
		h.log.Warn("tasks have no text under the labelling config's data key", "tasks", textless)
	}
	if leftOut > 0 {
		h.log.Warn("the labelling config has no place for some suggested labels", "left_out", leftOut)
	}
	return append(answer, "]}"...), nil
}
