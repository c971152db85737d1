package main

import "fmt"

func init() { suites["python"] = benchPython }

// inPython times a statement that uses the package postil, which the Python must have installed.
// The package is made to run the binary under test, since its own may be of an older build.
func (l *lab) inPython(statement string) timing {
	return l.peer(l.python, "-c", fmt.Sprintf("import json, postil; postil._process.PROGRAM = %q; %s", l.postil, statement))
}

// benchPython times annotating disease's target through the package, beside the command. It
// uses no encoder, whose time would hide the difference. The aim is a ratio of at least 0.77.
func benchPython(l *lab) {
	source, target := l.pair("disease")
	model := l.scratch("python.model")
	must(execute(l.postil, "train", source, "--encoder", "none", "--force", "-o", model))
	plain := l.generated("disease.jsonl", func(path string) { writeAll(path, readAll(target)) })
	command := l.command("annotate", model, plain, "--fresh", "--force", "-o", l.scratch("out.jsonl"))
	through := func(corpus string) timing {
		return l.inPython(fmt.Sprintf("postil.Model(%q).annotate(%s, fresh=True)", model, corpus))
	}
	l.report("a path", "Python", through(fmt.Sprintf("%q", plain)), "command", command)
	l.report("a list of dicts", "Python", through(fmt.Sprintf("[json.loads(line) for line in open(%q, 'rb')]", plain)), "command", command)
}
