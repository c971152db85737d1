package review

import (
	"archive/zip"
	"context"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

type formatView struct {
	Name      string `json:"name"`
	Extension string `json:"extension"`
}

// zipped is the extension under which a format of many files is downloaded.
const zipped = ".zip"

var exportFormats = sync.OnceValue(func() (all []formatView) {
	for _, f := range format.Writable() {
		all = append(all, formatView{f.Name, extensionOf(f)})
	}
	return all
})

func extensionOf(f codec.Format) string {
	switch {
	case f.FolderExtensions != nil || f.EachFile != "":
		return zipped
	case len(f.Extensions) > 0:
		return f.Extensions[0]
	case strings.HasSuffix(f.Name, "config"):
		return ".xml"
	case strings.HasSuffix(f.Name, "json"):
		return ".json"
	}
	return ".jsonl"
}

// stem is the project's name without its extension.
func (s *server) stem() string {
	name := filepath.Base(s.project.Path())
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (s *server) export(w http.ResponseWriter, r *http.Request) error {
	allowTime(w)
	q := &query{request: r, Values: r.URL.Query()}
	_, names := format.Names()
	chosen := exportFormats()[slices.Index(names, q.choice("format", names...))]
	onlyChecked, suggestions := q.choice("only", "all", "checked") == "checked", q.choice("suggestions", "1", "0") == "1"
	var documents []corpus.Document
	for d := range s.project.Snapshot().Export() {
		if !suggestions {
			d = d.WithSuggestions(nil, nil)
		}
		if d.Checked || !onlyChecked {
			documents = append(documents, d)
		}
	}
	switch {
	case q.err != nil:
		return q.err
	case len(documents) == 0:
		return project.Errorf(project.ErrConflict, "there is no such document to export yet")
	case !onlyChecked:
		documents[len(documents)-1].Origin.OutputSize = len(documents)
	}
	return inScratch(func(dir string) error {
		ctx, warnings := collectWarnings(files.Unclaimed(r.Context()))
		path, err := writeExport(ctx, dir, s.stem(), chosen, documents)
		if err != nil {
			return err
		}
		w.Header().Set("Postil-Warnings", url.PathEscape(strings.Join(warnings.all(), "\n")))
		return download(w, r, path)
	})
}

// writeExport writes the documents in dir, and returns the one file to download. Where suggestions
// are marked in a file beside the output, the two are zipped, lest they pass for a person's.
func writeExport(ctx context.Context, dir, stem string, f formatView, documents []corpus.Document) (string, error) {
	folder := filepath.Join(dir, "export")
	out := folder
	if f.Extension != zipped {
		out = filepath.Join(folder, stem+f.Extension)
		if err := os.Mkdir(folder, 0o700); err != nil {
			return "", err
		}
	}
	if err := format.Write(ctx, out, format.Options{Format: f.Name}, corpus.Of(documents)); err != nil {
		return "", err
	}
	_, missing := os.Stat(format.RecordPath(out))
	needsRecord := missing == nil && slices.ContainsFunc(documents, corpus.Document.HasSuggestions)
	if out != folder && !needsRecord {
		return out, nil
	}
	path := filepath.Join(dir, stem+zipped)
	return path, archive(path, folder)
}

func archive(path, dir string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	entries := zip.NewWriter(file)
	if err := entries.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	return entries.Close()
}

func download(w http.ResponseWriter, r *http.Request, path string) error {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(path)}))
	http.ServeFile(w, r, path)
	return nil
}

// exportCodebook writes the labels as a workbook that can be read as a table of labels.
func (s *server) exportCodebook(w http.ResponseWriter, r *http.Request) error {
	snapshot := s.project.Snapshot()
	if len(snapshot.Labels) == 0 {
		return project.Errorf(project.ErrConflict, "there are no labels yet")
	}
	var rows [][]string
	for _, id := range snapshot.LabelOrder() {
		label := snapshot.Labels[id]
		rows = append(rows, []string{id, label.Name, label.Definition, strings.Join(label.Examples, "\n"), strings.Join(label.Synonyms, "\n")})
	}
	sheet := table.Sheet{Name: "Codebook", Rows: table.Of(rows), Count: len(rows), Columns: []table.Column{
		{Name: "id", Look: table.Look{Width: 28}},
		{Name: "name", Look: table.Look{Width: 28}},
		{Name: "definition", Look: table.Look{Width: 60}},
		{Name: "examples", Look: table.Look{Width: 60}},
		{Name: "synonyms", Look: table.Look{Width: 28}},
	}}
	allowTime(w)
	return inScratch(func(dir string) error {
		path := filepath.Join(dir, s.stem()+"-codebook.xlsx")
		if err := table.WriteWorkbook(files.Unclaimed(r.Context()), path, nil, sheet); err != nil {
			return err
		}
		return download(w, r, path)
	})
}

// exportModel fits the model that `postil train` would: one that also labels given spans, and holds no passages.
func (s *server) exportModel(w http.ResponseWriter, r *http.Request) error {
	allowTime(w)
	snapshot := s.project.Snapshot()
	ctx, in := s.learner.fitting(r.Context()), inputs(snapshot)
	in.Given, in.Explain, in.Updates = true, false, false
	model, free, err := s.learner.fitModel(ctx, s.learner.cfg, snapshot, in)
	if isUnlearnable(err) {
		return project.Errorf(project.ErrConflict, "there is no model yet: mark some passages, or add a source")
	}
	if err != nil {
		return err
	}
	defer free()
	return inScratch(func(dir string) error {
		path := filepath.Join(dir, s.stem()+".model")
		if err := files.Write(files.Unclaimed(ctx), path, model.Save); err != nil {
			return err
		}
		return download(w, r, path)
	})
}
