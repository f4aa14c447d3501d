package web

import (
	"bytes"
	"embed"
	"net/http"
	"path"
	"time"
)

//go:embed page
var page embed.FS

// servePage answers with one of the page's files, and reports whether the request is for one.
func servePage(w http.ResponseWriter, r *http.Request) bool {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	// The system's own table of types may have anything, and a browser runs no module of the wrong one.
	kind := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}[path.Ext(name)]
	data, err := page.ReadFile("page" + name)
	if err != nil || kind == "" || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	return true
}
