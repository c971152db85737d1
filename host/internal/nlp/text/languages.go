package text

import (
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/bg"
	"github.com/blevesearch/bleve/v2/analysis/lang/ca"
	"github.com/blevesearch/bleve/v2/analysis/lang/ckb"
	"github.com/blevesearch/bleve/v2/analysis/lang/cs"
	"github.com/blevesearch/bleve/v2/analysis/lang/da"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/el"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/eu"
	"github.com/blevesearch/bleve/v2/analysis/lang/fa"
	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/ga"
	"github.com/blevesearch/bleve/v2/analysis/lang/gl"
	"github.com/blevesearch/bleve/v2/analysis/lang/hi"
	"github.com/blevesearch/bleve/v2/analysis/lang/hr"
	"github.com/blevesearch/bleve/v2/analysis/lang/hu"
	"github.com/blevesearch/bleve/v2/analysis/lang/hy"
	"github.com/blevesearch/bleve/v2/analysis/lang/id"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/no"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ro"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
)

// language names the bleve components that reduce a word of one language.
type language struct {
	code  string
	stop  string   // the list of stop words
	clean []string // filters that run before that list is consulted
	stem  []string // filters that stem
}

// languages is in the order in which detection breaks ties.
var languages = []language{
	{"en", en.StopName, nil, []string{en.SnowballStemmerName}},
	{"ar", ar.StopName, nil, []string{ar.NormalizeName, ar.StemmerName}},
	{"bg", bg.StopName, nil, nil},
	{"ca", ca.StopName, []string{ca.ElisionName}, nil},
	{"ckb", ckb.StopName, []string{ckb.NormalizeName}, []string{ckb.StemmerName}},
	{"cs", cs.StopName, nil, nil},
	{"da", da.StopName, nil, []string{da.SnowballStemmerName}},
	{"de", de.StopName, nil, []string{de.NormalizeName, de.SnowballStemmerName}},
	{"el", el.StopName, nil, nil},
	{"es", es.StopName, nil, []string{es.SnowballStemmerName}},
	{"eu", eu.StopName, nil, nil},
	{"fa", fa.StopName, []string{ar.NormalizeName, fa.NormalizeName}, nil},
	{"fi", fi.StopName, nil, []string{fi.SnowballStemmerName}},
	{"fr", fr.StopName, []string{fr.ElisionName}, []string{fr.SnowballStemmerName}},
	{"ga", ga.StopName, []string{ga.ElisionName}, nil},
	{"gl", gl.StopName, nil, nil},
	{"hi", hi.StopName, []string{hi.NormalizeName}, []string{hi.StemmerName}},
	{"hr", hr.StopName, nil, []string{hr.SuffixTransformationFilterName, hr.StemmerName}},
	{"hu", hu.StopName, nil, []string{hu.SnowballStemmerName}},
	{"hy", hy.StopName, nil, nil},
	{"id", id.StopName, nil, nil},
	{"it", it.StopName, []string{it.ElisionName}, []string{it.SnowballStemmerName}},
	{"nl", nl.StopName, nil, []string{nl.SnowballStemmerName}},
	{"no", no.StopName, nil, []string{no.SnowballStemmerName}},
	{"pt", pt.StopName, nil, []string{pt.LightStemmerName}},
	{"ro", ro.StopName, nil, []string{ro.SnowballStemmerName}},
	{"ru", ru.StopName, nil, []string{ru.SnowballStemmerName}},
	{"sv", sv.StopName, nil, []string{sv.SnowballStemmerName}},
	{"tr", tr.StopName, nil, []string{tr.SnowballStemmerName}},
}
