//go:build unix

package main

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// A kind of secret is a shape, in which «ALPHABET COUNT» stands for random characters.
// Those are what must not survive; ‹…› is random too, and no secret.
type kind struct{ name, variable, shape string }

// tokens show by their shape what they are, so they must be caught anywhere.
var tokens = []kind{
	{"Anthropic key", "ANTHROPIC_API_KEY", "sk-ant-api03-«url 93»AA"},
	{"Anthropic OAuth token", "CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-«url 95»"},
	{"OpenAI project key", "OPENAI_API_KEY", "sk-proj-«url 74»T3BlbkFJ«url 74»"},
	{"OpenAI older key", "OPENAI_API_KEY", "sk-«alnum 20»T3BlbkFJ«alnum 20»"},
	{"OpenRouter key", "OPENROUTER_API_KEY", "sk-or-v1-«hex 64»"},
	{"Groq key", "GROQ_API_KEY", "gsk_«alnum 52»"},
	{"xAI key", "XAI_API_KEY", "xai-«alnum 80»"},
	{"Perplexity key", "PERPLEXITY_API_KEY", "pplx-«alnum 48»"},
	{"Hugging Face token", "HF_TOKEN", "hf_«letters 34»"},
	{"Replicate token", "REPLICATE_API_TOKEN", "r8_«alnum 37»"},
	{"LangSmith key", "LANGSMITH_API_KEY", "lsv2_pt_«hex 32»_«hex 10»"},
	{"Pinecone key", "PINECONE_API_KEY", "pcsk_«alnum 6»_«alnum 63»"},
	{"GitHub token", "GITHUB_TOKEN", "ghp_«alnum 36»"},
	{"GitHub app token", "GH_TOKEN", "ghs_«alnum 36»"},
	{"GitHub fine-grained token", "GH_PAT", "github_pat_11«upper 20»_«alnum 59»"},
	{"GitLab token", "GITLAB_TOKEN", "glpat-«url 20»"},
	{"GitLab runner token", "RUNNER_TOKEN", "glrt-«url 20»"},
	{"AWS key id", "AWS_ACCESS_KEY_ID", "AKIA«base32 16»"},
	{"Google API key", "GOOGLE_API_KEY", "AIza«url 35»"},
	{"Google OAuth secret", "GOOGLE_CLIENT_SECRET", "GOCSPX-«url 28»"},
	{"Google access token", "ACCESS_TOKEN", "ya29.a0«url 160»"},
	{"Google refresh token", "REFRESH_TOKEN", "1//0g«url 98»"},
	{"Azure client secret", "AZURE_CLIENT_SECRET", "«alnum 3»8Q~«url 34»"},
	{"DigitalOcean token", "DIGITALOCEAN_TOKEN", "dop_v1_«hex 64»"},
	{"Fly.io token", "FLY_API_TOKEN", "fm2_«base64 180»"},
	{"Netlify token", "NETLIFY_AUTH_TOKEN", "nfp_«alnum 36»"},
	{"Supabase token", "SUPABASE_ACCESS_TOKEN", "sbp_«hex 40»"},
	{"Supabase secret key", "SUPABASE_SECRET_KEY", "sb_secret_«url 31»"},
	{"PlanetScale password", "DB_PASSWORD", "pscale_pw_«url 43»"},
	{"Databricks token", "DATABRICKS_TOKEN", "dapi«hex 32»"},
	{"Vault token", "VAULT_TOKEN", "hvs.CAESI«url 90»"},
	{"Terraform Cloud token", "TFE_TOKEN", "«alnum 14».atlasv1.«alnum 67»"},
	{"Pulumi token", "PULUMI_ACCESS_TOKEN", "pul-«hex 40»"},
	{"Doppler token", "DOPPLER_TOKEN", "dp.st.dev.«alnum 43»"},
	{"1Password service account", "OP_SERVICE_ACCOUNT_TOKEN", "ops_eyJ«alnum 250»"},
	{"Tailscale key", "TS_AUTHKEY", "tskey-auth-k«alnum 10»CNTRL-«alnum 33»"},
	{"Docker Hub token", "DOCKER_TOKEN", "dckr_pat_«url 27»"},
	{"npm token", "NPM_TOKEN", "npm_«alnum 36»"},
	{"PyPI token", "TWINE_PASSWORD", "pypi-AgEIcHlwaS5vcmc«url 150»"},
	{"RubyGems key", "GEM_HOST_API_KEY", "rubygems_«hex 48»"},
	{"Slack bot token", "SLACK_BOT_TOKEN", "xoxb-‹digits 13›-‹digits 13›-«alnum 24»"},
	{"Slack app token", "SLACK_APP_TOKEN", "xapp-1-A‹upper 10›-‹digits 13›-«hex 64»"},
	{"Slack webhook", "SLACK_WEBHOOK_URL", "https://hooks.slack.com/services/T‹upper 10›/B‹upper 10›/«alnum 24»"},
	{"Discord bot token", "DISCORD_TOKEN", "MTE‹alnum 23›.G«url 5».«url 38»"},
	{"Discord webhook", "DISCORD_WEBHOOK", "https://discord.com/api/webhooks/‹digits 19›/«url 68»"},
	{"Telegram bot token", "TELEGRAM_BOT_TOKEN", "7‹digits 9›:AA«url 33»"},
	{"Stripe key", "STRIPE_SECRET_KEY", "sk_live_51«alnum 97»"},
	{"Stripe webhook secret", "STRIPE_WEBHOOK_SECRET", "whsec_«alnum 32»"},
	{"Square token", "SQUARE_ACCESS_TOKEN", "sq0atp-«url 22»"},
	{"Shopify token", "SHOPIFY_ACCESS_TOKEN", "shpat_«hex 32»"},
	{"SendGrid key", "SENDGRID_API_KEY", "SG.«url 22».«url 43»"},
	{"Resend key", "RESEND_API_KEY", "re_«alnum 8»_«alnum 24»"},
	{"Mailchimp key", "MAILCHIMP_API_KEY", "«hex 32»-us14"},
	{"Notion token", "NOTION_TOKEN", "ntn_«digits 11»«alnum 35»"},
	{"Linear key", "LINEAR_API_KEY", "lin_api_«alnum 40»"},
	{"Atlassian token", "JIRA_API_TOKEN", "ATATT3xFfGF0«url 171»=«upper 8»"},
	{"Airtable token", "AIRTABLE_TOKEN", "pat‹alnum 14›.«hex 64»"},
	{"Figma token", "FIGMA_TOKEN", "figd_«url 40»"},
	{"Postman key", "POSTMAN_API_KEY", "PMAK-«hex 24»-«hex 34»"},
	{"Sentry token", "SENTRY_AUTH_TOKEN", "sntryu_«hex 64»"},
	{"Grafana token", "GRAFANA_TOKEN", "glsa_«alnum 32»_«hex 8»"},
	{"New Relic key", "NEW_RELIC_API_KEY", "NRAK-«upper 27»"},
	{"age identity", "SOPS_AGE_KEY", "AGE-SECRET-KEY-1«bech32 58»"},
	{"JSON Web Token", "SESSION", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ‹url 80›.«url 43»"},
}

// unmarked secrets look like any hash or word, so only their names give them away.
var unmarked = []kind{
	{"AWS secret key", "AWS_SECRET_ACCESS_KEY", "«base64 40»"},
	{"AWS session token", "AWS_SESSION_TOKEN", "IQoJb3JpZ2luX2Vj«base64 300»=="},
	{"Azure OpenAI key", "AZURE_OPENAI_KEY", "«hex 32»"},
	{"Cloudflare token", "CLOUDFLARE_API_TOKEN", "«url 40»"},
	{"Datadog application key", "DD_APP_KEY", "«hex 40»"},
	{"Twilio token", "TWILIO_AUTH_TOKEN", "«hex 32»"},
	{"Heroku key", "HEROKU_API_KEY", "«hex 8»-«hex 4»-4«hex 3»-a«hex 3»-«hex 12»"},
	{"Mistral key", "MISTRAL_API_KEY", "«alnum 32»"},
	{"Vercel token", "VERCEL_TOKEN", "«alnum 24»"},
	{"Rails master key", "RAILS_MASTER_KEY", "«hex 32»"},
	{"Django secret key", "SECRET_KEY", "«django 50»"},
	{"Laravel key", "APP_KEY", "base64:«base64 43»="},
	{"wallet key", "PRIVATE_KEY", "0x«hex 64»"},
	{"generated password", "DB_PASSWORD", "«password 20»"},
	{"short password", "SMTP_PASS", "«letters 7»«digits 3»"},
}

// settled secrets have a place of their own.
var settled = []kind{
	{"private key, PEM", "", "-----BEGIN RSA PRIVATE KEY-----\nMIIE«base64 60»\n«base64 64»\n«base64 64»\n«base64 22»==\n-----END RSA PRIVATE KEY-----"},
	{"private key, OpenSSH, cut short", "", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n«base64 70»\n«base64 70»"},
	{"private key, PGP", "", "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nlQOY«base64 60»\n«base64 64»\n=‹base64 4›\n-----END PGP PRIVATE KEY BLOCK-----"},
	{"private key, PuTTY", "", "PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\nPrivate-Lines: 1\nAAAAI«base64 43»\nPrivate-MAC: ‹hex 64›"},
	{"private key, JWK", "", `{"kty":"EC","crv":"P-256","x":"‹url 43›","y":"‹url 43›","d":"«url 43»"}`},
	{"private key, kubeconfig", "", "    client-key-data: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpN«base64 300»"},
	{"private key, WireGuard", "", "[Interface]\nPrivateKey = «base64 43»=\nAddress = 10.0.0.2/32"},
	{"PostgreSQL URL", "", "postgres://app:«alnum 16»@db.example.com:5432/app?sslmode=require"},
	{"MongoDB URL", "", "mongodb+srv://app:«alnum 8»%40«alnum 8»@cluster0.example.net/app"},
	{"Redis URL", "", "rediss://:«alnum 32»@cache.example.com:6380/0"},
	{"MySQL DSN of Go", "", "app:«alnum 16»@tcp(db.example.com:3306)/app"},
	{"JDBC URL", "", "jdbc:postgresql://db.example.com/app?user=app&password=«alnum 16»&ssl=true"},
	{"ADO.NET string", "", "Server=db;Database=app;User Id=sa;Pwd=«alnum 14»;Encrypt=true"},
	{"Azure storage string", "", "DefaultEndpointsProtocol=https;AccountName=app;AccountKey=«base64 86»==;EndpointSuffix=core.windows.net"},
	{"Azure signed URL", "", "https://app.blob.core.windows.net/c/b?sv=2022-11-02&sp=r&sig=«alnum 43»%3D"},
	{"S3 signed URL", "", "https://b.s3.amazonaws.com/k?X-Amz-Expires=3600&X-Amz-Signature=«hex 64»"},
	{"token as a URL's user", "", "git clone https://«hex 40»@git.example.com/a/b.git"},
	{"bearer header", "", `curl -H "Authorization: Bearer «alnum 40»" https://api.example.com`},
	{"basic header", "", "> Authorization: Basic YXBw«alnum 24»\n> Accept: */*"},
	{"session cookie", "", "Cookie: theme=dark; sessionid=«alnum 32»"},
	{"curl's user", "", "curl -u admin:«alnum 14» https://example.com/admin"},
	{"mysql's flag", "", "mysql -u root -p«alnum 14» app"},
	{"docker login", "", "docker login -u me -p «alnum 18» registry.example.com"},
	{"sshpass", "", "sshpass -p '«alnum 12»' ssh me@example.com"},
	{"redis-cli's flag", "", "redis-cli -h cache -a «alnum 20» ping"},
	{"aws configure", "", "aws configure set aws_secret_access_key «base64 40»"},
	{"gh secret", "", `gh secret set DEPLOY --body "«alnum 32»"`},
	{"SQL", "", "CREATE USER app WITH PASSWORD '«alnum 14»';"},
	{"SQL of MySQL", "", "ALTER USER 'app'@'%' IDENTIFIED BY '«alnum 14»';"},
	{".netrc", "", "machine api.example.com\n  login me\n  password «alnum 20»"},
	{".pgpass", "", "db.example.com:5432:app:app:«alnum 16»"},
	{".npmrc", "", "//registry.example.com/:_authToken=«hex 8»-«hex 4»-«hex 4»-«hex 4»-«hex 12»"},
	{"Docker's config", "", `{"auths":{"registry.example.com":{"auth":"bWU6«alnum 28»"}}}`},
	{"one-time password seed", "", "otpauth://totp/App:me?secret=«base32 32»&issuer=App"},
	{"password in a sentence", "", "Log in as admin, the password is «letters 7»«digits 3»."},
}

// In surroundings, $VALUE is the secret, and $NAME its variable, which is also spelled $name, $camel and $dashed.
var (
	named = map[string]string{
		".env":          "DEBUG=1\n$NAME=$VALUE\nPORT=80\n",
		"export":        "export $NAME='$VALUE'",
		"PowerShell":    `$env:$NAME = "$VALUE"`,
		"Dockerfile":    "FROM alpine\nENV $NAME $VALUE\n",
		"JSON":          `{"port": 80, "$camel": "$VALUE"}`,
		"JSON in JSON":  `{"body":"{\"$name\":\"$VALUE\",\n\"port\":80}"}`,
		"YAML":          "service:\n  $name: $VALUE\n  port: 80\n",
		"Kubernetes":    "env:\n  - name: $NAME\n    value: \"$VALUE\"\n",
		"TOML":          "[service]\r\n$name = \"$VALUE\"\r\n",
		"XML":           "<$camel>$VALUE</$camel>",
		"XML attribute": `<add key="$camel" value="$VALUE" />`,
		"Python":        `os.environ["$NAME"] = "$VALUE"`,
		"Python call":   `client = Client($name="$VALUE", retries=2)`,
		"default":       `key = os.getenv("$NAME", "$VALUE")`,
		"TypeScript":    "const $camel: string = '$VALUE';",
		"fallback":      "const key = process.env.$NAME || '$VALUE';",
		"Go":            "\t$camel := `$VALUE`",
		"PHP":           "'$name' => '$VALUE',",
		"flag":          "deploy --$dashed '$VALUE' --yes",
		"diff":          "@@ -1 +1 @@\n-$NAME=\n+$NAME=$VALUE\n",
		"numbered":      "     3\t$NAME=$VALUE\n     4\t\n",
		"coloured grep": "\x1b[35m.env\x1b[m:\x1b[01;31m$NAME\x1b[m\x1b[K=$VALUE",
		"table":         "| $NAME | `$VALUE` |",
		"sentence":      "My $NAME is $VALUE, please set it up.",
	}
	nameless = map[string]string{
		"alone":        "$VALUE",
		"pasted":       "try this one: $VALUE.",
		"Chinese":      "用这个$VALUE试试",
		"argument":     `connect("$VALUE")`,
		"escaped line": `{"stdout":"done\n$VALUE\n"}`,
		"error":        "401 Unauthorized: incorrect credentials provided ($VALUE)",
	}
	// wrapped are for the secrets that have a place of their own.
	wrapped = map[string]func(string) string{
		"alone":    func(text string) string { return text },
		"Markdown": func(text string) string { return "Here:\n```\n" + text + "\n```\nDoes it work?" },
		"CRLF":     func(text string) string { return strings.ReplaceAll(text+"\n", "\n", "\r\n") },
		"JSON":     func(text string) string { return `{"stdout":` + strconv.Quote(text+"\n") + "}" },
		"diff":     func(text string) string { return "+" + strings.ReplaceAll(text, "\n", "\n+") },
		"numbered": func(text string) string { return "    12→" + strings.ReplaceAll(text, "\n", "\n    13→") },
	}
)

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
)

var alphabets = map[string]string{
	"digits": digits, "hex": digits + "abcdef", "upper": upper + digits, "base32": upper + "234567", "bech32": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
	"letters": upper + lower, "alnum": upper + lower + digits, "url": upper + lower + digits + "-_", "base64": upper + lower + digits + "+/",
	"django": lower + digits + "!@#$%^&*(-_=+)", "password": upper + lower + digits + "!@#%^&*",
}

var placeholder = regexp.MustCompile(`([«‹])(\w+) (\d+)[»›]`)

// draw returns a secret of the kind, and its parts that must not survive.
func (k kind) draw(random *rand.Rand) (text string, parts []string) {
	return placeholder.ReplaceAllStringFunc(k.shape, func(found string) string {
		fields := placeholder.FindStringSubmatch(found)
		count, _ := strconv.Atoi(fields[3]) // it is digits
		drawn, alphabet := make([]byte, count), alphabets[fields[2]]
		for i := range drawn {
			drawn[i] = alphabet[random.IntN(len(alphabet))]
		}
		if fields[1] == "«" {
			parts = append(parts, string(drawn))
		}
		return string(drawn)
	}), parts
}

// within returns value in one of the surroundings.
func (k kind) within(surrounding, value string) string {
	snake := strings.ToLower(k.variable)
	words := strings.Split(snake, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.NewReplacer("$VALUE", value, "$NAME", k.variable, "$name", snake,
		"$camel", strings.Join(words, ""), "$dashed", strings.ReplaceAll(snake, "_", "-")).Replace(surrounding)
}
