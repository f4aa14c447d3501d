package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
)

const (
	digits   = "0123456789"
	hexits   = digits + "abcdef"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum    = digits + capitals + "abcdefghijklmnopqrstuvwxyz"
	urlSafe  = alnum + "-_"
	standard = alnum + "+/"
)

// A faker makes tokens at run time, so that the source holds none for a secret
// scanner to report.
type faker struct{ *rand.Rand }

func newFaker(seed uint64) faker { return faker{rand.New(rand.NewPCG(seed, 0))} }

func (f faker) run(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[f.IntN(len(alphabet))]
	}
	return string(b)
}

type token struct{ kind, text string }

// tokens returns one of each secret that is known by its shape alone.
func (f faker) tokens() []token {
	encode := base64.RawURLEncoding.EncodeToString
	return []token{
		{"1password-token", "ops_eyJ" + f.run(alnum, 250)},
		{"age-key", "AGE-SECRET-KEY-1" + f.run(capitals+digits, 58)},
		{"anthropic-key", "sk-ant-api03-" + f.run(urlSafe, 93) + "AA"},
		{"atlassian-token", "ATATT3" + f.run(urlSafe, 177) + "=" + f.run(hexits, 8)},
		{"aws-bedrock-key", "ABSKQmVkcm9j" + f.run(standard, 120)},
		{"aws-key-id", "AKIA" + f.run(capitals+"234567", 16)},
		{"aws-key-id", "ASIA" + f.run(capitals+"234567", 16)},
		{"aws-secret-key", "AKIA" + f.run(capitals, 16) + "," + f.run(standard, 40)},
		{"databricks-token", "dapi" + f.run(hexits, 32)},
		{"digitalocean-token", "dop_v1_" + f.run(hexits, 64)},
		{"discord-token", encode([]byte("1"+f.run(digits, 18))) + "." + f.run(urlSafe, 6) + "." + f.run(urlSafe, 38)},
		{"docker-token", "dckr_pat_" + f.run(urlSafe, 27)},
		{"doppler-token", "dp.st.prd." + f.run(alnum, 43)},
		{"figma-token", "figd_" + f.run(urlSafe, 40)},
		{"github-fine-grained-token", "github_pat_" + f.run(alnum, 22) + "_" + f.run(alnum, 59)},
		{"github-token", "ghp_" + f.run(alnum, 36)},
		{"gitlab-token", "glpat-" + f.run(urlSafe, 20)},
		{"google-api-key", "AIza" + f.run(urlSafe, 35)},
		{"google-client-secret", "GOCSPX-" + f.run(urlSafe, 28)},
		{"google-oauth-token", "ya29." + f.run(urlSafe, 180)},
		{"grafana-token", "glsa_" + f.run(alnum, 32) + "_" + f.run(hexits, 8)},
		{"groq-key", "gsk_" + f.run(alnum, 52)},
		{"huggingface-token", "hf_" + f.run(alnum[len(digits):], 34)},
		{"jwt", encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"1"}`)) + "." + f.run(urlSafe, 43)},
		{"langsmith-key", "lsv2_pt_" + f.run(hexits, 32) + "_" + f.run(hexits, 10)},
		{"linear-key", "lin_api_" + f.run(alnum, 40)},
		{"netlify-token", "nfp_" + f.run(alnum, 36)},
		{"notion-token", "ntn_" + f.run(alnum, 46)},
		{"npm-token", "npm_" + f.run(alnum, 36)},
		{"openai-key", "sk-" + f.run(alnum, 48)},
		{"openai-project-key", "sk-proj-" + f.run(urlSafe, 156)},
		{"openrouter-key", "sk-or-v1-" + f.run(hexits, 64)},
		{"perplexity-key", "pplx-" + f.run(alnum, 48)},
		{"planetscale-token", "pscale_tkn_" + f.run(urlSafe, 43)},
		{"postman-key", "PMAK-" + f.run(hexits, 24) + "-" + f.run(hexits, 34)},
		{"private-key", f.keyBlock("RSA PRIVATE KEY")},
		{"private-key", f.keyBlock("PGP PRIVATE KEY BLOCK")},
		{"pulumi-token", "pul-" + f.run(hexits, 40)},
		{"pypi-token", "pypi-Ag" + f.run(urlSafe, 150)},
		{"replicate-token", "r8_" + f.run(alnum, 37)},
		{"rubygems-key", "rubygems_" + f.run(hexits, 48)},
		{"sendgrid-key", "SG." + f.run(urlSafe, 22) + "." + f.run(urlSafe, 43)},
		{"sentry-token", "sntryu_" + f.run(hexits, 64)},
		{"shopify-token", "shpat_" + f.run(hexits, 32)},
		{"slack-token", "xoxb-" + f.run(digits, 12) + "-" + f.run(digits, 13) + "-" + f.run(alnum, 24)},
		{"square-token", "sq0atp-" + f.run(urlSafe, 22)},
		{"stripe-key", "sk_live_" + f.run(alnum, 24)},
		{"stripe-webhook-secret", "whsec_" + f.run(alnum, 32)},
		{"supabase-key", "sbp_" + f.run(hexits, 40)},
		{"tailscale-key", "tskey-auth-" + f.run(alnum, 12) + "-" + f.run(alnum, 32)},
		{"telegram-bot-token", f.run(digits, 10) + ":AA" + f.run(urlSafe, 33)},
		{"twilio-key", "SK" + f.run(hexits, 32)},
		{"vault-token", "hvs." + f.run(urlSafe, 90)},
		{"xai-key", "xai-" + f.run(alnum, 80)},
	}
}

func boundary(verb, label string) string { return "-----" + verb + " " + label + "-----" }

func (f faker) keyBlock(label string) string {
	return strings.Join([]string{
		boundary("BEGIN", label), f.run(standard, 64), f.run(standard, 64), f.run(standard, 10) + "==", boundary("END", label),
	}, "\n")
}

// inJSON returns s as a field of a JSON document.
func inJSON(s string) string {
	document, err := json.Marshal(map[string]string{"input": s, "next": "it's kept"})
	if err != nil {
		panic(err)
	}
	return string(document)
}
