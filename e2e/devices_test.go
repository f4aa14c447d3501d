//go:build unix

package e2e_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
)

const shopRemote = "git@example.com:acme/shop.git"

// device returns another machine, with its own homes and a clone of the repository at another path.
func (w *world) device(name string) *world {
	w.t.Helper()
	d := *w
	d.root = w.path(name)
	d.dir, d.home = d.path("src/"+name+"-shop"), config.Home(d.path("baton"))
	d.env = []string{"HOME=" + d.path("home"), "BATON_HOME=" + string(d.home), "PATH=" + d.path("bin") + ":" + bin, "GIT_CONFIG_NOSYSTEM=1"}
	d.write(d.path("home/.gitconfig"), "[user]\nname = User of "+name+"\nemail = test@example.com\n[maintenance]\nauto = false\n")
	w.git("clone", "--quiet", "--template=", w.dir, d.dir)
	d.git("remote", "set-url", "origin", shopRemote)
	return &d
}

func (w *world) name() string { return filepath.Base(w.root) }

// folder is the one that all devices of a world share.
func (w *world) folder() string { return w.path("../shared") }

func (w *world) invite(flags ...string) string {
	w.t.Helper()
	return gjson.Get(w.baton(append([]string{"pair", "--json", "--name", w.name()}, flags...)...).s, "code").Str
}

func (w *world) join(code string, flags ...string) {
	w.t.Helper()
	w.baton(append([]string{"pair", "--join", code, "--name", w.name()}, flags...)...)
}

func syncAll(devices ...*world) {
	for _, d := range devices {
		d.t.Helper()
		d.baton("sync")
	}
}

// pairedPair returns a laptop and a desktop that share a folder. The flags are those of the invitation.
func pairedPair(t *testing.T, flags ...string) (w, laptop, desktop *world) {
	t.Helper()
	w = newWorld(t)
	laptop, desktop = w.device("laptop"), w.device("desktop")
	desktop.join(laptop.invite(append(flags, "--folder", laptop.folder())...))
	syncAll(laptop, desktop)
	return w, laptop, desktop
}

func (w *world) remember(words string) (id string) {
	w.t.Helper()
	return gjson.Get(w.baton("remember", "--yes", "--json", words).s, "id").Str
}

func (w *world) memories() text { return w.baton("memories", "--all") }

// holdsNone is hasErased for a device that may have no session at all, which that would take for a fault of its own.
func (w *world) holdsNone(words ...string) {
	w.t.Helper()
	w.in(w.path("aside")).importTalk("bystander", []string{"How do the lighthouse keepers rotate?", "They change every fortnight."})
	w.hasErased(words...)
}

// files returns the content of each file in a folder, by its name.
func (w *world) files(folder string) map[string][]byte {
	w.t.Helper()
	entries, err := os.ReadDir(folder)
	w.check(err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(folder, entry.Name()))
		w.check(err)
	}
	return files
}

// sendsFile syncs, and returns the path of the one file that this adds to the folder.
func (w *world) sendsFile() (path string) {
	w.t.Helper()
	before := w.files(w.folder())
	w.baton("sync")
	for name := range w.files(w.folder()) {
		if before[name] == nil {
			path = filepath.Join(w.folder(), name)
		}
	}
	return path
}

// serve starts a program that runs until the test ends, and returns the first line of its stderr that has a phrase.
func (w *world) serve(cmd *exec.Cmd, phrase string) string {
	w.t.Helper()
	stderr, err := cmd.StderrPipe()
	w.check(err)
	w.check(cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if said.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), phrase) {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return lines.Text()
		}
	}
	w.t.Fatalf("%s ended:\n%s", cmd.Path, &said)
	return ""
}

// listens returns the address at which the device answers from now on.
func (w *world) listens() string {
	w.t.Helper()
	_, address, _ := strings.Cut(w.serve(w.command("baton", "sync", "--listen", "127.0.0.1:0"), "listening on "), "listening on ")
	address, _, _ = strings.Cut(address, ";")
	return address
}

