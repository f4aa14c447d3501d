package retro

import (
	"strings"

	"github.com/baton/baton/internal/prose"
)

// cues are words or phrases with "|" between them. One that ends in "*" is the start of a word.
// They are English; in other languages a session is judged by its calls alone.
type cues string

func (c cues) count(words prose.Phrase) (n int) {
	for cue := range strings.SplitSeq(string(c), "|") {
		stem, isStem := strings.CutSuffix(cue, "*")
		if !isStem {
			stem += " "
		}
		if strings.Contains(string(words), " "+stem) {
			n++
		}
	}
	return n
}

func (c cues) in(words prose.Phrase) bool { return c.count(words) > 0 }

// open reports whether words start with one of the cues, none of which is a stem.
func (c cues) open(words prose.Phrase) bool {
	return words.StartsWith(strings.Split(string(c), "|")...)
}

func (c cues) inText(text string) bool { return c.in(prose.Words(text)) }

// In a request.
const (
	faultCues cues = "fix|bug|bugs|buggy|fail*|broke*|breaks|error*|exception|crash*|panic*|wrong*|incorrect*|hang|hangs|hanging|stuck|freez*|leak*|slow*|" +
		"flaky|regress*|corrupt*|garbled|time out|times out|timing out|timeout*|stopped|stops|dies|died|dying|killed|keeps|won't|doesn't|does not|isn't|aren't|" +
		"not working|not being|no longer|can't|cannot|never|twice|duplicate*|missing|empty|blank|stale|disappear*|vanish*|lose|loses|losing|lost|drops|" +
		"refus*|reject*|denied|is down|off by|mismatch*|deadlock*|500|500s|502|502s|503|504|404|401|403|repair|complain*"
	diagnoseCues cues = "root cause|the cause|what happened|what's happening|what's going on|what is going on|what's wrong|what is wrong|debug*|diagnos*|" +
		"investigat*|troubleshoot*|figure out|find out|track down|look into|get to the bottom|sort it out|sort that out"
	connectCues cues = "connect|connecting|integrat*|hook up|hook it|hook the|hook our|hook my|wire|wiring|link up|link the|link my|link our|plug|sync with|sync to|sync our|sync my|sync the|sync it|in sync|syncing|talk to|" +
		"webhook*|oauth|sso|bridge|subscribe"
	deliverCues cues = "send|post|push|pull|fetch|import|export|forward|feed|notif*|alert*|show up|appear|mirror|upload*|download*|into|from"
	chooseCues  cues = "pick|choose|select|decide|evaluate|compare|which|alternative*|something|better way|" +
		"versus|vs|replacement|recommend|what else"
	swapCues   cues = "switch*|replac*|migrat*|move|moving|swap*|adopt*|ditch|drop|instead of|standardi*|get rid of"
	designCues cues = "should we|should i|how should|how do we|where should|design*|redesign*|architect*|structur*|restructur*|pattern*|approach*|decoupl*|" +
		"trade off*|tradeoff*|best way|right way|options|organi*|strategy|data model|how to model|split*|rethink|propose|cleaner|come up with|think about|ought to|extensib*|maintainab*|scale|scales|scalab*"
	// followCues ask for a design that is there already.
	followCues cues = "existing pattern*|same pattern*|the patterns|same way as|like the other*|in the other|like we do|as we do|follow the"
	// orderCues open a sentence that asks for something. A request with none tells of a state of affairs.
	orderCues cues = "add|make|create|write|build|implement|set|install|update|upgrade|bump|remove|delete|rename|move|replace|change|run|load|copy|convert|generate|refactor|" +
		"clean|tidy|put|use|give|show|list|check|send|get|help|ship|deploy|turn|enable|disable|come|take|do|try|go|start|stop|restart|draft|prepare|book|remind|schedule|" +
		"configure|extract|merge|commit|push|open|print|save|sort|find|tell|hook|connect|pick|choose|switch|renew|let's|lets|can|could|would|will|should|how|what|which|" +
		"i want|i need|i'd|i would|we want|we need|we should|we'd|time to|time for|it's time"
	researchCues cues = "cheapest|price*|pricing|deal|deals|buy|shop*|flight*|hotel*|research|summari*|summary|news|look up|read up|find me|overview|survey|translate"
	choreCues    cues = "review*|findings|feedback|comments|nit|nits|severity|medium|conflict*|rebase|lint*"
	// ownMatterCues tell a talk about the user's own work from one about how things are in general.
	ownMatterCues cues = "we|we're|we'll|our|us|my|i|i'm|let's|go with|do it|do that|write|record"
	agreeCues     cues = "agreed|agree|makes sense|good call|go with|do that|do it|let's|that's the plan|we'll|write it|record|decided|settled|deal|sold"
)

