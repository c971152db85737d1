package serve

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/labelstudio"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Learner is a model that learns from what is stored in a review project.
type Learner interface {
	Model
	Project() *project.Project
	// Version changes whenever the model does, so that Label Studio asks for new predictions.
	Version() string
}

func (h *handler) currentVersion() string {
	if h.learner != nil {
		return labelstudio.ModelVersion(h.learner.Version())
	}
	return h.version
}

type identified struct {
	ID int `json:"id"`
}

// event is what Label Studio's webhook sends.
type event struct {
	Action  string `json:"action"`
	Project struct {
		ID          int    `json:"id"`
		LabelConfig string `json:"label_config"`
	} `json:"project"`
	Task struct {
		ID   int            `json:"id"`
		Data jsontext.Value `json:"data"`
	} `json:"task"`
	Annotation  jsontext.Value `json:"annotation"`
	Annotations []identified   `json:"annotations"`
	Tasks       []identified   `json:"tasks"`
}

func ids(list []identified) (all []int) {
	for _, item := range list {
		all = append(all, item.ID)
	}
	return all
}

// webhook stores what an event says of annotations. Its answer comes once that is on the disk.
func (h *handler) webhook(answer []byte, r *http.Request, body []byte) ([]byte, error) {
	var e event
	err := json.Unmarshal(body, &e, rawjson.Lenient())
	if err != nil {
		return nil, badRequest(errors.New("expected an event of Label Studio's webhook"))
	}
	switch e.Action {
	case "ANNOTATION_CREATED", "ANNOTATION_UPDATED":
		err = h.submit(e)
	case "ANNOTATIONS_DELETED":
		err = h.learner.Project().Withdraw(e.Project.ID, ids(e.Annotations))
	case "TASKS_DELETED":
		err = h.learner.Project().RemoveTasks(e.Project.ID, ids(e.Tasks))
	}
	if err != nil {
		if _, refused := errors.AsType[failure](err); !refused {
			h.log.Error("an annotation from Label Studio is not stored", "error", err)
		}
		return nil, err
	}
	return h.acknowledge(answer, r, nil)
}

func (h *handler) submit(e event) error {
	var annotation identified
	if err := json.Unmarshal(e.Annotation, &annotation, rawjson.Lenient()); err != nil || annotation.ID == 0 || e.Task.ID == 0 || e.Task.Data.Kind() != '{' {
		return badRequest(errors.New("the event lacks its annotation or its task: turn on the webhook's “Send payload”"))
	}
	config, err := h.parseConfig(e.Project.LabelConfig)
	if err != nil {
		return err
	}
	document, submitted, err := config.Submitted(e.Task.Data, e.Annotation)
	if err != nil {
		return badRequest(err)
	}
	if !submitted {
		return h.learner.Project().Withdraw(e.Project.ID, []int{annotation.ID})
	}
	document.ID = cmp.Or(document.ID, strconv.Itoa(e.Task.ID))
	return h.learner.Project().Submit(project.Submission{Project: e.Project.ID, Task: e.Task.ID, Annotation: annotation.ID, Document: document})
}
