package host

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/app/review"
	"github.com/postil/postil/host/internal/app/serve"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer"
)

// IsProject reports whether a path names a review project, which ends in .postil.
func IsProject(path string) bool { return project.IsPath(path) }

// ReviewJob is the commands review and serve PROJECT. Only one process can have a project
// open, but [ReadCorpus] reads it at any time.
type ReviewJob struct {
	// Project is created if it does not exist.
	Project string
	// Source, Target and Labels are added to the project, except for what it has already. Each may be empty.
	Source, Target, Labels string
	// Sources are added beside Source. Each may be a table of labels.
	Sources []string
	// Fresh leaves out the target's own spans and decisions.
	Fresh bool
	// In says how the corpora are read.
	In Format
	// Serve says where to listen. Review makes a token if it has none, and picks a free port by default.
	Serve ServeOptions
	// Ready, if set, is called by Review with the page's URL, which holds the token.
	Ready func(url string)
}

// Review serves the review page until ctx ends, and learns from the decisions that are made on it.
func (j ReviewJob) Review(ctx context.Context, cfg *Config) error {
	options := serve.Options(j.Serve)
	return j.learn(ctx, cfg, func(learner *review.Learner) error { return review.Run(ctx, learner, options, j.Ready) })
}

// Backend serves Label Studio until ctx ends, and learns from the annotations that its webhook sends.
func (j ReviewJob) Backend(ctx context.Context, cfg *Config) error {
	options := serve.Options(j.Serve)
	return j.learn(ctx, cfg, func(learner *review.Learner) error { return serve.Run(ctx, learner, learner.Version(), options) })
}

// learn reads the files and finds a named encoder before it opens the project, so that a bad one leaves no empty project behind.
func (j ReviewJob) learn(ctx context.Context, cfg *Config, run func(*review.Learner) error) (err error) {
	given := func(paths ...string) []string {
		return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	}
	files := review.Files{Sources: append(given(j.Source), j.Sources...), Targets: given(j.Target), Labels: given(j.Labels), Options: j.In.internal()}
	more, err := files.Read(ctx)
	if err != nil {
		return err
	}
	for i := 0; j.Fresh && i < len(more.Targets); i++ {
		more.Targets[i] = more.Targets[i].Fresh()
	}
	if use := cfg.Encoder.Use; use != encoder.Auto && use != encoder.None {
		if err := encoder.Download(ctx, use); err != nil {
			return err
		}
	}
	p, err := project.Open(j.Project)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	added, err := p.Add(more)
	if err != nil {
		return err
	}
	s := p.Snapshot()
	hclog.FromContext(ctx).Info("opened the project", "documents", len(s.Targets), "sources", len(s.Sources), "labels", len(s.Labels), "added", added.Documents)
	learner := review.Start(ctx, p, config.Part[transfer.Config](cfg))
	defer learner.Close()
	return run(learner)
}
