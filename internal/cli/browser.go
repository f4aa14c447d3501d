package cli

import (
	"cmp"
	"os/exec"
	"runtime"
)

// openBrowser shows a link, where there is a screen to show it on. It does not wait.
func (a *app) openBrowser(link string) {
	command := []string{cmp.Or(a.getenv("BROWSER"), "xdg-open")}
	switch {
	case a.getenv("BROWSER") != "":
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case a.getenv("DISPLAY")+a.getenv("WAYLAND_DISPLAY") == "":
		return // xdg-open would take over the terminal with a text browser
	}
	cmd := exec.Command(command[0], append(command[1:], link)...)
	go func() {
		if err := cmd.Run(); err != nil {
			a.warnf("no browser could be opened (%v); open the link yourself", err)
		}
	}()
}
