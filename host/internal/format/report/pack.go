package report

import (
	"bytes"
	"compress/gzip"
	"errors"

	json "github.com/go-json-experiment/json/v1"
)

// maxPlainBytes is the most JSON that a block puts into the page as it is. More is
// compressed, so that a report on a large corpus can still be sent by mail.
const maxPlainBytes = 256 << 10

// packed is a block's data, as unpack in page/page.js reads it. One of its fields is set.
type packed struct {
	Plain json.RawMessage `json:"plain,omitempty"`
	Gzip  []byte          `json:"gzip,omitempty"`
}

func pack[T any](items []T) (packed, error) {
	data, err := json.Marshal(append([]T{}, items...)) // No items must give [], and not null.
	if err != nil || len(data) <= maxPlainBytes {
		return packed{Plain: data}, err
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return packed{Gzip: compressed.Bytes()}, err
}
