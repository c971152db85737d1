package main

func init() { suites["python"] = benchPython }

// benchPython times annotating disease's target through the package postil, which the Python
// must have installed, beside the command. It uses no encoder, whose time would hide the
// difference. The aim is a ratio of at least 0.77.
func benchPython(l *lab) {
	source, target := l.pair("disease")
	model := l.scratch("python.model")
	must(execute(l.postil, "train", source, "--encoder", "none", "--force", "-o", model))
	plain := l.generated("disease.jsonl", func(path string) { writeAll(path, readAll(target)) })
	command := l.command("annotate", model, plain, "--fresh", "--force", "-o", l.scratch("out.jsonl"))
	through := func(corpus string) timing {
		script := "import json, sys, postil; postil.Model(sys.argv[1]).annotate(" + corpus + ", fresh=True)"
		return l.peer(l.python, "-c", script, model, plain)
	}
	l.report("a path", "Python", through("sys.argv[2]"), "command", command)
	l.report("a list of dicts", "Python", through("[json.loads(line) for line in open(sys.argv[2], 'rb')]"), "command", command)
}
