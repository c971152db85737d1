package text

// Settings holds the settings under [text], which say how words are normalised.
type Settings struct {
	// Language is an ISO 639-1 code, "none", or "auto" to tell it from the text.
	Language  string `toml:"language"`
	Lowercase bool   `toml:"lowercase"`
	StopWords bool   `toml:"stop_words"`
	Stem      bool   `toml:"stem"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{Language: "auto", Lowercase: true, StopWords: true, Stem: true}
}
