package wasm

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnInputPastTheLimitIsRefusedBeforeThePluginIsAsked(t *testing.T) {
	var r record
	mebibyte := make([]byte, 1<<20)
	for range MaxHanded>>20 + 1 {
		putItems(&r, mebibyte, input)
	}
	if err := new(instance).send(t.Context(), &r, new(block)); !strings.Contains(fmt.Sprint(err), "2048 MiB is more than the 2047 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestALogIsTakenUpToItsLimit(t *testing.T) {
	for size, want := range map[int32]string{MaxLogPerCall: "<nil>", MaxLogPerCall + 1<<10: "flooded the log"} {
		ctx, _ := logging(t.Context())
		rows := constant(atHeap+1<<10) + constant(size) + callPostilLog + constant(0)
		if got := fmt.Sprint(run(ctx, guest{rows: rows}.binary(), 60)); !strings.Contains(got, want) {
			t.Errorf("%d bytes: got %q, want %q", size, got, want)
		}
	}
}
