//go:build unix

package rig

import (
	"context"
	"net"
	"net/http"
	"path/filepath"
)

// SmallModel is the model that [World.Ollama] serves: SmolLM2-135M-Instruct, whose window is 8,192 tokens.
const SmallModel = "smol"

// modelfile gives the model the chat template that it was trained with. On a busy machine, more threads only wait for each other.
const modelfile = `
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
`

// Ollama starts a real Ollama on loopback for the rest of the test, sets OLLAMA_ENDPOINT, and returns that.
func (w *World) Ollama() string {
	w.t.Helper()
	program, weights := Installed(w.t, "ollama", "bin/ollama"), filepath.Dir(Installed(w.t, "smollm", "model.safetensors"))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	url := "http://" + free.Addr().String()
	w.check(free.Close())
	w.Setenv("OLLAMA_HOST", url)
	w.Setenv("OLLAMA_ENDPOINT", url)
	w.Setenv("OLLAMA_NO_CLOUD", "1")

	ctx, stop := context.WithCancel(context.Background())
	server := w.Command(ctx, program, "serve")
	w.check(server.Start())
	w.t.Cleanup(func() {
		stop()
		_ = server.Wait() // it was killed
	})
	w.Await("Ollama to listen", func() bool {
		response, err := http.Get(url + "/api/version")
		return err == nil && response.Body.Close() == nil
	})
	file := filepath.Join(w.Home, "Modelfile")
	w.WriteFile(file, "FROM "+weights+modelfile)
	w.Run(program, "create", SmallModel, "--file", file)
	return url
}
