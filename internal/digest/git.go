package digest

import (
	"cmp"
	"path"
	"strings"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

const subjectKept = 120

func (r *run) git(whole shell.Command) []step {
	inner := *r
	if len(whole.Args) > 1 && whole.Args[0] == "-C" {
		if inner.place.Dir = r.folder(whole.Args[1]); r.isElsewhere(inner.place.Dir) {
			return nil
		}
	}
	c := whole.Sub("-C", "-c")
	switch c.Name {
	case "commit":
		return r.commit(c)
	case "revert":
		return r.reverts()
	case "add":
		return []step{{Kind: staged, Files: inner.paths(c, c.Has("-A", "-u", "--all"))}}
	case "push":
		refused := r.says("[rejected]", "[remote rejected]", "fatal: ", "error: failed to push")
		if !refused && !c.Has("--dry-run", "-n", "--delete", "-d", "--tags") && (r.outcome != session.Failed || r.says(" -> ")) {
			return []step{{Kind: pushed}}
		}
	case "status":
		if r.says("working tree clean") || r.alone && r.outcome == session.Succeeded && r.isSilent() && len(c.Operands()) == 0 {
			return []step{{Kind: clean}}
		}
	default:
		if r.outcome != session.Failed || r.says("Switched to a new branch") {
			return inner.worktreeChanges(c)
		}
	}
	return nil
}

func (r *run) worktreeChanges(c shell.Command) []step {
	switch c.Name {
	case "checkout", "switch", "restore":
		if names := c.Values("-b", "-B", "-c", "-C"); len(names) > 0 {
			return []step{{Kind: branched, Branch: names[0]}}
		}
		var steps []step
		if c.Name == "switch" || r.says("Switched to branch") {
			steps = []step{{Kind: forked}}
		}
		if c.Name != "switch" && !c.Has("--staged") {
			steps = append(steps, step{Kind: reverted, Files: r.paths(c, false)})
		}
		return steps
	case "branch":
		if len(c.Operands()) > 0 && !c.Has("-d", "-D", "--delete", "-m", "-M", "--list", "--contains") {
			return []step{{Kind: forked}}
		}
	case "reset":
		if c.Has("--hard") {
			steps := []step{{Kind: reverted, Files: []string{"."}}}
			if to := c.Operands(); len(to) == 1 {
				steps = append(steps, step{Kind: rewound, Undoes: to[0]})
			}
			return steps
		}
	case "mv", "rm":
		files := r.paths(c, false)
		return append(editOf(r.place, c.Operands()), step{Kind: staged, Files: files})
	}
	return nil
}

func (r *run) paths(c shell.Command, everything bool) []string {
	if everything {
		return []string{"."}
	}
	var files []string
	for _, operand := range c.Operands() {
		if before, _, pattern := strings.Cut(operand, "*"); pattern {
			operand = path.Dir(before + "x")
		}
		files = append(files, relative(r.place, operand))
	}
	return files
}

func (r *run) commit(c shell.Command) []step {
	if r.commits == nil {
		r.commits = reportedCommits(r.output)
	}
	subject, body, _ := strings.Cut(messageOf(c), "\n")
	made := step{Kind: committed}
	switch {
	case len(r.commits) > 0:
		made, r.commits = r.commits[0], r.commits[1:]
	case c.Has("--dry-run"), r.outcome != session.Succeeded, r.says("nothing to commit", "no changes added", "fatal: "):
		return nil
	case c.Piped && !r.says(" changed, ", " create mode "):
		return nil
	}
	// git's echo of the subject is not used: it is tool output.
	if subject != "" && subject != "$" {
		made.Text = subject
	}
	made.Text, made.Detail, made.Amends = prose.Clip(made.Text, subjectKept), abridge(strings.TrimSpace(body), promptKept), c.Has("--amend")
	if c.Has("-a", "--all") {
		return []step{{Kind: staged, Files: []string{"."}}, made}
	}
	return []step{made}
}

// reverts returns the commits that git reports for a revert. Unlike others, they leave uncommitted edits alone.
func (r *run) reverts() (steps []step) {
	if r.commits == nil {
		r.commits = reportedCommits(r.output)
	}
	for len(r.commits) > 0 && r.commits[0].Undoes != "" {
		steps, r.commits = append(steps, r.commits[0]), r.commits[1:]
	}
	return steps
}

func messageOf(commit shell.Command) string {
	subject, body, _ := strings.Cut(strings.TrimSpace(cmp.Or(strings.Join(commit.Values("-m", "--message"), "\n\n"), commit.Input)), "\n")
	return strings.TrimSpace(subject + "\n\n" + withoutTrailers(body))
}

// commitMessageIn returns the message of the commit that a script would make, or "".
func commitMessageIn(script string) string {
	for _, c := range shell.Parse(script) {
		if sub := c.Sub("-C", "-c"); c.Name == "git" && sub.Name == "commit" {
			return messageOf(sub)
		}
	}
	return ""
}

// reportedCommits reads git's lines of the form "[main (root-commit) 1a2b3c4] Subject".
func reportedCommits(output string) []step {
	commits := []step{}
	for line := range strings.Lines(output) {
		inside, subject, closed := strings.Cut(line, "] ")
		words := strings.Fields(strings.TrimPrefix(inside, "["))
		if !closed || !strings.HasPrefix(line, "[") || len(words) < 2 || len(words) > 3 || !project.IsHash(words[len(words)-1]) {
			continue
		}
		made := step{Kind: committed, Hash: words[len(words)-1]}
		if words[1] != "HEAD" {
			made.Branch = words[0]
		}
		if verb, undone, _ := strings.Cut(strings.TrimSpace(subject), ` "`); verb == "Revert" {
			made.Undoes = subjectKey(strings.TrimSuffix(undone, `"`))
		} else if verb == "Reapply" {
			made.Undoes = subjectKey(`Revert "` + undone)
		}
		commits = append(commits, made)
	}
	return commits
}

func withoutTrailers(body string) string {
	var kept strings.Builder
	for line := range strings.Lines(body) {
		name, _, found := strings.Cut(line, ": ")
		trailer := found && strings.Contains(name, "-") && !strings.Contains(name, " ")
		if !trailer && !strings.Contains(line, "Generated with [") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

func (r *run) pullRequest(c shell.Command) []step {
	if c.Name != "pr" && c.Name != "mr" || r.outcome == session.Failed {
		return nil
	}
	c = c.Sub()
	body := abridge(withoutTrailers(cmp.Or(strings.Join(c.Values("--body", "-b", "--description"), ""), c.Input)), promptKept)
	switch address := pullRequestAddress(r.output); {
	case c.Name == "create" && address != "":
		return []step{{Kind: pushed}, {Kind: proposed, Text: address, Detail: body}}
	case c.Name == "edit" && body != "":
		return []step{{Kind: proposed, Text: address, Detail: body, Amends: true}}
	case c.Name == "merge" && !c.Has("--auto") && !c.Piped:
		return []step{{Kind: merged}}
	}
	return nil
}

// pullRequestAddress finds a URL that ends in /pull/NUMBER and has no odd characters.
func pullRequestAddress(output string) string {
	for word := range strings.FieldsSeq(output) {
		stem := strings.TrimRight(word, "0123456789")
		plain := !strings.ContainsFunc(word, func(r rune) bool { return r > 'z' || strings.ContainsRune("\"'<>`?&=%\\", r) })
		numbered := stem != word && (strings.HasSuffix(stem, "/pull/") || strings.HasSuffix(stem, "/merge_requests/"))
		if strings.HasPrefix(word, "https://") && numbered && plain && len(word) < 160 {
			return word
		}
	}
	return ""
}
