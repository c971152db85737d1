package bert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Limits on a model's shape, each some times above that of the largest in common use.
const (
	maxWidth      = 4096
	maxInner      = 16384
	maxLayers     = 96
	maxPositions  = 16384
	maxVocabulary = 1 << 22
	maxTypes      = 64
	// minLength leaves room for a pair of texts between their special tokens.
	minLength = 16
)

// Config is the part of Hugging Face's config.json that inference needs.
type Config struct {
	Type          string            `json:"model_type"`
	Architectures []string          `json:"architectures"`
	Width         int               `json:"hidden_size"`
	Inner         int               `json:"intermediate_size"`
	Layers        int               `json:"num_hidden_layers"`
	Heads         int               `json:"num_attention_heads"`
	Vocabulary    int               `json:"vocab_size"`
	Positions     int               `json:"max_position_embeddings"`
	Types         int               `json:"type_vocab_size"`
	Padding       int               `json:"pad_token_id"`
	Epsilon       float32           `json:"layer_norm_eps"`
	Activation    string            `json:"hidden_act"`
	PositionKind  string            `json:"position_embedding_type"`
	Decoder       bool              `json:"is_decoder"`
	Labels        map[string]string `json:"id2label"`
}

// ParseConfig reads a config.json, and refuses a model that this package cannot run.
func ParseConfig(data []byte) (Config, error) {
	// Other architectures give some of the keys other types, so the name comes first.
	var named struct {
		Type string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &named); err != nil {
		return Config{}, err
	}
	if !slices.Contains([]string{"bert", "roberta", "xlm-roberta"}, named.Type) {
		return Config{}, fmt.Errorf("the architecture %q is not supported: model_type must be bert, roberta or xlm-roberta", named.Type)
	}
	c := Config{Types: 2, Padding: 1, Epsilon: 1e-12, Activation: "gelu", PositionKind: "absolute"}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	return c, c.check()
}

func (c *Config) check() error {
	for _, size := range []struct {
		key                string
		value, least, most int
	}{
		{"hidden_size", c.Width, 1, maxWidth},
		{"intermediate_size", c.Inner, 1, maxInner},
		{"num_hidden_layers", c.Layers, 1, maxLayers},
		{"num_attention_heads", c.Heads, 1, c.Width},
		{"vocab_size", c.Vocabulary, 1, maxVocabulary},
		{"type_vocab_size", c.Types, 1, maxTypes},
		{"pad_token_id", c.Padding, 0, c.Vocabulary - 1},
		{"max_position_embeddings", c.Positions, c.firstPosition() + minLength, maxPositions},
	} {
		if size.value < size.least || size.value > size.most {
			return fmt.Errorf("%s must be from %d to %d, not %d", size.key, size.least, size.most, size.value)
		}
	}
	switch {
	case c.Width%c.Heads != 0:
		return fmt.Errorf("hidden_size, %d, is no multiple of num_attention_heads, %d", c.Width, c.Heads)
	case c.Epsilon <= 0:
		return fmt.Errorf("layer_norm_eps must be above 0, not %g", c.Epsilon)
	case c.Activation != "gelu":
		return fmt.Errorf("the activation %q is not supported: hidden_act must be gelu", c.Activation)
	case c.PositionKind != "absolute":
		return fmt.Errorf("the positions %q are not supported: position_embedding_type must be absolute", c.PositionKind)
	case c.Decoder:
		return fmt.Errorf("a %s decoder is not supported: is_decoder must be false", c.Type)
	}
	return nil
}

// firstPosition follows RoBERTa in counting positions from after the padding token's id.
func (c *Config) firstPosition() int {
	if c.Type == "bert" {
		return 0
	}
	return c.Padding + 1
}

// MaxLength returns the most tokens in a sequence, special ones included.
func (c *Config) MaxLength() int { return c.Positions - c.firstPosition() }

// Classes returns the outputs of the model's head for sequences, or 0 if it has none.
func (c *Config) Classes() int {
	const unlessNamed = 2
	switch {
	case !slices.ContainsFunc(c.Architectures, func(name string) bool { return strings.HasSuffix(name, "ForSequenceClassification") }):
		return 0
	case len(c.Labels) == 0:
		return unlessNamed
	}
	return len(c.Labels)
}
