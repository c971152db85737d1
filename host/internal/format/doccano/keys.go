package doccano

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/rawjson"
)

// doccano loads records into a data frame. There a missing key, or a null among numbers,
// becomes NaN, which its database refuses: so one such record fails the whole import.
// Each record therefore gets every key, with "" where it has no value.

const (
	// filledKey lists the keys of a record whose "" stands for no value.
	filledKey = "postil_filled"
	// renamed starts the name of a key that doccano would take for one of its own.
	renamed = "postil_meta_"
)

func isReserved(key string) bool {
	return slices.Contains(annotationKeys(), key) || slices.Contains([]string{"data", "relations", "filename", "upload_name", "example_uuid"}, key)
}

// columns is the keys of all records' metadata, in order.
type columns struct {
	keys    []string
	uses    map[string]int // how many records have a value
	records int
}

func (c *columns) add(meta rawjson.Object) {
	c.records++
	for key, value := range meta.All {
		if _, known := c.uses[key]; !known {
			c.keys, c.uses[key] = append(c.keys, key), 0
		}
		if value.Kind() != 'n' {
			c.uses[key]++
		}
	}
}

// appendTo adds a record's value for each key.
func (c *columns) appendTo(o rawjson.Builder, meta rawjson.Object) rawjson.Builder {
	filled, uneven := rawjson.Builder{}.List(), false
	for _, key := range c.keys {
		name, value := key, meta.Get(key)
		if isReserved(key) {
			name = renamed + key
		}
		if value == nil || value.Kind() == 'n' {
			value, filled = []byte(`""`), filled.Text(name)
		}
		o, uneven = o.Member(name, value), uneven || c.uses[key] < c.records
	}
	if uneven {
		o = append(o.Key(filledKey), filled.EndList()...)
	}
	return o
}

// restoreKeys undoes appendTo.
func restoreKeys(meta rawjson.Object) rawjson.Object {
	filled := map[string]bool{}
	for _, key := range rawjson.Elements(meta.Get(filledKey)) {
		filled[rawjson.Text(key)] = true
	}
	o := rawjson.Builder{'{'}
	for key, value := range meta.All {
		if key != filledKey && (!filled[key] || string(value) != `""`) {
			o = o.Member(strings.TrimPrefix(key, renamed), value)
		}
	}
	return rawjson.Object(o.End())
}
