package digest

// The cues by which sentences are sorted. They are English; in other languages
// a sentence is judged by where it stands alone.

// In the agent's words.
var (
	reasonCues = []string{
		"so that", "so it", "so the", "so we", "so they", "so there", "so a", "so no", "so nothing", "to avoid", "to prevent",
		"to keep", "to match", "to protect", "to stay", "to make sure", "to ensure", "in order to", "due to", "otherwise",
		"which means", "avoids", "prevents", "ensures", "safe for", "that way", "since", "because",
	}
	choiceCues = []string{
		"instead of", "rather than", "decided", "chose", "opted", "went with", "go with", "going with", "settled on", "deliberately",
		"intentionally", "intentional", "on purpose", "by design", "in favor of", "in favour of", "trade off", "tradeoff", "we keep",
		"we use", "we will", "we'll", "keep it as is", "push back", "pushed back", "not worth", "untouched", "unchanged",
		"did not add", "didn't add", "left as is", "stays", "stay", "by default", "defaults to", "precedence", "switched to",
		"i kept", "i left", "i used", "i picked", "only a hint", "no longer",
	}
	causeCues = []string{
		"root cause", "caused by", "the cause", "the issue was", "the issue is", "the problem was", "the problem is",
		"the bug was", "the bug is", "turned out", "turns out", "culprit", "failure was", "failed because", "fails because",
	}
	deadEndCues = []string{
		"doesn't help", "didn't help", "does not help", "did not help", "didn't work", "did not work", "no effect", "dead end",
		"ruled out", "abandoned", "made no difference", "did not fix", "didn't fix", "i tried", "we tried",
	}
	unverifiedCues = []string{
		"haven't run", "haven't rerun", "have not run", "did not run", "didn't run", "did not rerun", "didn't rerun",
		"haven't tested", "have not tested", "not tested", "untested", "not verified", "unverified", "haven't verified",
		"could not run", "couldn't run", "could not fully", "couldn't verify", "could not verify", "unable to run",
		"wasn't able to", "was not able to", "not been tried", "not been tested", "did not test", "didn't test",
	}
	// The first list says that something is open wherever it stands, and the second only mostly does.
	plainlyOpenCues = []string{
		"open question", "open questions", "still open", "remains open", "remain open", "undecided", "unresolved", "needs a decision",
		"to be decided", "known issue", "residual risk", "testing gap", "issue remains", "still need to decide",
		"worth deciding", "left to decide", "still to decide", "yet to decide", "decision for you",
	}
	openCues = []string{
		"still need", "still needs", "still missing", "still fails", "still failing", "still broken", "still to", "still points",
		"still has to", "not yet", "yet to", "unclear", "not sure", "as a follow up", "worth a follow up", "todo", "is blocked",
		"still blocked", "blocked by", "only partial", "only partially", "are partial", "not fixed", "not implemented",
		"remaining work", "left to do", "no tests", "no _ tests", "no test coverage", "out of scope", "not in scope",
		"haven't implemented", "haven't added", "haven't written", "haven't updated", "didn't get to", "did not get to",
	}
	framingWords = []string{"missing", "needs", "open", "remains", "left", "haven't", "implemented", "written", "added", "fixed", "fails", "broken"}
	openHeadings = []string{
		"finding", "findings", "issues", "bugs", "missing", "incomplete", "remaining", "open", "concerns", "follow ups", "follow up",
		"todo", "to do", "blockers", "risks", "caveats", "limitations", "partial", "gaps", "pending", "outstanding", "separately",
		"unresolved", "what's left", "not done", "not implemented", "not yet",
	}
	closedHeadings = []string{
		"fixed", "fixes", "resolved", "done", "completed", "applied", "addressed", "closed", "no", "intentional", "intentionally",
		"expected", "acceptable", "ok", "fine", "confirmed",
	}
	changeHeadings = []string{
		"changed", "changes", "change", "fix", "fixed", "fixes", "applied", "implemented", "what it does", "behavior", "behaviour",
		"solution", "decisions", "design", "approach", "summary", "updated",
	}
	idleHeadings = []string{
		"verification", "verified", "test results", "testing", "tests", "test", "test plan", "sources", "files changed", "files",
		"usage", "example", "relevant code", "implemented in",
	}
	// What stands under these was not done. The first are whole titles, and the second may be part of a lead-in.
	skippedHeadings = []string{
		"skipped", "not changed", "not done", "not applied", "not addressed", "not fixed", "left", "declined", "rejected", "dismissed",
		"deferred", "won't fix", "wontfix", "won't do", "unchanged",
	}
	skippedCues = []string{
		"i skipped", "we skipped", "deliberately skipped", "intentionally skipped", "findings skipped", "suggestions skipped", "left alone",
		"left as is", "decided against", "i didn't change", "i did not change", "i didn't apply", "i did not apply", "chose not to",
	}
	// These label the particulars at the top of a report.
	reportLabels = []string{"review target", "reviewed", "reviewer", "reviewers", "author", "date", "branch", "pr", "files reviewed"}
	faultWords   = []string{"finding", "findings", "issue", "issues", "bug", "bugs", "problem", "problems", "regression", "regressions", "blockers", "blocking", "concerns"}
	// Under these the agent weighs what might be done.
	proposalHeadings = []string{"options", "option", "ways", "paths", "alternatives", "recommendation", "recommendations", "suggestion", "suggestions", "suggested", "proposed", "expected"}
	nextHeadings     = []string{"next step", "next steps", "next action", "up next", "next up"}
	nextLabels       = []string{"next", "next step", "next steps", "next action", "up next", "next up", "still open", "still to do", "remaining", "todo", "to do", "left to do"}
	nextLeads        = []string{"next, ", "next i'll ", "next i will ", "next we need to ", "what's left is ", "what remains is ", "all that's left is ", "the only thing left is "}
	causeLabels      = []string{"issue", "bug", "problem", "cause", "root cause"}
	changeLabels     = []string{"change", "fix", "solution", "note", "result", "fixed just now"}
	severities       = []string{"critical", "high", "medium", "low", "major", "minor", "blocker", "p0", "p1", "p2", "p3"}
	offerCues        = []string{
		"want me to", "would you like me to", "should i", "shall i", "if you want i can", "if you'd like i can", "if you like i can",
		"let me know if you want", "let me know if you'd like", "say the word", "just say so", "let me know and i can",
	}
	courtesyWords = []string{
		"what", "what's", "how", "where", "is", "there", "anything", "something", "else", "more", "next", "now", "today", "would", "do", "can",
		"may", "shall", "should", "i", "me", "we", "you", "you'd", "like", "want", "need", "to", "help", "assist", "with", "for", "work", "on", "tackle",
	}
	doneVerbs = []string{
		"added", "fixed", "updated", "removed", "renamed", "moved", "implemented", "changed", "created", "replaced", "switched",
		"migrated", "refactored", "extracted", "bumped", "upgraded", "deleted", "dropped", "rewrote", "rewritten", "wired", "made",
		"introduced", "split", "merged", "converted", "disabled", "enabled", "patched", "wrote", "built", "reverted", "flattened",
		"corrected", "restored", "simplified", "configured", "installed", "raised", "lowered", "reduced", "increased", "cleaned",
	}
	resultCues = []string{"now", "was rewritten", "were rewritten", "fixed", "fixes", "down from", "up from", "faster", "no longer"}
	// These speak of the commit, the tests or the conversation, which other items cover.
	bookkeepingCues = []string{
		"tests pass", "test pass", "tests still pass", "all pass", "all passing", "lint is clean", "lint clean", "linting is clean",
		"build passes", "all green", "packages pass", "suite pass", "passes", "pushed and", "verified", "committed", "uncommitted", "didn't commit", "pushed to", "and pushed", "pr opened",
		"worktree is clean", "working tree", "waiting for", "let me", "you can", "you could", "you'd", "try", "tip",
	}
	// These also start statements, such as "Now retry logic has moved", so the words around them must agree.
	instructionVerbs   = []string{"retry", "restart", "reload", "rebuild", "open", "verify", "confirm", "test", "start", "visit"}
	musingOpeners      = []string{"oh", "oops", "hmm", "wait", "uh oh"}
	tidyingCues        = []string{"lint", "linter", "gofmt", "formatter"}
	instructionOpeners = []string{"run", "rerun", "let's", "check", "see", "please"}
	hedgeCues          = []string{"would", "could", "might", "maybe", "probably", "likely", "if you", "your", "option", "recommend", "recommendation", "suggest"}
)

