package redact_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/redact"
)

// check holds Text to its result on plain text, and inside one and two levels
// of JSON.
func check(t *testing.T, text, want string) {
	t.Helper()
	for range 3 {
		if got := redact.Text(text); got != want {
			t.Errorf("Text(%s)\n got %s\nwant %s", text, got, want)
			return
		}
		text, want = inJSON(text), inJSON(want)
	}
}

func TestTokensAreHiddenAndNamed(t *testing.T) {
	for _, token := range newFaker(1).tokens() {
		for _, form := range []string{"@", "Use @.", "first\n@\nlast", `say("@")`, "API_KEY=@ make", "\x1b[1m@\x1b[0m"} {
			check(t, strings.Replace(form, "@", token.text, 1), strings.Replace(form, "@", "[redacted:"+token.kind+"]", 1))
		}
	}
}

func TestSecretsAreKnownByTheirPlace(t *testing.T) {
	f := newFaker(2)
	long, hex, weak := f.run(alnum, 32), f.run(hexits, 32), "hunter"+"2"
	tests := []struct{ form, secret, kind string }{ // § is the secret's place
		{"DB_PASS=§", weak, "password"},
		{"export PGPASSWORD=§ && psql", "swordfish", "password"},
		{"DB_PASSWORD=§\nPORT=1", "p&s;w0(rd<!", "password"},
		{"POSTGRES_PASSWORD: §\n", "postgres", "password"},
		{"db:\n  password: §\n  port: 1", "correcthorse", "password"},
		{"[db]\npassword = §\n", weak, "password"},
		{`{"password": "§", "user": "ann"}`, "correct horse battery", "password"},
		{`{"password":"§"}`, `a\"b\\`, "password"},
		{"password: str = '§'", weak, "password"},
		{`var dbPassword string = "§"`, weak, "password"},
		{`'password' => '§',`, weak, "password"},
		{"<password>§</password>", weak, "password"},
		{"Server=db;Pwd=§;Database=app", weak, "password"},
		{"- name: DB_PASSWORD\n  value: \"§\"", weak, "password"},
		{"**Password:** §", weak, "password"},
		{"the password is §, I think", "Xy7" + "!kQ2z", "password"},
		{"The password for the staging database is `§`.", weak, "password"},
		{`my passphrase is "§"`, "blue green tiger", "password"},
		{"I changed the password to §.", weak, "password"},
		{"machine example.org login ann password §", weak, "password"},
		{"CREATE USER ann WITH PASSWORD '§';", weak, "password"},
		{"ALTER USER ann PASSWORD '§';", "swordfish", "password"},
		{"login --password § --verbose", "swordfish", "password"},
		{"curl -s \\\n  -u ann:§ https://example.org", weak, "password"},
		{"curl --user 'ann:§' https://example.org", "two words", "password"},
		{"mysql -u root -p§ shop", weak, "password"},
		{"sshpass -p § ssh -p 2222 host", weak, "password"},
		{"redis-cli -a § ping", weak, "password"},
		{"deploy --token=§ --force", "abcdefgh", "token"},
		{"token: §", hex, "token"},
		{"token := \"§\"", long, "token"},
		{"GITHUB_TOKEN_PROD=§", hex, "token"},
		{"//example.org/:_authToken=§", hex, "token"},
		{"/cb?access_token=§&state=1", long, "token"},
		{"SESSION_TOKEN=§", f.run(standard, 900), "token"},
		{"client_secret=§", "abc.def~" + long[:9], "secret"},
		{`PASSWORD="§"`, "my pass word", "password"},
		{"JWT_SECRET=§", "supersecret", "secret"},
		{"SECRET_KEY_BASE=§", hex, "secret"},
		{`{"auth": "§"}`, long + "==", "secret"},
		{"API_KEY=§", hex, "api-key"},
		{"MAILGUN_KEY=§", hex, "api-key"},
		{`os.environ["API_KEY"] = "§"`, hex, "api-key"},
		{`req.Header.Set("X-Api-Key", "§")`, hex, "api-key"},
		{"curl -H 'x-api-key: §' host", long, "api-key"},
		{"my API key is §.", long, "api-key"},
		{"ENV API_KEY §", long, "api-key"},
		{"aws_secret_access_key = §", f.run(standard, 40), "aws-secret-key"},
		{"AWS_SECRET_ACCESS_KEY=§", "/" + f.run(standard, 39), "aws-secret-key"},
		{"AccountName=a;AccountKey=§;EndpointSuffix=b", f.run(standard, 86) + "==", "azure-key"},
		{"/blob?sv=2024-11-04&sig=§&sp=r", long + "%2B%3D", "azure-sas"},
		{"postgres://ann:§@db:5432/app", weak, "url-password"},
		{"redis://:§@cache", "p@ss", "url-password"},
		{"https://ann:§@example.org/a@b", "w0rd/x", "url-password"},
		{"Authorization: Bearer §\nAccept: */*", long, "authorization"},
		{`-H "authorization: Basic §"`, "YW5uOn" + "B3ZA==", "authorization"},
		{`{"Authorization": "§"}`, hex, "authorization"},
		{"send Bearer § with it", long, "authorization"},
		{"Cookie: §\nHost: a", "a=1; sid=" + hex + "; b=2", "cookie"},
		{"Set-Cookie: §; HttpOnly", "sid=" + hex + "; Path=/", "cookie"},
		{"https://hooks.slack.com/services/§", "T01/B02/" + long, "slack-webhook"},
		{"https://discord.com/api/webhooks/§", f.run(digits, 18) + "/" + long, "discord-webhook"},
		{"const key = process.env.API_KEY || '§';", hex, "api-key"},
		{`os.getenv("API_KEY") or "§"`, hex, "api-key"},
		{`os.getenv("SMTP_PASS", "§")`, weak, "password"},
		{"url: ${API_KEY:-§}", hex, "api-key"},
		{"| API_KEY | § |", hex, "api-key"},
		{"openai_key: §", hex, "api-key"},
		{"SECRET_KEY=§\n", "t(_f5+*p&id=9#^c@s#m3" + "m9&e6", "secret"},
		{"SECRET_KEY = '§'", ")x26_*4v9=lx6%!3i2" + "e@", "secret"},
		{"dsn := \"ann:§@tcp(db:3306)/app\"", weak, "url-password"},
		{"git clone https://§@example.org/a.git", hex, "url-password"},
		{"db:5432:*:ann:§\n", weak, "password"},
		{"/k?X-Amz-Signature=§&a=1", hex, "url-signature"},
		{"CREATE USER ann IDENTIFIED BY '§';", "swordfish", "password"},
		{"gh secret set DEPLOY --body '§'", weak, "password"},
		{`{"d": "§", "kty": "OKP"}`, long, "private-key"},
		{"Encryption: none\n§\nPrivate-MAC: 1", "Private-Lines: 1\n" + long, "private-key"},
		{"use § now", hex + "-us14", "mailchimp-key"},
		{"use § now", long[:14] + ".atlasv1." + long + long, "terraform-token"},
		{"use § now", "a.b8Q~" + long + "~x", "azure-client-secret"},
		{"use § now", "re_" + long[:8] + "_" + long[8:], "resend-key"},
		{"use § now", "pat" + long[:14] + "." + hex + hex, "airtable-token"},
		{"https://api.telegram.org/bot§/getMe", f.run(digits, 9) + ":AA" + long, "telegram-bot-token"},
	}
	for _, test := range tests {
		check(t, strings.Replace(test.form, "§", test.secret, 1), strings.Replace(test.form, "§", "[redacted:"+test.kind+"]", 1))
	}
}

