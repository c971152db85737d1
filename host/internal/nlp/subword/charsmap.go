package subword

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// charsMap is SentencePiece's compiled normalisation: a double-array trie, in the
// layout of darts-clone, from characters to offsets in a list of replacements.
type charsMap struct {
	trie         []byte // units of 32 bits
	replacements []byte // each ends in a zero byte
}

func newCharsMap(data []byte) (charsMap, error) {
	if len(data) == 0 {
		return charsMap{}, nil
	}
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return charsMap{}, errors.New("the normalizer's map of characters is cut short")
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return charsMap{trie: data[4:end], replacements: data[end:]}, nil
}

// normalise looks up each short grapheme whole, and failing that its characters.
// SentencePiece itself takes the longest match, but the models on the hub are used
// with this rule.
func (m charsMap) normalise(in aligned) aligned {
	const longestGrapheme = 5
	out := withRoomFor(len(in.text))
	for clusters := graphemes.FromBytes(in.text); clusters.Next(); {
		cluster := in.slice(clusters.Start(), clusters.End())
		if len(cluster.text) <= longestGrapheme {
			if replacement, ok := m.find(cluster.text); ok {
				out.addInPlaceOf(string(replacement), cluster)
				continue
			}
		}
		for at, r := range cluster.runes() {
			if replacement, ok := m.find(cluster.text[at : at+utf8.RuneLen(r)]); ok {
				out.addString(string(replacement), cluster.origins[at])
			} else {
				out.add(r, cluster.origins[at])
			}
		}
	}
	return out
}

// find returns the replacement of the shortest prefix of key that has one.
func (m charsMap) find(key []byte) (replacement []byte, found bool) {
	const (
		isValue = 1 << 31
		hasLeaf = 1 << 8
		isFar   = 1 << 9
	)
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & isFar >> 6) }
	node := offset(m.unit(0))
	for _, b := range key {
		node ^= uint32(b)
		unit := m.unit(node)
		if b == 0 || unit&(isValue|0xff) != uint32(b) {
			break
		}
		node ^= offset(unit)
		if unit&hasLeaf != 0 {
			start := min(int(m.unit(node)&^isValue), len(m.replacements))
			replacement, _, _ = bytes.Cut(m.replacements[start:], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}

func (m charsMap) unit(i uint32) uint32 {
	if int64(i) >= int64(len(m.trie)/4) {
		return 0
	}
	return binary.LittleEndian.Uint32(m.trie[4*i:])
}
