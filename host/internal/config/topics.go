package config

// Topics holds the settings under [topics].
type Topics struct{}

func defaultTopics() Topics { return Topics{} }