// In the user's words.
var (
	openers = []string{"ok", "okay", "so", "and", "but", "well", "hm", "hmm", "now", "then", "also", "please", "sorry", "great", "cool", "alright", "actually", "question"}
	// A prompt of nothing but these words agrees to what the agent proposed.
	assentWords = []string{
		"yes", "yeah", "yep", "yup", "y", "ok", "okay", "sure", "go", "ahead", "on", "do", "it", "that", "this", "please", "continue",
		"proceed", "sounds", "good", "great", "lgtm", "looks", "fine", "apply", "carry", "keep", "going", "sorry", "for", "the",
		"let's", "implement", "plan", "approved", "try", "again", "retry", "resume", "thanks", "thank", "you",
	}
	assentOpeners   = []string{"yes", "yeah", "yep", "yup", "sure", "go ahead", "do it", "please do", "sounds good", "lgtm", "approved", "proceed"}
	continueCues    = []string{"continue", "carry on", "keep going", "pick up", "where we left", "where you left", "left off", "resume", "handoff", "where were we"}
	questionOpeners = []string{
		"what", "what's", "why", "how", "where", "where's", "when", "which", "who", "is", "are", "was", "were", "does", "did", "do we",
		"do you", "do i", "has", "have", "should", "explain", "tell me", "show me", "can you explain", "can you show", "can you tell",
		"can you give", "can you help me understand", "quick question",
	}
	directiveCues = []string{
		"let's", "lets", "we should", "i'd like to", "i prefer", "i'd rather", "go with", "stick to", "stick with", "change in plan",
		"change of plan", "instead", "switch to", "we decided", "stays", "rather than", "we renamed", "fine with", "we'll use", "is now",
	}
	// With a value, these ask for it in place of the one before.
	settingVerbs = []string{
		"do", "use", "go", "make", "set", "change", "switch", "bump", "raise", "lower", "increase", "reduce", "upgrade", "downgrade",
		"update", "pin", "take", "move",
	}
	directiveOpeners = []string{"use", "keep", "drop", "leave", "skip"}
	housekeepingCues = []string{"commit", "commits", "push", "pr", "pull request"}
	constraintCues   = []string{
		"never", "always", "don't", "do not", "must", "no new", "make sure", "as possible", "from now on", "without changing",
		"without adding", "without touching", "avoid", "only use", "only if", "keep the", "not allowed",
	}
	notConstraintCues = []string{"never mind", "don't worry", "don't care", "don't bother", "i don't", "i do not", "don't know", "don't think", "don't see", "we don't have", "don't have", "why"}
	undoCues          = []string{"revert", "undo", "roll back", "back out", "drop", "remove", "reset", "discard"}
	correctionOpeners = []string{"no", "nope", "wrong", "not quite", "that's wrong", "that's not", "that didn't", "still", "wait", "revert", "undo"}
	rethinkCues       = []string{"change in plan", "change of plan", "change of plans", "scratch that", "on second thought", "on second thoughts"}
	doubtOpeners      = []string{"hmm", "hm"}
	correctionCues    = []string{
		"doesn't work", "does not work", "didn't work", "not working", "still fails", "still failing", "still broken", "still get",
		"same error", "that's wrong", "not what i",
	}
	confirmationCues = []string{"works", "it worked", "that worked", "that fixed it", "working now", "runs now", "is fixed"}
	// These say nothing of what a task is about.
	anyTaskWords = []string{"add", "fix", "update", "implement", "change", "write", "create", "test", "bug", "file", "code", "task", "work", "new", "commit", "help", "check"}
	fixAllCues   = []string{"fix it", "fix them", "fix these", "fix those", "fix all", "fix both", "fix everything", "for both", "address them", "address these", "address all", "fix the findings", "fix the issues"}
)
