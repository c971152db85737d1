package main

import (
	"context"
	"fmt"

	"github.com/postil/postil/host"
)

func init() { suites["formats"] = formatsSuite }

// copyJSONLines is the script that someone would write to read and write the native format.
const copyJSONLines = `
import json, sys
with open(sys.argv[1], encoding="utf-8") as lines, open(sys.argv[2], "w", encoding="utf-8") as out:
    for line in lines:
        print(json.dumps(json.loads(line), ensure_ascii=False), file=out)
`

func formatsSuite(l *lab) {
	source, _ := l.scale(1)
	_, large := l.scale(10)
	out := l.scratch("converted.jsonl")
	for _, c := range [][2]string{{"the speed workload's source", source}, {"ten copies of its target", large}} {
		name, peer := "native to native, "+c[0], l.peer(l.python, "-c", copyJSONLines, c[1], out)
		l.report(name, "command", l.command("convert", "--force", c[1], out), "Python's json", peer)
		l.report(name, "Go API", l.api(func(ctx context.Context) error {
			return host.Convert(ctx, c[1], host.Format{}, out, host.Format{})
		}), "Python's json", peer)
	}
	for _, format := range []string{"json", "brat", "pubtator", "conll", "csv", "xlsx", "qdpx"} {
		path := l.scratch("converted." + format)
		l.report(fmt.Sprintf("disease's target to .%s", format), "command", l.command("convert", "--force", l.corpus("transfer/disease/target.jsonl.gz"), path), "", timing{})
		l.report(fmt.Sprintf("and back from .%s", format), "command", l.command("convert", "--force", path, out), "", timing{})
	}
}
