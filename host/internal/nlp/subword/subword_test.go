package subword

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/platform/store"
)

const wordPieceFile = `{
 "added_tokens": [{"id": 1, "content": "[SEP]"}, {"id": 20, "content": "Covid", "normalized": true, "single_word": true}],
 "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
 "pre_tokenizer": {"type": "BertPreTokenizer"},
 "model": {"unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 10,
  "vocab": {"?": 0, "[SEP]": 1, "ca": 2, "##fe": 3, "##f": 4, "##s": 5, "$": 6, "中": 7, "i": 8}}}`

const bpeFile = `{
 "added_tokens": [{"id": 20, "content": "<mask>", "lstrip": true}],
 "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
 "post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 21], "sep": ["</s>", 22], "trim_offsets": true},
 "model": {"vocab": {"a": 0, "b": 1, "Ġ": 2, "'": 3, "s": 4, "bb": 5, "ab": 6, "Ġa": 7, "'s": 8, "Ã": 9, "©": 10},
  "merges": ["b b", ["a", "b"], "Ġ a", "' s"]}}`

// unigramFile has a map of characters that turns the byte z into "ab".
func unigramFile() string {
	units := make([]uint32, 256)
	units['z'] = 1<<10 | 1<<8 | 'z'
	units['z'^1] = 1 << 31
	data, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, 4*256), binary.LittleEndian, units)
	return `{
 "normalizer": {"type": "Sequence", "normalizers": [
  {"type": "Precompiled", "precompiled_charsmap": "` + base64.StdEncoding.EncodeToString(append(data, "ab\x00"...)) + `"},
  {"type": "Strip", "strip_right": true}, {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]},
 "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
 "model": {"unk_id": 0, "vocab": [["?", 0], ["▁", -1], ["a", -3], ["b", -3], ["▁a", -2], ["ab", -2.5], ["▁b", -9]]}}`
}

