package encoder

import "github.com/postil/postil/host/internal/nlp/encoder/hub"

// The models that are pinned by commit and SHA-256.
const (
	MiniLM             = "sentence-transformers/all-MiniLM-L6-v2"
	E5Small            = "intfloat/e5-small-v2"
	DistilRoBERTa      = "distilbert/distilroberta-base"
	RoBERTa            = "FacebookAI/roberta-base"
	BERTCased          = "google-bert/bert-base-cased"
	MultilingualMiniLM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	XLMRoBERTa         = "FacebookAI/xlm-roberta-base"
	MSMarcoMiniLM      = "cross-encoder/ms-marco-MiniLM-L6-v2"
)

// PinnedModel describes a model whose name always stands for the same files.
type PinnedModel struct {
	Name      string
	Purpose   string
	Licence   string
	Megabytes int // to download
	Pin       hub.Pin
	// normalises repeats what its modules.json says, so that it runs without that file.
	// All pinned models pool by the mean.
	normalises bool
}

// Pinned returns the pinned models.
func Pinned() []PinnedModel {
	return []PinnedModel{
		{Name: MiniLM, Purpose: "English sentences", Licence: "Apache-2.0", Megabytes: 91, normalises: true, Pin: hub.Pin{
			Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
			SHA256: map[string]string{
				configFile:    "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
				tokenizerFile: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
				weightsFile:   "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
				modulesFile:   "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
				poolingFile:   "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
			},
		}},
		{Name: E5Small, Purpose: "English sentences and words", Licence: "MIT", Megabytes: 134, normalises: true, Pin: hub.Pin{
			Commit: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
			SHA256: map[string]string{
				configFile:    "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f",
				tokenizerFile: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
				weightsFile:   "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
				modulesFile:   "c6e29747481e8b5dd2b58401966aeac910de39092f90cda9a704b1545f902b04",
				poolingFile:   "987f7a67a38fa564c849bb5d277c52ab9088a84368fc0be31a354125aebb12a0",
			},
		}},
		{Name: DistilRoBERTa, Purpose: "English words", Licence: "Apache-2.0", Megabytes: 332, Pin: hub.Pin{
			Commit: "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
			SHA256: map[string]string{
				configFile:    "c89c71e1352d0d95f0cc3da0b4d1d22b64c2be0bbdaa36cd9be451d6c781b4fa",
				tokenizerFile: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
				weightsFile:   "2b11ca9cf3d2cbb44cc1a93ad96aedc2894231ae6e33e2d2268c3d7b1ff97663",
			},
		}},
		{Name: RoBERTa, Purpose: "English words", Licence: "MIT", Megabytes: 500, Pin: hub.Pin{
			Commit: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
			SHA256: map[string]string{
				configFile:    "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
				tokenizerFile: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
				weightsFile:   "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
			},
		}},
		{Name: BERTCased, Purpose: "English words", Licence: "Apache-2.0", Megabytes: 436, Pin: hub.Pin{
			Commit: "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
			SHA256: map[string]string{
				configFile:    "8b73abed2d67075fd3ec0f840aa53d9cccdc9169c04a7da135c07e721910ed74",
				tokenizerFile: "5b3360be30cdf39081153cf9d30bfb0503c011462fc9f77f097127c83ef0f4d9",
				weightsFile:   "1d8bdcee6021e2c25f0325e84889b61c2eb26b843eef5659c247af138d64f050",
			},
		}},
		{Name: MultilingualMiniLM, Purpose: "sentences in 50 languages", Licence: "Apache-2.0", Megabytes: 480, Pin: hub.Pin{
			Commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
			SHA256: map[string]string{
				configFile:    "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
				tokenizerFile: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
				weightsFile:   "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
				modulesFile:   "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460",
				poolingFile:   "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
			},
		}},
		{Name: XLMRoBERTa, Purpose: "words in 100 languages", Licence: "MIT", Megabytes: 1125, Pin: hub.Pin{
			Commit: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
			SHA256: map[string]string{
				configFile:    "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
				tokenizerFile: "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
				weightsFile:   "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
			},
		}},
		{Name: MSMarcoMiniLM, Purpose: "scoring English queries and passages", Licence: "Apache-2.0", Megabytes: 92, Pin: hub.Pin{
			Commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
			SHA256: map[string]string{
				configFile:    "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
				tokenizerFile: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
				weightsFile:   "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
			},
		}},
	}
}

// pinnedAs returns the pinned model of exactly that name, or nil.
func pinnedAs(name string) *PinnedModel {
	for _, p := range Pinned() {
		if p.Name == name {
			return &p
		}
	}
	return nil
}
