package review

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
)

// A list has defaultLimit items unless the request asks for more, and never more than MaxLimit.
const (
	defaultLimit = 50
	MaxLimit     = 10_000
)

// query reads a request's parameters. A bad one counts as missing, and its error is the answer.
type query struct {
	url.Values
	request *http.Request
	err     error
}

func (q *query) refuse(name, wanted string) {
	q.err = cmp.Or(q.err, project.Errorf(project.ErrInvalid, "%s must be %s", name, wanted))
}

// number returns a parameter of the path or the query that is a whole number, from 0 up.
func (q *query) number(name string, missing int) int {
	value := cmp.Or(q.request.PathValue(name), q.Get(name))
	n, err := strconv.ParseUint(value, 10, 31)
	if err == nil {
		return int(n)
	}
	if value != "" {
		q.refuse(name, "a whole number")
	}
	return missing
}

func (q *query) score(name string, missing float32) float32 {
	n, err := strconv.ParseFloat(q.Get(name), 32)
	if err == nil {
		return float32(n)
	}
	if q.Get(name) != "" {
		q.refuse(name, "a number")
	}
	return missing
}

// choice returns one of the choices, of which the first is the default.
func (q *query) choice(name string, choices ...string) string {
	value := cmp.Or(q.Get(name), choices[0])
	if !slices.Contains(choices, value) {
		q.refuse(name, "one of "+strings.Join(choices, ", "))
		return choices[0]
	}
	return value
}

func (q *query) annotation() corpus.Annotation {
	return corpus.Annotation{Start: q.number("start", 0), End: q.number("end", 0), Label: q.Get("label")}
}

// window returns the positions in a list that offset and limit ask for.
func (q *query) window() (lo, hi int) {
	lo = q.number("offset", 0)
	return lo, lo + min(q.number("limit", defaultLimit), MaxLimit)
}

// pageOf returns the part of a list that a request asks for.
func pageOf[T any](q *query, all []T) []T {
	lo, hi := q.window()
	return all[min(lo, len(all)):min(hi, len(all))]
}
