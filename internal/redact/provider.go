package redact

import "strings"

// A provider issues tokens that start with a fixed prefix.
type provider struct {
	kind     string
	prefixes string // separated by spaces
	body     func(byte) bool
	shortest int // of the body; well under the real length, which providers change
}

// A prefix must come before any shorter one that it starts with.
var providers = []provider{
	{"1password-token", "ops_eyJ", isBase64, 40},
	{"age-key", "AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1", isAlnum, 20},
	{"anthropic-key", "sk-ant-", isSlug, 16},
	{"artifactory-key", "AKCp", isAlnum, 60},
	{"atlassian-token", "ATATT3 ATCTT3", isPadded, 30},
	{"aws-bedrock-key", "ABSKQmVkcm9j bedrock-api-key-", isBase64, 30},
	{"baton-token", "baton_hub_", isAlnum, 20},
	{"brevo-key", "xkeysib- xsmtpsib-", isSlug, 40},
	{"buildkite-token", "bkua_", isAlnum, 30},
	{"cerebras-key", "csk-", isAlnum, 40},
	{"circleci-token", "CCIPAT_ CCIPRJ_", isWord, 30},
	{"databricks-token", "dapi", isHex, 30},
	{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", isAlnum, 20},
	{"docker-token", "dckr_pat_ dckr_oat_", isSlug, 16},
	{"doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", isDotted, 30},
	{"figma-token", "figd_", isSlug, 20},
	{"fly-token", "fm1a_ fm1r_ fm2_ fo1_", isPadded, 40},
	{"github-fine-grained-token", "github_pat_", isWord, 20},
	{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", isWord, 16},
	{"gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", isDotted, 16},
	{"google-api-key", "AIza", isSlug, 26},
	{"google-client-secret", "GOCSPX-", isSlug, 16},
	{"google-oauth-token", "ya29. 1//0", isDotted, 24},
	{"grafana-token", "glsa_ glc_", isPadded, 28},
	{"groq-key", "gsk_", isAlnum, 24},
	{"heroku-key", "HRKU-", isSlug, 30},
	{"huggingface-token", "hf_", isAlnum, 24},
	{"langsmith-key", "lsv2_pt_ lsv2_sk_", isWord, 24},
	{"linear-key", "lin_api_ lin_oauth_", isAlnum, 20},
	{"neon-key", "napi_", isAlnum, 50},
	{"netlify-token", "nfp_", isAlnum, 30},
	{"new-relic-key", "NRAK- NRII- NRIQ-", isSlug, 24},
	{"notion-token", "ntn_", isAlnum, 30},
	{"npm-token", "npm_", isAlnum, 24},
	{"nvidia-key", "nvapi-", isSlug, 40},
	{"openrouter-key", "sk-or-", isSlug, 20},
	{"openai-project-key", "sk-proj- sk-svcacct- sk-admin-", isSlug, 16},
	{"openai-key", "sk-", isSlug, 20},
	{"perplexity-key", "pplx-", isAlnum, 30},
	{"pinecone-key", "pcsk_", isWord, 40},
	{"planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", isDotted, 20},
	{"posthog-key", "phx_", isAlnum, 30},
	{"postman-key", "PMAK-", isSlug, 30},
	{"pulumi-token", "pul-", isHex, 36},
	{"pypi-token", "pypi-Ag", isSlug, 24},
	{"replicate-token", "r8_", isAlnum, 30},
	{"rubygems-key", "rubygems_", isHex, 36},
	{"sendgrid-key", "SG.", isDotted, 36},
	{"sentry-token", "sntrys_ sntryu_", isPadded, 30},
	{"shopify-token", "shpat_ shpca_ shppa_ shpss_", isAlnum, 20},
	{"slack-token", "xoxb- xoxp- xoxa- xoxc- xoxd- xoxe- xoxr- xoxs- xapp-", isSlug, 16},
	{"sonar-token", "squ_ sqa_ sqp_", isHex, 36},
	{"square-token", "sq0atp- sq0csp-", isSlug, 20},
	{"stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", isAlnum, 12},
	{"stripe-webhook-secret", "whsec_", isBase64, 20},
	{"supabase-key", "sbp_ sb_secret_", isSlug, 24},
	{"tailscale-key", "tskey-", isSlug, 20},
	{"tavily-key", "tvly-", isSlug, 24},
	{"together-key", "tgp_v1_", isSlug, 30},
	{"vault-token", "hvs. hvb. hvr.", isSlug, 20},
	{"xai-key", "xai-", isAlnum, 30},
}

// A webhook's path is its password. The host stays, since it says what was called.
var webhooks = []provider{
	{"discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", isPath, 30},
	{"slack-webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", isPath, 20},
}

func isPadded(c byte) bool { return isSlug(c) || isBase64(c) }

func (x *index) addProviders() {
	for _, p := range providers {
		for prefix := range strings.FieldsSeq(p.prefixes) {
			x.add(prefix, func(s string, at int) secret { return p.match(s, at, prefix) })
		}
	}
	for _, p := range webhooks {
		for prefix := range strings.FieldsSeq(p.prefixes) {
			x.add(prefix, func(s string, at int) secret {
				hit := p.match(s, at, prefix)
				hit.start += len(prefix)
				return hit
			})
		}
	}
}

func (p *provider) match(s string, at int, prefix string) secret {
	if !strings.HasPrefix(s[at:], prefix) {
		return secret{}
	}
	from := at + len(prefix)
	body := s[from:peek(s, from, p.body)]
	if len(body) < p.shortest || !isTokenBody(prefix, body, startsWord(s, at)) {
		return secret{}
	}
	end := skip(s, from, p.body)
	for s[end-1] == '.' { // the sentence's, not the token's
		end--
	}
	return secret{start: at, end: end, kind: p.kind}
}

// isTokenBody asks more of the body, the less the prefix proves.
func isTokenBody(prefix, body string, startsWord bool) bool {
	const shortPrefix = 3
	switch {
	case !startsWord:
		// Inside a word, "task-…" ends in a prefix, and base64 holds every
		// prefix that has no separator.
		return len(prefix) > shortPrefix && !all(prefix, isBase64) && isMixedCase(body) && looksGenerated(body)
	case len(prefix) <= shortPrefix:
		if isMasked(body) || strings.Contains(body, ".") && isReference(body) {
			return false
		}
		return looksGenerated(body) || longestRun(body, isAlnum) >= 30
	default:
		return !isMasked(body) && !isPhrase(body)
	}
}