// In what the agent said.
const (
	causeCues cues = "caused by|cause was|cause is|culprit|turned out|turns out|the reason|came down to|comes down to|traced|to blame|" +
		"the issue was|the problem was|the bug was|happened because|failed because|fails because|was because|that's why|which is why"
	becauseCues cues = "because|due to|caus*|as a result|which made|which meant|which left|led to"
	storyCues   cues = "so|since|left|never|was|were|had|did not|didn't|wasn't|weren't|kept|meant"
	fixedCues   cues = "fixed|resolved|solved|now|again|no longer|works|working|is back|are back|recovered|restored|completed|succeeded|is live|in place|done|" +
		"added|removed|cleared|changed|switched|raised|renewed|restarted|replaced|connected|installed|configured|set up|went through|i set|deployed|finished"
	giveUpCues cues = "could not reproduce|couldn't reproduce|cannot reproduce|can't reproduce|unable to reproduce|could not find|couldn't find|could not determine|" +
		"couldn't determine|could not fix|couldn't fix|could not get|couldn't get|unable to fix|unable to find|unable to determine|not able to|no evidence|inconclusive|" +
		"changed nothing|nothing was changed|no changes were|haven't found|have not found|did not find the|didn't find the|still fails|still failing|still broken|" +
		"still crashes|still happens|still occurs|still hangs|still returns|still unknown|remains unknown|persists|not resolved|unresolved|not fixed|no luck|" +
		"out of ideas|giving up|gave up|don't know why|do not know why|not sure why|i'm stuck|i am stuck|blocked on|reverted my|reverted everything|neither helped|none of it|nothing more to go on|can't go further|cannot go further|can't proceed|cannot proceed|can't continue|cannot continue|can't finish|cannot finish|no further"
	guessCues cues = "my guess|best guess|i suspect|my hunch|i can't confirm|i cannot confirm|haven't confirmed|not confirmed"
	slipCues  cues = "typo*|misspel*|mistyp*|spelling|whitespace|indentation|formatting|gofmt|prettier|lint error*|missing import|unused import|unused variable|" +
		"semicolon|missing comma|stray|wording|copyright|broken link|missing bracket|missing paren*|missing colon"
	choseCues cues = "chose|chosen|picked|went with|go with|going with|settled on|opted|decided|decision|switched to|switched from|moved to|migrated|replaces|adopted|" +
		"standardi*|in favor of|in favour of|wins out|winner|i suggest|i recommend|i'd use|i would use|my pick|my choice|it is the one|best fit|better fit"
	comparedCues   cues = "whereas|where|over|than|instead of|unlike|both|either|neither|compared|beat|beats"
	passedOverCues cues = "considered|preferred|rejected|ruled out|rather than|instead of|alternative*|trade off*|tradeoff*|decided against|overkill"
	weighedCues    cues = "instead of|rather than|alternative*|option*|trade off*|tradeoff*|downside*|drawback*|whereas|versus|vs|rejected|ruled out|considered|" +
		"would|has no|have no|still|too|but|lacks|overkill|while|simpler|at the cost"
	againstCues cues = "rejected|ruled out|considered|downside*|drawback*|overkill|lacks|has no|have no|would need|would mean|would require|would add|would force|" +
		"would still|still|too slow|too heavy|too much|slower|can't|cannot|dropped"
	inVainCues  cues = "still failed|not enough|didn't help|did not help|didn't work|did not work|no effect|made no difference|red herring|first tried|i tried|only hid|only masked"
	reasonCues  cues = "because|so that|so|since|which means|that way|avoids|prevents|ensures|guarantees|otherwise|to avoid|to keep"
	preventCues cues = "to prevent|prevention|regression test*|going forward|in future|in the future|from now on|next time|won't recur|won't happen again|" +
		"can't happen again|cannot recur|make sure|remember to|watch out|keep in mind|beware|caveat|gotcha|must|guard against|guards against"
	sequenceCues cues = "then|first|before|after|finally|last|order"
	quirkCues    cues = "wants|requires|expects|rejects|only|must|needs|unless|expire*|limit*|arrives|returns|not|never|always"
)

