package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/platform/files"
)

const (
	// MaxUpload is the most bytes in one upload.
	MaxUpload = 1 << 30
	// MaxTransferTime is how long an upload or an export may take.
	MaxTransferTime = time.Hour
)

// Files names what is to be added to a project. A source may be a table of labels.
type Files struct {
	Sources, Targets, Labels []string
	Options                  format.Options
}

// Read reads all of the files.
func (f Files) Read(ctx context.Context) (more project.Additions, err error) {
	tables := slices.Clone(f.Labels)
	var sources []string
	for _, path := range f.Sources {
		if format.IsLabelTable(path, f.Options) {
			tables = append(tables, path)
		} else {
			sources = append(sources, path)
		}
	}
	for _, path := range tables {
		table, err := format.ReadLabels(path, f.Options.Encoding)
		if err != nil {
			return more, err
		}
		more.Labels = append(more.Labels, table...)
	}
	var size project.Size
	more.Sources, err = f.documents(ctx, sources, &size)
	if err != nil {
		return more, err
	}
	for _, d := range more.Sources {
		if i := slices.IndexFunc(d.Spans, func(s corpus.Span) bool { return s.Label == "" }); i >= 0 {
			return more, d.Unlabelled(d.Spans[i])
		}
	}
	more.Targets, err = f.documents(ctx, f.Targets, &size)
	return more, err
}

// documents reads corpora, but no further than a project could hold them.
func (f Files) documents(ctx context.Context, paths []string, size *project.Size) (all []corpus.Document, err error) {
	for _, path := range paths {
		first := len(all)
		for document, err := range format.ReadAndWarn(ctx, path, f.Options) {
			if err != nil {
				return nil, err
			}
			if err := size.Add(document.Text); err != nil {
				return nil, files.At(path, 0, err)
			}
			all = append(all, document)
		}
		documents := all[first:]
		if len(documents) == 0 {
			return nil, files.Errorf(path, 0, "holds no documents")
		}
		if i := slices.IndexFunc(documents, func(d corpus.Document) bool { return d.Origin.Extra != nil && len(d.Origin.Extra.Kinds()) > 0 }); i >= 0 {
			hclog.FromContext(ctx).Warn("a project does not keep all that this file holds", "file", path, "left_out", strings.Join(documents[i].Origin.Extra.Kinds(), ", "))
		}
	}
	return all, nil
}

type pasteRequest struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

func (s *server) paste(r pasteRequest) (project.Added, error) {
	if strings.TrimSpace(r.Text) == "" {
		return project.Added{}, project.Errorf(project.ErrInvalid, "there is no text to add")
	}
	return s.project.Add(project.Additions{Targets: []corpus.Document{{ID: cmp.Or(strings.TrimSpace(r.ID), "text"), Text: r.Text}}})
}

// allowTime lifts the server's deadlines for a long request.
func allowTime(w http.ResponseWriter) {
	control, deadline := http.NewResponseController(w), time.Now().Add(MaxTransferTime)
	_ = control.SetReadDeadline(deadline) // Without this, the usual deadlines hold.
	_ = control.SetWriteDeadline(deadline)
}

// inScratch calls do with a private folder that is then removed. Errors name its files as the user knows them.
func inScratch(do func(dir string) error) error {
	dir, err := os.MkdirTemp("", "postil-review-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := do(dir); err != nil {
		return project.Errorf(err, "%s", withoutFolder(err.Error(), dir))
	}
	return nil
}

func withoutFolder(message, dir string) string {
	return strings.NewReplacer(dir+string(filepath.Separator), "", dir, "the files").Replace(message)
}

// forThePage returns why a file cannot be read, for a person who has no command line at hand.
func forThePage(err error, role string) string {
	message := err.Error()
	if place, _, found := strings.Cut(message, files.ErrNotUTF8.Error()); found {
		return place + "is not UTF-8: save the file as UTF-8 (in Excel, as “CSV UTF-8”), and add it again"
	}
	if strings.Contains(message, " --") {
		return message + ". To give an option, add the file as you start the review: postil review PROJECT --" + role + " FILE"
	}
	return message
}

type uploadView struct {
	project.Added
	Warnings []string `json:"warnings,omitempty"`
}

func (s *server) upload(w http.ResponseWriter, r *http.Request) error {
	allowTime(w)
	r.Body = http.MaxBytesReader(w, r.Body, MaxUpload)
	return get(func(q *query) (added uploadView, err error) {
		role := q.choice("role", "target", "source", "labels")
		if q.err != nil {
			return added, q.err
		}
		err = inScratch(func(dir string) error {
			paths, err := receive(r, dir)
			if err != nil {
				return err
			}
			ctx, warnings := collectWarnings(r.Context())
			more, err := map[string]Files{"target": {Targets: paths}, "source": {Sources: paths}, "labels": {Labels: paths}}[role].Read(ctx)
			if err != nil {
				return project.Errorf(project.ErrInvalid, "%s", forThePage(err, role))
			}
			for _, warning := range warnings.all() {
				added.Warnings = append(added.Warnings, withoutFolder(warning, dir))
			}
			added.Added, err = s.project.Add(more)
			return err
		})
		return added, err
	})(w, r)
}

// receive saves a request's files in dir, and returns the corpora that they make up.
func receive(r *http.Request, dir string) (paths []string, err error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, project.Errorf(project.ErrInvalid, "send the files as multipart/form-data")
	}
	brat := false
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", project.Errorf(project.ErrInvalid, "the upload broke off"), err)
		}
		name := part.FileName()
		if !filepath.IsLocal(name) || name == "." {
			continue
		}
		if err := save(filepath.Join(dir, name), part); err != nil {
			return nil, err
		}
		brat = brat || files.Ext(name) == ".ann"
		if files.Ext(name) != codec.RecordExtension {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	switch {
	case brat:
		return []string{dir}, nil
	case len(paths) == 0:
		return nil, project.Errorf(project.ErrInvalid, "there is no file to add")
	}
	return paths, nil
}

func save(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return project.Errorf(project.ErrInvalid, "two files are named %s: add them one after the other", filepath.Base(path))
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
