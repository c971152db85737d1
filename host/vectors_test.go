package host_test

import (
	"context"
	"fmt"
	"log"

	"github.com/postil/postil/host"
)

func ExampleVectorsJob_Build() {
	cfg, err := host.LoadConfig("",
		"vectors.file=../examples/vectors/general.vec",
		"vectors.corpus=../examples/vectors/corpus.jsonl",
		"vectors.terms=../examples/vectors/terms.csv",
		"vectors.attract.epochs=30")
	if err != nil {
		log.Fatal(err)
	}
	adapted, err := host.VectorsJob{}.Build(host.Runtime{}.Context(context.Background()), cfg)
	if err != nil {
		log.Fatal(err)
	}
	cosine, _ := adapted.Cosine("skin", "rash")
	fmt.Println(cosine > 0.5)
	// Output: true
}