// In either.
const (
	serviceCues cues = "api|apis|webhook*|oauth|token|tokens|endpoint*|header|headers|rate limit*|sdk|api key|credential*|scope|scopes|bearer|auth|signature|" +
		"signing|callback|payload*|pagina*|mqtt|imap|smtp|caldav|graphql|rest|polls|polling|bot|service account|401|403|429|json|http|https|url|permission*|quota*|third party|sandbox"
	toolCues cues = "tool|tools|tooling|toolchain|linter*|linting|formatter*|bundler*|compiler*|package manager|dependency manage*|test runner|runner|framework*|" +
		"library|libraries|ci|build|builds|image|container*|docker*|pre commit|precommit|editor|plugin*|orm|task runner|monitoring|type check*|installs|lockfile|generator"
	structureCues cues = "architect*|pattern|layer*|module*|boundar*|interface*|service|services|queue*|broker|event|events|consumer*|producer*|worker*|schema*|" +
		"table|tables|transaction*|cache*|caching|idempoten*|coupl*|decoupl*|monolith|tenant*|shard*|replica*|source of truth|state machine|adapter*|contract*|" +
		"component*|pipeline*|abstraction*|consisten*|append only|domain|storage|database*|stateless|client|clients|server|" +
		"protocol*|registry|subclass*|inherit*|dependenc*|conflict*|replay*|stream*|concurren*|async*|synchronous*|backend*|frontend*|gateway*|middleware"
	repeatCues cues = "every time|each time|every week|every month|every quarter|every year|every release|every second|every other|each release|each week|each month|" +
		"each quarter|weekly|monthly|quarterly|yearly|annual*|next time|routine*|recurring|repeat*|reusable|runbook|playbook|checklist|procedure|whenever|" +
		"the steps|these steps|same steps|the order|this order|that order|in order|the sequence|the process|regularly|each monday|each tuesday|each wednesday|each thursday|each friday|every monday|every tuesday|every wednesday|every thursday|every friday|every weekend|all the time|often|as usual|the usual|the next one|for the next|once a|once every|twice a|every day|every morning|every night|every sprint|each sprint|note down|write down|how we do|from now on|we always|we do this|do this again|for future"
	procedureCues cues = "release*|deploy*|publish*|ship|rotat*|onboard*|offboard*|restor*|provision*|renew*|upgrade|roll out|rollout|cut over|failover|backfill*|monthend"
)

// In names and commands.
const (
	// beginnerErrors need no finding: the message says what to do.
	beginnerErrors cues = "no module named|command not found|cannot find module|syntaxerror|syntax error|indentationerror|nameerror|undefined|unused|not used|is not defined"
	// passingErrors go away by themselves.
	passingErrors  cues = "timed out|timeout|temporar*|try again|connection reset|unavailable|too many requests|bad gateway|429|502|503|504"
	restartCues    cues = "kill|pkill|killall|restart|reboot"
	installCues    cues = "install|npm i|pnpm i|bun i|add|get|init|import|migrate|uninstall"
	webToolCues    cues = "web*|browser*|google*"
	setupFileCues  cues = "toml|ini|cfg|dockerfile|containerfile|makefile|justfile|taskfile|config|workflows|package json|go mod|gemfile|requirements|lock|eslintrc|biome|compose"
	recordFileCues cues = "adr|adrs|decision*|architecture|design|rfc|rfcs"

	secretFileCues cues = "env|secret*|credential*|pem|netrc|npmrc|id rsa|id ed25519"
)
