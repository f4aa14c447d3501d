package handoff

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// mostFilesChecked bounds the files that a start looks at.
const mostFilesChecked = 40

// findings are what git says of a piece of work.
type findings struct {
	// Basis is a hash of all that the rest depends on.
	Basis string   `json:"basis"`
	Notes []string `json:"notes"`
	// Clean lists the files left uncommitted that have no uncommitted change now.
	Clean  []string `json:"clean"`
	Merged bool     `json:"merged"`
}

// check holds a state against the repository, and drops the items that are no
// longer true. It reports whether the lead has been merged.
func (d *Desk) check(ctx context.Context, s *state) (merged bool) {
	if !d.Project.IsRepo() {
		return false
	}
	works := []*session.Work{&s.lead}
	for i := range s.beside {
		works = append(works, &s.beside[i])
	}
	var files []string
	for _, w := range works {
		if d.isHere(*w, s.branch) {
			files = append(files, w.Uncommitted[:min(mostFilesChecked, len(w.Uncommitted))]...)
		}
	}
	loose := d.leftByThread(*s, files)
	found, err := d.findings(ctx, s.lead, s.branch, slices.Concat(files, loose))
	if err != nil {
		if s.notes = append(s.notes, uncheckedNote(err)); d.saving != nil {
			d.saving.unsound = true
		}
		return false
	}
	s.notes = append(s.notes, found.Notes...)
	if len(s.lead.Uncommitted) > 0 && !d.isHere(s.lead, s.branch) {
		s.notes = append(s.notes, "Its uncommitted edits were made in "+short(s.lead.Root)+" on "+short(s.lead.Branch)+", and were not checked from here.")
	}
	for _, w := range works {
		settled := len(w.Uncommitted) > 0 && d.isHere(*w, s.branch) && containsAll(found.Clean, w.Uncommitted[:min(mostFilesChecked, len(w.Uncommitted))])
		if settled && w == &s.lead {
			s.notes = append(s.notes, "The edits that it left uncommitted have since been committed, stashed or undone.")
		}
		w.Items = slices.DeleteFunc(slices.Clone(w.Items), func(item session.Item) bool {
			return settled && item.Role == session.IfUncommitted || found.Merged && w == &s.lead && item.Role == session.IfUnmerged
		})
	}
	if loose = slices.DeleteFunc(loose, func(file string) bool { return slices.Contains(found.Clean, file) }); len(loose) > 0 {
		s.notes = append(s.notes, "Also uncommitted, from earlier sessions: "+fileList(loose)+".")
	}
	return found.Merged
}

func uncheckedNote(err error) string {
	return "Not checked against the repository: " + err.Error() + "."
}

// leftByThread returns the files, other than those named, that the last sessions before the lead left uncommitted here.
func (d *Desk) leftByThread(s state, named []string) (files []string) {
	for _, w := range s.thread[:min(carriedSessions, len(s.thread))] {
		if len(w.Uncommitted) == 0 || !d.isHere(w, s.branch) {
			continue
		}
		for _, file := range w.Uncommitted {
			if len(files) < mostFilesChecked && !slices.Contains(files, file) && !slices.Contains(named, file) && !slices.Contains(s.lead.Uncommitted, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// isHere reports whether work's uncommitted edits would be in this worktree now.
func (d *Desk) isHere(w session.Work, branch string) bool {
	return d.isWorktree(w.Root) && branch == d.Project.Branch()
}

func containsAll(set, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(s string) bool { return !slices.Contains(set, s) })
}

// findings asks git, unless nothing has moved since it was last asked.
func (d *Desk) findings(ctx context.Context, w session.Work, branch string, files []string) (findings, error) {
	trunk := d.Project.DefaultBranch()
	d.restOn(ctx, fact{Kind: tipsOfBranch, Name: branch})
	a := audit{repository: repository{project: d.Project}, work: w, branch: branch, tip: d.Project.BranchTip(branch), pushed: d.Project.RemoteTip(branch), trunk: trunk}
	// A new branch may lead with work that was done on the trunk itself.
	if !d.Project.IsTrunk(branch) && !d.Project.IsTrunk(w.Branch) {
		d.restOn(ctx, fact{Kind: tipsOfBranch, Name: trunk})
		a.trunkTips = a.tips(trunk)
	}
	if a.tip == w.Head && len(w.Commits) == 0 && len(files) == 0 {
		return findings{}, nil
	}
	basis := []string{w.ID, fmt.Sprint(w.Ended.UnixMilli(), files), w.Head, fmt.Sprint(w.Commits), a.tip, a.pushed, strings.Join(a.trunkTips, " ")}
	for _, file := range files {
		d.restOn(ctx, fact{Kind: stateOfFile, Name: file})
		basis = append(basis, d.fileState(file))
	}
	var found findings
	cache := filepath.Join(d.Home.Checks(), session.Hash(d.Project.Root, branch))
	if data, err := os.ReadFile(cache); err == nil && json.Unmarshal(data, &found) == nil && found.Basis == session.Hash(basis...) {
		return found, nil
	}
	ctx, cancel := context.WithDeadline(ctx, d.Until)
	defer cancel()
	found, err := a.run(ctx, files)
	if err != nil {
		return found, err
	}
	found.Basis = session.Hash(basis...)
	if data, err := json.Marshal(found); err == nil {
		_ = safefile.Write(cache, data) // without it, git is asked again
	}
	return found, nil
}

// fileState changes whenever a file of the worktree does.
func (d *Desk) fileState(file string) string {
	info, err := os.Stat(filepath.Join(d.Project.Root, file))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
