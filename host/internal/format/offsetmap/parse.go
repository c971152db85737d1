package offsetmap

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// JSON is a whole number that may be missing, or written 3.0 or "3".
type JSON struct {
	Value int
	Given bool
}

// UnmarshalJSON takes a number, a string that holds one, or null.
func (o *JSON) UnmarshalJSON(data []byte) (err error) {
	if n, err := strconv.ParseInt(string(data), 10, 32); err == nil {
		*o = JSON{int(n), true}
		return nil
	}
	o.Given = string(data) != "null"
	if o.Given {
		o.Value, err = Parse(string(bytes.Trim(data, `"`)))
	}
	return err
}

// Parse reads an offset, which may be written 3 or 3.0.
func Parse(text string) (int, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, fmt.Errorf("%.40q is not a whole number of characters", text)
	}
	return int(n), nil
}
