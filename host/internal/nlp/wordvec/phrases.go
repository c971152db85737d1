package wordvec

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// cutPhrase splits a row whose word has spaces in it, such as "new york", before its
// last d fields. ok is false if the row could as well be one with too many numbers.
func cutPhrase(line []byte, d int) (word, numbers []byte, ok bool) {
	line = bytes.TrimLeft(line, " \t")
	length := countFields(line) - d
	if length < 2 {
		return nil, nil, false
	}
	var last []byte
	numbers, numeric := line, 0
	for range length {
		last, numbers = field(numbers)
		if isNumber(last) {
			numeric++
		}
	}
	word = line[:len(line)-len(numbers)]
	switch {
	case bytes.ContainsAny(word, "\t\r"):
	case numbers[0] == '\t': // A tab ends the word beyond doubt.
		ok = true
	case numeric >= max(d, 2): // Two rows have been joined.
	default:
		ok = !isNumber(last) || isOrdinal(last) && allFractions(numbers)
	}
	return word, numbers, ok
}

// isNumber reports whether a field is a number in digits, which the word "infinity" is not.
func isNumber(field []byte) bool {
	_, err := strconv.ParseFloat(string(field), 64)
	return err == nil && bytes.ContainsAny(field, "0123456789")
}

// isOrdinal reports whether a field is a whole number as in "route 66". Vectors hold 0 and 1 too often for those to count.
func isOrdinal(field []byte) bool {
	n, err := strconv.ParseUint(string(field), 10, 64)
	return err == nil && n > 1
}

func allFractions(numbers []byte) bool {
	return bytes.Count(numbers, []byte{'.'}) == countFields(numbers)
}

// dimensionsOf counts the numbers of a first row, whose word may have spaces in it.
func dimensionsOf(line []byte) int {
	if word, numbers, ok := bytes.Cut(bytes.TrimSpace(line), []byte{'\t'}); ok && countFields(word) > 1 {
		return countFields(numbers)
	}
	_, numbers := field(line)
	for rest := numbers; ; {
		next, after := field(rest)
		switch {
		case len(next) == 0:
			return countFields(numbers) // Parsing will name what is no number.
		case isNumber(next):
			return countFields(rest)
		}
		rest = after
	}
}

// needsTab reports whether a word must be followed by a tab, lest a part of it be read as one of its numbers.
func needsTab(word string) bool {
	return strings.Contains(word, " ") && slices.ContainsFunc(strings.Fields(word), func(part string) bool { return isNumber([]byte(part)) })
}

// binaryWords returns the words as the binary format can hold them. A space ends a word
// there, so phrases are joined by underscores, as in word2vec's own files.
func (s *Space) binaryWords(ctx context.Context) ([]string, error) {
	words, joined := slices.Clone(s.words), map[string]bool{}
	for i, word := range words {
		if !strings.Contains(word, " ") {
			continue
		}
		words[i] = strings.ReplaceAll(word, " ", "_")
		if _, taken := s.index[words[i]]; taken || joined[words[i]] {
			return nil, fmt.Errorf("the binary format holds no spaces, and %q would become another word, %q: write a text format", word, words[i])
		}
		joined[words[i]] = true
	}
	if len(joined) > 0 {
		hclog.FromContext(ctx).Warn("the binary format holds no spaces, so they are written as underscores", "words", len(joined))
	}
	return words, nil
}
