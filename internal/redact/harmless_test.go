package redact_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/redact"
)

func lookAlikes() []string {
	f := newFaker(5)
	return []string{
		"",
		// Hashes and ids.
		"commit " + f.run(hexits, 40),
		"session 3f2b8c1e-9d4a-4b7e-8a51-0c6d2e9f7a13",
		"example.org/oauth/token v1.2.3 h1:" + f.run(standard, 43) + "=",
		`"integrity": "sha512-` + f.run(standard, 86) + `=="`,
		"docker://alpine:3.20@sha256:" + f.run(hexits, 64),
		"cache_key: " + f.run(hexits, 32),
		`"nextPageToken": "` + f.run(alnum, 32) + `"`,
		"TOKEN_ID=" + f.run(hexits, 32),
		"PUBLIC_KEY=" + f.run(standard, 44),
		f.keyBlock("PUBLIC KEY"),
		f.keyBlock("CERTIFICATE"),
		// Code.
		"token := getToken()",
		"password = cfg.Password",
		"password = base64.b64decode(raw)",
		"self.password = password",
		"connect(user=user, password=pw)",
		"Config{Password: dbPassword, Token: token2}",
		"conn.password = entered",
		`env = append(env, "PWD="+dir)`,
		"USER_PASSWORD: Username and password.",
		`ACCESS_KEY = "access_key_id"`,
		"password: string;",
		"password: Option<String>,",
		"token *oauth2.Token",
		"apiKey: process.env.API_KEY,",
		`secret = os.environ["SECRET"]`,
		`if password == "" {`,
		`fmt.Println("password: " + p + "!")`,
		`input("Password:")`,
		`const tokenEnv = "GITHUB_TOKEN"`,
		`"password": "Enter your password"`,
		`credentials: "include"`,
		"cookie = request.cookies.get(name)",
		`strings.HasPrefix(s, "` + boundary("BEGIN", "PRIVATE KEY") + `")`,
		"fn load() -> PKey<Private> {",
		// Settings and output.
		"max_tokens: 4096",
		"token_count=123456789",
		"id-token: write",
		"secrets: inherit",
		`{"password": null, "token": true}`,
		"--- PASS: TestLogin2 (0.00s)",
		"PWD=/home/ann/src",
		"PASSWORD_FILE=/run/secrets/db",
		"bypass=abc123def",
		"http://localhost:5173/@vite/client",
		"ssh://git@example.org:22/repo",
		"docker run -u 1000:1000 -p 80:80 app",
		"mysql -u root -p shop",
		"curl example.org && mkdir -p build",
		"docker login --password-stdin example.org",
		"const token = process.env.TOKEN || 'development';",
		"| API_KEY | The key for the service |",
		"A row is identified by 'name'.",
		`{"d": "M10-20L30-40HbVcXz5-6a7B8c9D0"}`,
		"localhost:5432:5432",
		"SecretKey: []byte{0xd9, 0x01},",
		"readonly DEPTH_PASS: 0x0B96;",
		"bucket-3f2b8c1e9d4a4b7e8a510c6d2e9f7a13-us-east-1",
		// Placeholders.
		`"%s:%s@tcp(%s)/app"`,
		"TOKEN=$GH_TOKEN",
		"PASSWORD=${DB_PASSWORD:-}",
		"PASSWORD= make test",
		"token: ${{ secrets.GITHUB_TOKEN }}",
		"API_KEY=<your-key>",
		"API_KEY=your-api-key-here",
		"password=%s",
		"password: ********",
		"ghp_" + strings.Repeat("x", 36),
		"ANTHROPIC_API_KEY=sk-ant-...",
		"Authorization: Bearer $TOKEN",
		"postgres://ann:${PASSWORD}@db/app",
		"curl -u $USER:$PASSWORD host",
		"password=[redacted:password] [private]",
		// Prose.
		"task-runner-with-a-long-name-2024",
		"risk-3f2b8c1e-9d4a-4b7e-8a51-0c6d2e9f7a13",
		"sk-learn-is-not-how-it-is-spelled",
		"npm_config_registry hf_hub_download",
		"The password is incorrect, and the token is expired.",
		"Password: must be eight characters long",
		"The --password flag takes a value.",
		"Bearer authentication is required.",
		"Wrap it in `<private>` to hide it.",
		"Then the <private> tag hides it.",
		"ssh -i <private key> or <private-key>",
	}
}

func TestLookAlikesSurvive(t *testing.T) {
	for _, text := range lookAlikes() {
		check(t, text, text)
	}
}

func TestCleanTextCostsNoAllocation(t *testing.T) {
	text := strings.Repeat(strings.Join(lookAlikes(), "\n")+"\n", 20)
	text += inJSON(text)
	if n := testing.AllocsPerRun(3, func() { redact.Text(text) }); n != 0 {
		t.Errorf("Text allocated %v times", n)
	}
}
