package serve

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/labelstudio"
	"github.com/postil/postil/host/internal/task/transfer"
)

// setup does not look at the body, and so never holds the API token in it.
func (h *handler) setup(answer []byte, _ *http.Request, _ []byte) ([]byte, error) {
	return append(h.open(answer), '}'), nil
}

// open starts an answer with the model's version.
func (h *handler) open(answer []byte) []byte {
	answer, _ = jsontext.AppendQuote(append(answer, `{"model_version":`...), h.version) // The version is ASCII, so this cannot fail.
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
	err := json.Unmarshal(body, &request, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), limitTasks())
	if errors.Is(err, errManyTasks) {
		return nil, failure{http.StatusRequestEntityTooLarge, errManyTasks}
	}
	if err != nil || request.Tasks == nil {
		return nil, badRequest(errors.New(`expected JSON such as {"tasks": [{"data": {"text": "…"}}], "label_config": "<View>…</View>"}`))
	}
	config := labelstudio.DefaultConfig()
	if request.LabelConfig != "" {
		config, err = labelstudio.ParseConfig([]byte(request.LabelConfig), "label_config")
		if err != nil {
			return nil, badRequest(err)
		}
	}
	answer = append(h.open(answer), `,"results":[`...)
	textless := 0
	for _, task := range request.Tasks {
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		var document corpus.Document
		if text, ok := config.Text(task.Data); ok {
			document, err = h.model.AnnotateOne(r.Context(), corpus.Document{Text: text}, transfer.Options{})
		} else {
			textless++
		}
		if err != nil {
			return nil, err
		}
		answer = config.AppendPrediction(answer, document, h.version)
	}
	if textless > 0 {
		h.log.Warn("tasks have no text under the labelling config's data key", "tasks", textless)
	}
	return append(answer, "]}"...), nil
}
