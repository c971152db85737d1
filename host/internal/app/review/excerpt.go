package review

import "strings"

// head returns at most the first n bytes of a text, in whole code points.
func head(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

// firstWords shortens a text to about n bytes and an ellipsis. It cuts at a space if one is near.
func firstWords(s string, n int) string {
	if len(s) <= n {
		return s
	}
	if space := strings.LastIndexByte(s[:n], ' '); space > n/2 {
		n = space + 1
	}
	return head(s, n) + "…"
}

// lastWords is firstWords from the other end.
func lastWords(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[len(s)-n:]
	if space := strings.IndexByte(s, ' '); space >= 0 && space < n/2 {
		s = s[space:]
	}
	return "…" + strings.ToValidUTF8(s, "")
}