// wire passes connections on, and keeps all that has gone by.
type wire struct {
	address string
	mu      sync.Mutex
	passed  bytes.Buffer
	// cutAfter, if set, is how many more bytes get through.
	cutAfter int
}

func (x *wire) Write(data []byte) (int, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.cutAfter > 0 {
		if x.cutAfter = max(0, x.cutAfter-len(data)); x.cutAfter == 0 {
			return 0, io.ErrClosedPipe
		}
	}
	return x.passed.Write(data)
}

func (x *wire) cut(after int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.cutAfter = after
}

func (x *wire) heard() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.passed.String()
}

func (w *world) tap(target string) *wire {
	w.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	w.t.Cleanup(func() { _ = listener.Close() })
	x := &wire{address: listener.Addr().String()}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(io.MultiWriter(x, to), from)
		_, _ = to.Close(), from.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", target); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return x
}

// openSSH returns the path of one of its programs. Without it the test skips, or fails if CI is set.
func openSSH(t *testing.T, program string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	}
	t.Skipf("%s is not installed; on Debian it is in openssh-server", program)
	return ""
}

// hostsSSH starts a real sshd for the device, with scratch keys and a loopback port, and lets clients reach it by its name.
// Their ssh keeps a copy of all that baton gives it, in ssh-input.
func (w *world) hostsSSH(clients ...*world) {
	w.t.Helper()
	sshd, ssh, keygen := openSSH(w.t, "sshd"), openSSH(w.t, "ssh"), openSSH(w.t, "ssh-keygen")
	for _, key := range []string{"host_key", "user_key"} {
		w.check(exec.Command(keygen, "-q", "-t", "ed25519", "-N", "", "-f", w.path(key)).Run())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	port := free.Addr().(*net.TCPAddr).Port
	w.check(free.Close())
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // Debian's needs it, and says so if it is missing
	}
	w.write(w.path("sshd_config"), fmt.Sprintf("ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\nStrictModes no\n"+
		"UsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv %s\n",
		port, w.path("host_key"), w.path("user_key.pub"), strings.Join(w.env, " ")))
	server := exec.CommandContext(w.t.Context(), sshd, "-D", "-e", "-f", w.path("sshd_config"))
	server.Env = []string{}
	w.serve(server, "Server listening")
	me, err := user.Current()
	w.check(err)
	for _, c := range clients {
		settings, _ := os.ReadFile(c.path("ssh_config"))
		c.write(c.path("ssh_config"), fmt.Sprintf("%sHost %s\nHostName 127.0.0.1\nPort %d\nUser %s\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\n"+
			"UserKnownHostsFile %s\nGlobalKnownHostsFile /dev/null\nStrictHostKeyChecking accept-new\n", settings, w.name(), port, me.Username, w.path("user_key"), c.path("known_hosts")))
		c.write(c.path("bin/ssh"), fmt.Sprintf("#!/bin/bash\nexec '%s' -F '%s' \"$@\" < <(/usr/bin/tee -a '%s')\n", ssh, c.path("ssh_config"), c.path("ssh-input")))
		c.check(os.Chmod(c.path("bin/ssh"), 0o700))
	}
}

// importMemories gives the device many at once.
func (w *world) importMemories(n int) {
	w.t.Helper()
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"type":"memory","agent":"","memory":{"id":"mem-%s%05d","status":"promoted","kind":"fact","text":"Bulk fact %[2]d.","project":"",`+
			`"audience":"owner","author":"Test","reviewer":"Test","proposed":%q,"sources":[],"supersedes":[]}}`+"\n", w.name()[:3], i, time.Now().Format(time.RFC3339))
	}
	w.write(w.path("bulk.jsonl"), lines.String())
	w.baton("import", w.path("bulk.jsonl"))
}
