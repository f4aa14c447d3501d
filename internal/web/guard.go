package web

import (
	"net/http"
	"net/url"
	"strings"
)

// contentPolicy lets the page load its own files and call its own API. With Trusted Types
// and no policy to make one, no string can become markup or script, whatever the page's code does.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func setPolicies(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	// What a browser kept, forgetting could not erase.
	h.Set("Cache-Control", "no-store")
}

// isFromElsewhere reports whether a page of another origin made the request. Following a link from one is no such request.
func isFromElsewhere(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		// A proxy may have taken the TLS off, so the scheme is known only if there still is some.
		from, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(from.Host, r.Host) || r.TLS != nil && from.Scheme != "https"
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Mode") != "navigate"
}

// bearerToken returns the bearer token of a request, or "".
func bearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
