package subword

import (
	"container/heap"
	"encoding/binary"
	"unicode/utf8"
)

// symbol is a piece of a word, in a list that shrinks as neighbours merge.
type symbol struct {
	id             uint32
	start, end     int32
	previous, next int32
	gone           bool
}

// mergeQueue holds merges that were possible when they were added, each as its
// rank in the high half and the place of its left symbol in the low half.
type mergeQueue []uint64

func (q mergeQueue) Len() int           { return len(q) }
func (q mergeQueue) Less(i, j int) bool { return q[i] < q[j] }
func (q mergeQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(merge any)    { *q = append(*q, merge.(uint64)) }

func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func pairKey(left, right uint32) string {
	var key [8]byte
	binary.LittleEndian.PutUint64(key[:], uint64(left)<<32|uint64(right))
	return string(key[:])
}

// cutBPE is byte-pair encoding (Sennrich et al., 2016): starting from characters,
// it applies the merge of lowest rank until none is left. A heap keeps the time
// near linear in the length of the word.
func (t *Tokenizer) cutBPE(tokens []Token, word aligned) []Token {
	symbols := t.characters(word)
	rank := func(left int32) (uint32, bool) {
		if left < 0 || symbols[left].gone || int(symbols[left].next) == len(symbols) {
			return 0, false
		}
		return t.tables.merges.Find(pairKey(symbols[left].id, symbols[symbols[left].next].id))
	}
	queue := make(mergeQueue, 0, len(symbols))
	offer := func(left int32) {
		if r, ok := rank(left); ok {
			heap.Push(&queue, uint64(r)<<32|uint64(left))
		}
	}
	for i := range symbols {
		offer(int32(i))
	}
	for len(queue) > 0 {
		merge := heap.Pop(&queue).(uint64)
		at := int32(uint32(merge))
		if r, ok := rank(at); !ok || r != uint32(merge>>32) {
			continue
		}
		left := &symbols[at]
		right := &symbols[left.next]
		left.id = t.tables.merged[merge>>32]
		left.end = right.end
		left.next = right.next
		right.gone = true
		if int(left.next) < len(symbols) {
			symbols[left.next].previous = at
		}
		offer(left.previous)
		offer(at)
	}
	for _, s := range symbols {
		if !s.gone {
			tokens = append(tokens, word.token(s.id, int(s.start), int(s.end)))
		}
	}
	return tokens
}

// characters leaves out those that the vocabulary lacks, if it has no token for them.
func (t *Tokenizer) characters(word aligned) []symbol {
	symbols := make([]symbol, 0, len(word.text))
	for at, r := range word.runes() {
		end := at + utf8.RuneLen(r)
		id, known := t.tables.vocabulary.Find(string(word.text[at:end]))
		if !known {
			id = t.spec.Model.Unknown
		}
		if known || t.spec.Model.HasUnknown {
			place := int32(len(symbols))
			symbols = append(symbols, symbol{id: id, start: int32(at), end: int32(end), previous: place - 1, next: place + 1})
		}
	}
	return symbols
}