func parse(t testing.TB, file string) *Tokenizer {
	t.Helper()
	tokenizer, err := Parse([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

// stored returns a tokenizer after its way through a file.
func stored(t testing.TB, tokenizer *Tokenizer) *Tokenizer {
	format := store.Format{Kind: "test"}
	w := store.NewWriter(format)
	tokenizer.Put(w, "t")
	var saved bytes.Buffer
	if err := w.Save(&saved); err != nil {
		t.Fatal(err)
	}
	f, err := store.Read("test", &saved, format)
	if err == nil {
		tokenizer, err = Load(f, "t")
	}
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

// describe writes each token as its id and the text that it covers.
func describe(tokenizer *Tokenizer, text string) string {
	var tokens []string
	for _, token := range tokenizer.Append(nil, text) {
		tokens = append(tokens, fmt.Sprintf("%d:%s", token.ID, text[token.Start:token.End]))
	}
	return strings.Join(tokens, " ")
}

func TestTokensAndOffsets(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{wordPieceFile, "CAFÉS caf", "2:CA 3:FÉ 5:S 2:ca 4:f"},
		{wordPieceFile, "cafe\u0301 ca\u00adfe", "2:ca 3:fe 2:ca 3:fe"},
		{wordPieceFile, "cafx cafssssssss", "0:cafx 0:cafssssssss"},
		{wordPieceFile, "İ$i中i[SEP]i", "8:İ 6:$ 8:i 7:中 8:i 1:[SEP] 8:i"},
		{wordPieceFile, "COVID covids", "20:COVID 0:covids"},
		{bpeFile, "abb ab a's", "0:a 5:bb 2: 6:ab 7:a 8:'s"},
		{bpeFile, "a  a é", "0:a 2: 7:a 2: 9:é 10:é"},
		{bpeFile, "a  <mask>b", "0:a 20:<mask> 1:b"},
		{unigramFile(), "ab", "1:a 5:ab"},
		{unigramFile(), "a   b ", "4:a 1:  3:b"},
		{unigramFile(), "aéxz", "4:a 0:éx 5:z"},
	} {
		if got := describe(stored(t, parse(t, c.file)), c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAVocabularyFileIsBERTsTokenizer(t *testing.T) {
	no := false
	tokenizer, err := ParseVocabulary([]byte("[PAD]\r\n[UNK]\r\n[CLS]\r\n[SEP]\r\n[MASK]\r\nCa\r\n##fé\r\n"), BERTSettings{Lowercase: &no})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(describe(tokenizer, "Café café"), " ", tokenizer.Frame()); got != "5:Ca 6:fé 1:café {[2] [3] [3] 1}" {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNotSupportedIsNamed(t *testing.T) {
	for _, c := range []struct{ file, old, changed, want string }{
		{wordPieceFile, "BertNormalizer", "Nmt", `normalizer "Nmt"`},
		{wordPieceFile, "BertPreTokenizer", "Digits", `pre-tokenizer "Digits"`},
		{wordPieceFile, `"unk_token"`, `"type": "WordLevel", "unk_token"`, `"WordLevel"`},
		{wordPieceFile, `"i": 8`, `"i": 4000000000`, "the limit is"},
		{wordPieceFile, `"i": 8`, `"i": 7`, "one id"},
		{bpeFile, "b b", "b x", "the vocabulary lacks"},
		{bpeFile, "RobertaProcessing", "Other", `post-processor "Other"`},
		{unigramFile(), `"unk_id": 0`, `"unk_id": 99`, "unknown characters"},
		{unigramFile(), `"unk_id": 0`, `"unk_id": 0, "byte_fallback": true`, "byte_fallback"},
	} {
		if _, err := Parse([]byte(strings.Replace(c.file, c.old, c.changed, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.changed, err)
		}
	}
}

// tokenizers returns the small ones above, and those of the tiny encoders.
func tokenizers(t testing.TB) []*Tokenizer {
	all := []*Tokenizer{parse(t, wordPieceFile), parse(t, bpeFile), parse(t, unigramFile())}
	for _, kind := range []string{"bert", "roberta", "xlm-roberta"} {
		model := encodertest.Tiny()
		model.Type = kind
		file, err := os.ReadFile(filepath.Join(model.Folder(t), "tokenizer.json"))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, parse(t, string(file)))
	}
	return all
}

func TestALongTextGivesTheSameTokensInStretches(t *testing.T) {
	text := strings.Repeat("ab  a's <mask> cafés b\u0301 z 中 a\n", 5*stretchBytes/30)
	for i, tokenizer := range tokenizers(t) {
		whole := *tokenizer
		whole.cutsAtSpaces = false
		if !tokenizer.cutsAtSpaces || !slices.Equal(tokenizer.Append(nil, text), whole.Append(nil, text)) {
			t.Errorf("tokenizer %d differs, or does not cut", i)
		}
	}
}

// checkTokens holds what the encoder relies on: ids within the vocabulary, and
// offsets that lie in order between the characters of the text.
func checkTokens(t *testing.T, tokenizer *Tokenizer, text string) {
	var last Token
	size, valid := tokenizer.Size(), utf8.ValidString(text)
	for _, token := range tokenizer.Append(nil, text) {
		inOrder := last.Start <= token.Start && last.End <= token.End && token.Start <= token.End && int(token.End) <= len(text)
		if int(token.ID) >= size || !inOrder || valid && !utf8.ValidString(text[token.Start:token.End]) {
			t.Fatalf("%v after %v in %q", token, last, text)
		}
		last = token
	}
}

func FuzzAppend(f *testing.F) {
	for _, seed := range []string{"", " a  b ", "é\u0301\xff中 <mask>[SEP]", "👩‍👩‍👧 ﷺ\x00z", "'s'll \t\n "} {
		f.Add(seed)
	}
	all := tokenizers(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range all {
			checkTokens(t, tokenizer, text)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{wordPieceFile, bpeFile, unigramFile()} {
		f.Add([]byte(seed), "Cafés  ab z<mask> 中")
	}
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		tokenizer, err := Parse(file)
		if err != nil {
			return
		}
		// A strange pipeline may give offsets in any order, but never beyond the text.
		size := tokenizer.Size()
		for _, token := range tokenizer.Append(nil, text) {
			if int(token.ID) >= size || token.Start > token.End || int(token.End) > len(text) {
				t.Fatalf("%v in %q", token, text)
			}
		}
	})
}
