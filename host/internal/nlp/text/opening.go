package text

// Opening returns the first n code points of s, or all of it.
func Opening(s string, n int) string {
	for at := range s {
		if n == 0 {
			return s[:at]
		}
		n--
	}
	return s
}
