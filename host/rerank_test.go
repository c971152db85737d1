package host_test

import (
	"context"
	"fmt"
	"log"

	"github.com/postil/postil/host"
)

func ExampleRerank() {
	cfg, err := host.LoadConfig("", "text.language=en")
	if err != nil {
		log.Fatal(err)
	}
	rankings, err := host.Rerank(host.Runtime{}.Context(context.Background()), cfg, []host.Thread{{
		ID: "q1", Query: "What helps against headaches?",
		Candidates: []host.Candidate{
			{ID: "feet", Text: "My feet are cold.", Answer: "Wear socks."},
			{ID: "head", Text: "I have a headache.", Answer: "Rest eases a headache."},
		},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rankings[0].Candidates[0].ID)
	// Output: head
}
