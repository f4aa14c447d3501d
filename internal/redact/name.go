package redact

// A strength is how surely a name says that its value is a secret.
type strength int

const (
	saysNothing  strength = iota
	saysMaybe             // hide a long, generated value
	saysToken             // hide a value that is not a word
	saysPassword          // hide any literal: people choose words
)

// A keyword is a word that makes a name worth a look.
type keyword struct {
	word     string
	kind     string
	strength strength
}

var keywords = []keyword{
	{"password", "password", saysPassword},
	{"passwd", "password", saysPassword},
	{"passphrase", "password", saysPassword},
	{"passcode", "password", saysPassword},
	{"pass", "password", saysPassword},
	{"pwd", "password", saysPassword},
	{"secret", "secret", saysPassword},
	{"token", "token", saysToken},
	{"key", "api-key", saysToken},
	{"credentials", "secret", saysMaybe},
	{"credential", "secret", saysMaybe},
	{"auth", "secret", saysMaybe},
}

var (
	// Most keys open a map, not a door. These words mark the other sort.
	keyQualifiers = []string{
		"api", "private", "access", "account", "auth", "app", "admin", "client", "consumer",
		"encryption", "signing", "master", "license", "service", "subscription", "shared", "hmac",
	}
	// A key that is named after one of these opens a door too, however the name is spelled.
	services = []string{
		"ai", "openai", "anthropic", "claude", "gemini", "mistral", "cohere", "deepseek", "groq", "azure", "aws", "google", "maps", "firebase",
		"stripe", "twilio", "sendgrid", "mailgun", "datadog", "algolia", "supabase", "cloudflare", "deploy", "write", "jwt", "aes", "webhook",
	}
	// After these words a token or key is a cursor, or is meant to be seen.
	harmlessQualifiers = []string{
		"page", "next", "continuation", "sync", "cancel", "cancellation", "idempotency", "cache",
		"public", "pub", "publishable", "primary", "foreign", "partition", "sort", "gpg",
	}
	// Before these words the name is about a secret, and does not hold one.
	harmlessEndings = []string{
		"id", "ids", "name", "path", "file", "dir", "url", "uri", "endpoint", "type", "hash", "digest",
		"sha", "sha256", "fingerprint", "arn", "ref", "version", "count", "env", "at", "uuid",
	}
)

// A name is an identifier that holds a keyword: DB_PASS, apiKey, --auth-token.
type name struct {
	text     string
	end      int
	before   byte
	kind     string
	strength strength
}

func (n name) isFlag() bool { return n.text[0] == '-' }

// isVariable reports whether the name is spelled like an environment variable.
func (n name) isVariable() bool { return !some(n.text, isLower) }

// nameAround reads the name that has the keyword at s[at:].
func (k *keyword) nameAround(s string, at int) name {
	after := at + len(k.word)
	start, end := wordStart(s, at, isSlug), peek(s, after, isSlug)
	if hasSuffixFold(s[:start], markerOpen) {
		return name{}
	}
	n := name{text: s[start:end], end: end, before: byteAt(s, start-1), kind: k.kind, strength: k.strength}
	qualifier := lastWord(s[start:at])
	if n.before == ' ' && start == at && k.word == "key" { // "my API key"
		qualifier = s[wordStart(s, at-1, isLetter) : at-1]
	}
	switch {
	case listed(qualifier, harmlessQualifiers):
		return name{}
	case k.word == "key":
		n.kind, n.strength = keyKind(n, qualifier)
	case k.word == "pass" || k.word == "pwd":
		n.strength = shortNameStrength(s, at, n, qualifier)
	}
	if ending := s[after:end]; some(ending, isLetter) {
		if listed(lastWord(ending), harmlessEndings) {
			return name{}
		}
		n.strength = min(n.strength, saysMaybe)
	}
	return n
}

func keyKind(n name, qualifier string) (kind string, says strength) {
	switch {
	case hasSuffixFold(n.text, "secret_access_key"), hasSuffixFold(n.text, "secretaccesskey"):
		return "aws-secret-key", saysToken
	case n.text == "AccountKey", n.text == "SharedAccessKey":
		return "azure-key", saysToken
	case hasPrefixFold(qualifier, "secret"):
		return "secret", saysToken
	case listed(qualifier, keyQualifiers):
		return "api-key", saysToken
	case qualifier != "" && n.isVariable(), listed(qualifier, services):
		return "api-key", saysMaybe
	}
	return "", saysNothing
}

// shortNameStrength tells DB_PASS from "bypass", a test's "PASS:" and $OLDPWD.
func shortNameStrength(s string, at int, n name, qualifier string) strength {
	camelCase := isUpper(s[at]) && isLower(byteAt(s, at-1))
	switch {
	case !startsWord(s, at) && !camelCase && !listed(qualifier, []string{"db", "pg", "ssh", "require"}):
		return saysNothing
	case n.text == "PASS" && byteAt(s, n.end) == ':':
		return saysNothing
	case n.isVariable() || n.isFlag():
		return saysPassword
	}
	return saysToken
}

// endsWord reports whether a word inside an identifier can stop at s[end].
func endsWord(s string, end int) bool {
	next := byteAt(s, end)
	return !isLetter(next) || isUpper(next) && isLower(s[end-1])
}

// lastWord returns the last word of a snake_case, kebab-case or camelCase name.
func lastWord(s string) string {
	end := len(s)
	for end > 0 && !isAlnum(s[end-1]) {
		end--
	}
	start := end
	for start > 0 && isAlnum(s[start-1]) {
		if start--; isUpper(s[start]) && (isLower(byteAt(s, start-1)) || isLower(byteAt(s[:end], start+1))) {
			break
		}
	}
	return s[start:end]
}
