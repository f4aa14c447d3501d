package demo

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
)

// Visitor is the name under which the demo's memories are ruled on.
const Visitor = "you"

// Visit plays the demo, with the days before it, and keeps its history for as long as look runs. dir is its repository.
func Visit(ctx context.Context, getenv func(string) string, look func(env config.Env, dir string) error) error {
	return staged(ctx, getenv, func(s *stage) error {
		const day = 24 * time.Hour
		s.environment = append(s.environment, "USER="+Visitor)
		s.write("go.mod", "module parcel\n")
		s.run(ctx, "", "git", "init", "--quiet")
		s.run(ctx, "", "git", "checkout", "--quiet", "-b", "main")
		s.commit(ctx, "Sign webhooks with HMAC-SHA256")
		s.play(signing, 3*day)
		s.run(ctx, "", "git", "checkout", "--quiet", "-b", "label-pdf")
		s.write("label/render.go", "package label\n")
		s.commit(ctx, "Embed the font in shipping labels")
		s.play(labels, day)
		s.run(ctx, "", "git", "checkout", "--quiet", "main")
		s.run(ctx, "", s.baton, "import", s.transcript(signing), s.transcript(labels))
		s.run(ctx, "", s.baton, "remember", "--yes", "Deploys go through staging first.")

		s.afternoon(ctx)
		s.run(ctx, "", s.baton, "notes", "--now", "--session", claude.session)
		shell := *s
		shell.environment = append(slices.Clone(s.environment), "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+claude.session)
		shell.run(ctx, "", s.baton, "remember", "Don't add any new dependencies.")
		if shell.err != nil {
			return shell.err
		}
		env, err := config.NewEnv(s.getenv)
		if err != nil {
			return err
		}
		return look(env, s.repo)
	})
}

func (s *stage) getenv(name string) string {
	for _, variable := range s.environment {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
