package rawjson

// The functions here find where values end in JSON that a decoder has already checked. They
// check nothing again, which is several times as fast. On other bytes they stay within bounds.

// items yields the values directly within a list or an object, whose names count as values.
func items(container []byte, yield func([]byte) bool) {
	for rest := trimSeparators(trimSeparators(container)[1:]); len(rest) > 0; {
		end := valueEnd(rest)
		if end == 0 || !yield(rest[:end:end]) {
			return
		}
		rest = trimSeparators(rest[end:])
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func trimSeparators(data []byte) []byte {
	for len(data) > 0 && isSeparator(data[0]) {
		data = data[1:]
	}
	return data
}

// valueEnd returns the length of the value that data starts with, or 0 at a closing bracket.
func valueEnd(data []byte) int {
	switch data[0] {
	case '"':
		return stringEnd(data)
	case '{', '[':
		return containerEnd(data)
	}
	for i, c := range data {
		if isSeparator(c) || c == '}' || c == ']' {
			return i
		}
	}
	return len(data)
}

func containerEnd(data []byte) int {
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += stringEnd(data[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(data)
}

func stringEnd(data []byte) int {
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}
