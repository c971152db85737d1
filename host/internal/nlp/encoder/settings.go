package encoder

import (
	"strings"

	"github.com/postil/postil/host/internal/platform/config"
)

// The values of Settings.Use that name no model.
const (
	Auto = "auto"
	None = "none"
)

// Settings holds the settings under [encoder].
type Settings struct {
	// Use is Auto, None, the name of a model on the hub, or a folder.
	Use string `toml:"use"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() { *s = Settings{Use: Auto} }

// Validate checks the settings. Whether a model exists shows when it is opened.
func (s *Settings) Validate() error {
	if strings.TrimSpace(s.Use) == "" {
		return config.Invalid("use", "must be %s, %s, the name of a model or a folder", Auto, None)
	}
	return nil
}

// Folder returns the folder that the settings name, or "" if they name none.
func (s *Settings) Folder() string {
	if s.Use == Auto || s.Use == None || !IsFolder(s.Use) {
		return ""
	}
	return s.Use
}
