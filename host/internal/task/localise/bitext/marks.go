package bitext

import (
	"slices"
	"strings"
)

// closers holds the marks that can close each bracket or quote. Some quotes open in one language and close in another.
var closers = map[string]string{
	"(": ")", "[": "]", "{": "}", "⟨": "⟩", "（": "）", "【": "】", "《": "》", "〈": "〉", "「": "」", "『": "』",
	`"`: `"`, "“": "”", "”": "”", "„": "“”", "«": "»", "»": "«»", "‹": "›", "›": "‹", "‘": "'", "‚": "‘'", "¿": "?", "¡": "!",
}

// closingOnly lists the marks that close a pair and have no other use, as an apostrophe or a question mark has.
const closingOnly = ")]}⟩）】》〉」』"

// IsPaired reports whether a token is a bracket or a quote, which needs a partner.
func IsPaired(token string) bool {
	return closers[token] != "" || token != "" && len(token) <= len("）") && strings.Contains(closingOnly, token)
}

// partners returns the position of the mark that closes or opens each token's pair, or else -1.
func partners(tokens []string) []int {
	found := slices.Repeat([]int{-1}, len(tokens))
	var open []int
	for i, token := range tokens {
		if last := len(open) - 1; last >= 0 && strings.Contains(closers[tokens[open[last]]], token) {
			found[i], found[open[last]], open = open[last], i, open[:last]
		} else if closers[token] != "" {
			open = append(open, i)
		}
	}
	return found
}

// Unmatched returns the positions of the brackets and quotes that have no partner, or enclose nothing.
func Unmatched(tokens []string) (positions []int) {
	if !slices.ContainsFunc(tokens, IsPaired) {
		return nil
	}
	for i, partner := range partners(tokens) {
		if partner < 0 && IsPaired(tokens[i]) || partner >= 0 && max(partner-i, i-partner) == 1 {
			positions = append(positions, i)
		}
	}
	return positions
}
