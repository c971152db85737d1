package encodertest

import (
	"slices"
	"strings"
)

// tokenizer returns the model's tokenizer.json and the size of its vocabulary.
func (m Model) tokenizer() (file object, size int) {
	const first, separator, unknown = 0, 2, 3
	pieces := []string{"<s>", "<pad>", "</s>", "<unk>"}
	var added []object
	for id, piece := range pieces {
		added = append(added, object{"id": id, "content": piece, "special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false})
	}
	processor := object{"type": "RobertaProcessing", "cls": []any{pieces[first], first}, "sep": []any{pieces[separator], separator}, "trim_offsets": m.Type == "roberta", "add_prefix_space": false}
	file = object{"version": "1.0", "added_tokens": added, "post_processor": processor}
	switch m.Type {
	case "roberta":
		// The alphabet of bytes, in which Ġ is the space.
		pieces = slices.Concat(pieces, characters('!', '~'), characters('¡', '¬'), characters('®', 'Ń'), pairs(), prefixed("Ġ", pairs()))
		var merges []string
		for _, pair := range pairs() {
			merges = append(merges, pair[:1]+" "+pair[1:])
		}
		file["pre_tokenizer"] = object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true}
		file["model"] = object{"type": "BPE", "vocab": numbered(pieces), "merges": append(merges, prefixed("Ġ ", pairs())...)}
	case "xlm-roberta":
		parts := slices.Concat(characters('!', '~'), pairs())
		pieces = distinct(slices.Concat(pieces, []string{"▁"}, parts, prefixed("▁", slices.Concat(parts, m.Words))))
		var scored [][]any
		for id, piece := range pieces {
			scored = append(scored, []any{piece, -5 - float64(id*37%101)/50})
		}
		file["normalizer"] = object{"type": "NFKC"}
		file["pre_tokenizer"] = object{"type": "Sequence", "pretokenizers": []object{{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁"}}}
		file["model"] = object{"type": "Unigram", "unk_id": unknown, "vocab": scored}
	default:
		parts := slices.Concat(characters('!', '~'), pairs())
		pieces = distinct(slices.Concat(pieces, parts, prefixed("##", parts), strings.Fields(strings.ToLower(strings.Join(m.Words, " ")))))
		processor["type"] = "BertProcessing"
		delete(processor, "trim_offsets")
		delete(processor, "add_prefix_space")
		file["normalizer"] = object{"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true}
		file["pre_tokenizer"] = object{"type": "BertPreTokenizer"}
		file["model"] = object{"type": "WordPiece", "unk_token": pieces[unknown], "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": numbered(pieces)}
	}
	return file, len(pieces)
}

func characters(first, last rune) (list []string) {
	for r := first; r <= last; r++ {
		list = append(list, string(r))
	}
	return list
}

// pairs returns all pairs of small Latin letters.
func pairs() (list []string) {
	for _, letter := range characters('a', 'z') {
		list = append(list, prefixed(letter, characters('a', 'z'))...)
	}
	return list
}

func prefixed(prefix string, pieces []string) (list []string) {
	for _, piece := range pieces {
		list = append(list, prefix+piece)
	}
	return list
}

func distinct(pieces []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(pieces, func(piece string) bool {
		repeated := seen[piece]
		seen[piece] = true
		return repeated
	})
}

func numbered(pieces []string) map[string]int {
	ids := make(map[string]int, len(pieces))
	for id, piece := range pieces {
		ids[piece] = id
	}
	return ids
}
