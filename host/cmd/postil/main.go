// Postil learns the annotations of one corpus and suggests them on another.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	settleHeap()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	err := rootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "postil: interrupted")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "postil:", err)
		os.Exit(1)
	}
}
