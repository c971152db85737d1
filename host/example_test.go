package host_test

import (
	"context"
	"fmt"
	"log"

	"github.com/postil/postil/host"
)

func ExampleTransfer() {
	ctx := host.Runtime{}.Context(context.Background()) // all cores, no log
	cfg, err := host.LoadConfig("")                     // the defaults
	if err != nil {
		log.Fatal(err)
	}
	source := host.Documents(
		host.Document{ID: "a", Text: "The child has had headaches for a week.", Spans: []host.Span{{Start: 18, End: 27, Label: "head"}}},
		host.Document{ID: "b", Text: "She came to us with a swollen knee.", Spans: []host.Span{{Start: 22, End: 34, Label: "knee"}}},
	)
	target := host.Documents(host.Document{ID: "c", Text: "Two swollen knees, and a headache."})

	annotated, err := host.Transfer(ctx, cfg, host.Training{Source: source, Target: target}, host.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range annotated[0].Spans {
		fmt.Println(span.Start, span.End, span.Label)
	}
	// Output:
	// 4 17 knee
	// 25 33 head
}
