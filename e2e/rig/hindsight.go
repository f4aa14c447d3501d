//go:build unix

package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
)

// Hindsight starts a real Hindsight on loopback for the rest of the test, and returns its address.
// Its model is its own mock, its embeddings are made here, and its PostgreSQL is a scratch one.
func (w *World) Hindsight() string {
	w.t.Helper()
	program, port := Installed(w.t, "hindsight", "bin/hindsight-api"), fmt.Sprint(w.freePort())
	embedder := httptest.NewServer(http.HandlerFunc(embedByWords))
	w.t.Cleanup(embedder.Close)
	for name, value := range map[string]string{
		"HOST": "127.0.0.1", "PORT": port, "DATABASE_URL": w.postgres(), "LLM_PROVIDER": "mock", "RERANKER_PROVIDER": "rrf", "MCP_ENABLED": "false",
		"EMBEDDINGS_PROVIDER": "openai", "EMBEDDINGS_OPENAI_BASE_URL": embedder.URL, "EMBEDDINGS_OPENAI_API_KEY": "dummy", "EMBEDDINGS_OPENAI_MODEL": "words",
	} {
		w.Setenv("HINDSIGHT_API_"+name, value)
	}
	w.Setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True") // or it is downloaded
	w.serve(nil, program)
	url := "http://127.0.0.1:" + port
	w.Await("Hindsight to be healthy", func() bool {
		response, err := http.Get(url + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return url
}

// postgres starts a server with pgvector, and returns its address.
func (w *World) postgres() string {
	w.t.Helper()
	bin, port := filepath.Dir(Installed(w.t, "postgres", "bin/initdb")), fmt.Sprint(w.freePort())
	data, err := os.MkdirTemp("", "baton-postgres")
	w.check(err)
	w.t.Cleanup(func() { _ = os.RemoveAll(data) }) // the system empties its temporary folder in the end
	var user *syscall.Credential
	if os.Getuid() == 0 {
		// PostgreSQL refuses to run as root, and another user may not reach root's cache.
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		w.Run("cp", "-RH", filepath.Dir(bin), filepath.Join(data, "programs"))
		w.check(os.Chown(data, nobody, nobody))
		bin = filepath.Join(data, "programs", "bin")
	}
	initdb := w.Command(w.t.Context(), filepath.Join(bin, "initdb"), "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", filepath.Join(data, "db"))
	initdb.Dir, initdb.SysProcAttr.Credential = data, user
	if out, err := initdb.CombinedOutput(); err != nil {
		w.t.Fatalf("initdb: %v\n%s", err, out)
	}
	w.serve(user, filepath.Join(bin, "postgres"), "-D", filepath.Join(data, "db"), "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	w.Await("PostgreSQL to be ready", func() bool {
		return w.Try(filepath.Join(bin, "pg_isready"), "-h", "127.0.0.1", "-p", port).ExitCode == 0
	})
	return "postgresql://test@127.0.0.1:" + port + "/postgres"
}

// serve runs a server until the test ends, and shows the end of its output if the test has failed.
func (w *World) serve(user *syscall.Credential, program string, args ...string) {
	w.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	var output strings.Builder
	server := w.Command(ctx, program, args...)
	server.Stdout, server.Stderr, server.SysProcAttr.Credential = &output, &output, user
	if user != nil {
		server.Dir = "/"
	}
	// On this signal PostgreSQL ends its children, which have left its group.
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	w.check(server.Start())
	w.t.Cleanup(func() {
		stop()
		if _ = server.Wait(); w.t.Failed() {
			w.t.Logf("%s:\n%s", program, output.String()[max(0, output.Len()-4000):])
		}
	})
}

// embedByWords answers as OpenAI's embeddings do, with a count of each text's words.
func embedByWords(w http.ResponseWriter, r *http.Request) {
	type embedding struct {
		Index     int         `json:"index"`
		Embedding [384]uint32 `json:"embedding"`
	}
	var reply struct {
		Data []embedding `json:"data"`
	}
	body, _ := io.ReadAll(r.Body)
	for i, text := range gjson.GetBytes(body, "input").Array() {
		e := embedding{Index: i, Embedding: [384]uint32{1}}
		for word := range strings.FieldsSeq(strings.ToLower(text.String())) {
			hash := fnv.New32a()
			_, _ = io.WriteString(hash, word)
			e.Embedding[hash.Sum32()%384]++
		}
		reply.Data = append(reply.Data, e)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply)
}
