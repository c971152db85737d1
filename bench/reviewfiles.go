package main

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
)

func init() { suites["review-files"] = reviewFilesSuite }

// reviewFilesSuite times the review page's uploads and downloads, without an encoder, beside the commands that do the same.
func reviewFilesSuite(l *lab) {
	convert := func(in, out, format string) timing {
		return l.command("convert", "--force", in, l.scratch(out), "--output-format", format)
	}
	for _, in := range l.smallAndLarge() {
		for _, f := range []struct{ name, file string }{{"jsonl", "uploaded.jsonl"}, {"xlsx", "uploaded.xlsx"}} {
			path := l.scratch(f.file)
			must(execute(l.postil, "convert", "--force", in.target, path))
			l.report("upload "+f.name+", "+in.name, "review page", l.upload(path), "convert", convert(path, "converted.jsonl", "jsonl"))
		}

		r := l.startReview(in.source, in.target, "none")
		r.settle()
		download := func(path string) timing { return l.elapsed(func() { r.request(http.MethodGet, path, nil) }) }
		exported := r.export()
		for _, format := range []string{"jsonl", "xlsx", "qdpx", "docx"} {
			check(os.RemoveAll(l.scratch("downloaded")))
			l.report("download "+format+", "+in.name, "review page", download("export?format="+format), "convert", convert(exported, "downloaded", format))
		}
		l.report("download the codebook, "+in.name, "review page", download("codebook"), "", timing{})
		l.report("download the model, "+in.name, "review page", download("model"), "train",
			l.command("train", in.source, "--target", in.target, "--fresh", "--encoder", "none", "--force", "-o", l.scratch("downloaded.model")))
		r.stop()
	}
}

// upload times adding a file's documents to an empty project, until they are stored.
func (l *lab) upload(path string) timing {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(must(form.CreateFormFile("file", filepath.Base(path))).Write(must(os.ReadFile(path))))
	check(form.Close())
	return must(l.median(func() (timing, error) {
		r := l.startReview("", "", "none")
		defer r.stop()
		request := r.prepare(http.MethodPost, "upload?role=target", body.Bytes())
		request.Header.Set("Content-Type", form.FormDataContentType())
		return stopwatch(func() { answerTo(request) }), nil
	}))
}
