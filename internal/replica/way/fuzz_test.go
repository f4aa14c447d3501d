package way

import (
	"net/url"
	"strings"
	"testing"

	"github.com/baton/baton/internal/replica"
)

// FuzzAddress takes its input as a hub's URL, as a host for ssh, and as the name of a file in a folder.
func FuzzAddress(f *testing.F) {
	f.Add(" http://[::1]:8080/team/ ")
	f.Add("https://ann:secret@example.com/?#")
	f.Add("https://example.com?")
	f.Add(strings.Repeat("0a", 32) + " (conflict).baton")
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := HubURL(text); err == nil {
			if u, err := url.Parse(address + "/sync"); err != nil || u.User != nil || !strings.HasSuffix(u.Path, "/sync") {
				t.Errorf("requests would go to %v (%v)", u, err)
			}
		}
		if Check(replica.Way{SSH: text}) == nil && (strings.HasPrefix(text, "-") || strings.ContainsAny(text, " \n;$`")) {
			t.Error("it passes for a host")
		}
		if isOurs(text) && len(text) < sumDigits+len(extension) {
			t.Error("it passes for a file of baton's")
		}
	})
}
