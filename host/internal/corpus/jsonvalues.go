package corpus

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// offset is a whole number that may be missing, or written 3.0 or "3".
type offset struct {
	value int
	given bool
}

func (o *offset) UnmarshalJSON(data []byte) (err error) {
	if n, err := strconv.ParseInt(string(data), 10, 32); err == nil {
		*o = offset{int(n), true}
		return nil
	}
	if o.given = string(data) != "null"; o.given {
		o.value, err = wholeNumber(string(bytes.Trim(data, `"`)))
	}
	return err
}

func wholeNumber(text string) (int, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, fmt.Errorf("%.40q is not a whole number of characters", text)
	}
	return int(n), nil
}
