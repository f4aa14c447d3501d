package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/transfer"
	"github.com/baton/baton/internal/worker"
)

func (a *app) importCommand() *cobra.Command {
	var compress, yes, members bool
	cmd := &cobra.Command{
		Use:     "import [PATH...]",
		Short:   "Read transcripts into the history",
		Long:    "Read transcripts into the history: the given files and folders, or with none, those of\nevery agent on this machine. What has been read before is not read again. An export is read too.",
		Example: "  baton import\n  baton import chat.jsonl",
		RunE: a.run(func(ctx context.Context, paths []string) error {
			report, err := a.importPaths(ctx, paths)
			if err != nil {
				return err
			}
			admitted, failure := a.importMembers(ctx, paths, members)
			report.Failures = append(report.Failures, failure)
			a.embedBriefly(ctx)
			result := struct {
				ingest.Report
				Compression *compressed `json:"compression,omitempty"`
				Members     int         `json:"members,omitempty"`
			}{Report: report, Members: admitted}
			text := reportText(report)
			if compress {
				a.sayf("%s", text)
				result.Compression, err = a.compressHistory(ctx, editFlags{yes: yes}, paths)
				text = ""
			}
			return errors.Join(append(report.Failures, err, a.print(result, text))...)
		}),
	}
	tolerate(cmd, "all", "")
	cmd.Flags().BoolVar(&compress, "compress", false, "then have the chosen model read these sessions, after an estimate")
	cmd.Flags().BoolVar(&members, "members", false, "admit the hub's members that an export has, with their tokens and rights")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --compress, do not ask first")
	return cmd
}

func (a *app) importPaths(ctx context.Context, paths []string) (ingest.Report, error) {
	policy, err := config.LoadPolicy(a.env)
	if err != nil {
		return ingest.Report{}, err
	}
	_, dir, err := here()
	if err != nil {
		return ingest.Report{}, err
	}
	job := worker.Import{Policy: policy, Dir: dir}
	var failures []error
	for _, path := range paths {
		if transfer.IsExport(path) {
			if a.inAgent() {
				return ingest.Report{}, fmt.Errorf("%s is an export, which may hold approved memories, so only a person can import it", path)
			}
			job.Exports = append(job.Exports, path)
			continue
		}
		files, err := ingest.Detect(path)
		if job.Files = append(job.Files, files...); err != nil {
			failures = append(failures, err)
		}
	}
	if len(paths) == 0 {
		job.Files = ingest.Discover(a.env)
	} else if len(job.Files)+len(job.Exports) == 0 {
		return ingest.Report{}, errors.Join(failures...)
	}
	defer keepHeapLevel()()
	var finish func()
	job.Progress, finish = a.progressBar("Importing")
	report, err := job.Do(ctx, a.env)
	finish()
	if a.warnOfSpool(); err == nil {
		a.pruneAfter(ctx, report.Events)
	}
	for _, warning := range report.Warnings {
		a.warnf("%s", warning)
	}
	for _, failure := range report.Failures {
		// An agent's database is not the user's to keep readable: it fails only an import that names it.
		if len(paths) == 0 && ingest.AsDatabase(failure) != nil {
			a.warnf("%s", failure)
		} else {
			failures = append(failures, failure)
		}
	}
	report.Failures = failures
	return report, err
}

func reportText(r ingest.Report) string {
	text := "Nothing new to import.\n"
	if r.Events > 0 {
		text = fmt.Sprintf("Imported %s from %s", handoff.Count(r.Events, "event"), handoff.Count(r.Sessions, "session"))
		if r.Subagents > 0 {
			text += " and " + handoff.Count(r.Subagents, "subagent")
		}
		text += ".\n"
	}
	if r.Memories > 0 {
		text = strings.TrimPrefix(text, "Nothing new to import.\n") + fmt.Sprintf("Imported %d of the memories and proposals.\n", r.Memories)
	}
	if r.Skipped > 0 {
		text += fmt.Sprintf("Skipped %s: damaged, or of an unknown kind.\n", handoff.Count(r.Skipped, "line"))
	}
	if r.Withheld > 0 {
		text += fmt.Sprintf("Left out %s: excluded, outside the chosen repositories, or from while capture was off.\n", handoff.Count(r.Withheld, "event"))
	}
	return text
}
