package transfer

import (
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/model"
)

// Config is all that annotation transfer reads of a config file.
type Config struct {
	config.Common
	Text text.Settings `toml:"text"`
	strategy.Choices
	Transfer
	Encoder encoder.Settings `toml:"encoder"`
	Topics  topic.Settings   `toml:"topics"`
}

// Transfer is the name under which a config embeds a model's settings, whose tables stand at its top level.
type Transfer = model.Settings