func TestASecretCannotShelterTheNext(t *testing.T) {
	check(t, "token=abc123|password: hunter"+"2", "token=[redacted:token]: [redacted:password]")
	check(t, "Cookie: k="+newFaker(8).keyBlock("PRIVATE KEY"), "Cookie: [redacted:cookie]")
	check(t, "DB_PASS=abc1<private>e f</private> g", "DB_PASS=[redacted:password] g")
}

func TestANumberInJSONBecomesAString(t *testing.T) {
	check(t, `{"password": 918273, "n": 1}`, `{"password": "[redacted:password]", "n": 1}`)
}

func TestDamagedKeyBlocksAreHidden(t *testing.T) {
	f := newFaker(3)
	begin, end := boundary("BEGIN", "EC PRIVATE KEY"), boundary("END", "EC PRIVATE KEY")
	a, b := f.run(standard, 64), f.run(standard, 64)
	for _, block := range []string{
		begin + "\n" + a + "\n" + b,
		begin + "\r\n" + a + "\r\n" + b[:9],
		begin + " " + a + " " + b + " " + end,
		begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + a,
		begin + "\n     2→" + a + "\n     3→" + b,
		begin + "\n-" + a + "\n-" + end,
		begin + "\nid.pem:2:" + a + "\nid.pem:3:" + end,
	} {
		check(t, "see\n"+block, "see\n[redacted:private-key]")
		check(t, block+"\nThat is all.", "[redacted:private-key]\nThat is all.")
	}
}

func TestPrivatePassagesAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		"a <private>b</private> c <private>d</private>":       "a [private] c [private]",
		"a <PRIVATE>b\nc</Private > d":                        "a [private] d",
		"<private>a <private>b</private> c</private> d":       "[private] d",
		"a &lt;private&gt;b&lt;/private&gt; c":                "a [private] c",
		`C:\<private why="mine">b</private>`:                  `C:\[private]`,
		"`<private>a</private>`":                              "`[private]`",
		"Use `<private>` so: <private>a</private>, and go on": "Use `<private>` so: [private], and go on",
		"a</private> b <private>c</private>":                  "a</private> b [private]",
	} {
		check(t, text, want)
	}
}

func TestAnUnclosedTagHidesTheRest(t *testing.T) {
	for _, text := range []string{"a <private>b\nc", "a <private>b <private>c</private> d", `a \u003Cprivate\u003E b`} {
		if got := redact.Text(text); got != "a [private]" {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	var calls sync.WaitGroup
	for _, token := range newFaker(4).tokens() {
		calls.Go(func() { check(t, token.text, "[redacted:"+token.kind+"]") })
	}
	calls.Wait()
}

func TestAClosingQuoteIsNoPartOfAValue(t *testing.T) {
	for _, quote := range []string{"”", "’", "»"} {
		check(t, "the token zebra-9f8e7d6c"+quote, "the token zebra-9f8e7d6c"+quote)
		check(t, "DB_PASS=hunter"+"2"+quote+".", "DB_PASS=[redacted:password]"+quote+".")
		check(t, "DB_PASS=hunter"+quote+"2", "DB_PASS=[redacted:password]")
	}
}

func TestATokenThatBeginsInsideAnEscapeTakesAllOfIt(t *testing.T) {
	token := "dop_v1_" + newFaker(3).run(hexits, 64) + "Z"
	if got, want := redact.Text(`"\ufff`+token+`"`), `"[redacted:digitalocean-token]"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
