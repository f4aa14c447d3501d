package way

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/replica"
)

// Check returns an error for a way that cannot be one.
func Check(w replica.Way) error {
	switch {
	case w.Peer != "":
		if _, _, err := net.SplitHostPort(w.Peer); err != nil {
			return fmt.Errorf("%q is not HOST:PORT", w.Peer)
		}
	case strings.HasPrefix(w.SSH, "-") || strings.ContainsFunc(w.SSH, func(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`$;&|<>()\\", r) }):
		// A ProxyCommand would hand the name to a shell.
		return fmt.Errorf("%q is not a host; give [USER@]HOST, or a name from your ssh config", w.SSH)
	}
	return nil
}

func (s Syncer) call(ctx context.Context, w replica.Way) error {
	if err := Check(w); err != nil {
		return err
	}
	if w.Peer != "" {
		conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, "tcp", w.Peer)
		if err != nil {
			return fmt.Errorf("%w; is baton sync --listen running there?", err)
		}
		return exchange(ctx, s.Replica, conn, true)
	}
	args := []string{"-T", "-o", "ConnectTimeout=10"}
	if !s.Attended {
		args = append(args, "-o", "BatchMode=yes")
	}
	ssh, err := start(exec.Command("ssh", append(args, "--", w.SSH, cmp.Or(w.Remote, "baton")+" sync --stdio")...))
	if err != nil {
		return err
	}
	err = exchange(ctx, s.Replica, ssh, true)
	if said := strings.TrimSpace(prose.Tail(ssh.complaint.String(), 300)); errors.Is(err, io.EOF) && said != "" {
		if ssh.cmd.ProcessState.ExitCode() == 127 {
			said += "; say where baton is on that host with --remote"
		}
		return errors.New(said)
	}
	return err
}

// command is a connection through a program's stdin and stdout.
type command struct {
	io.Reader
	io.WriteCloser
	cmd       *exec.Cmd
	complaint bytes.Buffer
	closing   sync.Once
}

func start(cmd *exec.Cmd) (c *command, err error) {
	c = &command{cmd: cmd}
	cmd.Stderr, cmd.WaitDelay = &c.complaint, time.Second
	if c.WriteCloser, err = cmd.StdinPipe(); err == nil {
		c.Reader, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	return c, err
}

// Close gives the program a moment to leave by itself.
func (c *command) Close() error {
	c.closing.Do(func() {
		_ = c.WriteCloser.Close()
		defer time.AfterFunc(5*time.Second, func() { _ = c.cmd.Process.Kill() }).Stop()
		_ = c.cmd.Wait() // the exchange has said whether it went well
	})
	return nil
}

// Answer is the far end of a sync: it takes turns with whoever has called, if that is a paired or invited device.
func Answer(ctx context.Context, r *replica.Replica, conn io.ReadWriteCloser) error {
	return exchange(ctx, r, conn, false)
}

// Listen calls answer for each connection, a few at a time, until ctx ends.
func Listen(ctx context.Context, listener net.Listener, answer func(net.Conn)) error {
	const mostAtOnce = 16
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var answering sync.WaitGroup
	defer answering.Wait()
	slots := make(chan struct{}, mostAtOnce)
	for {
		slots <- struct{}{}
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		answering.Go(func() {
			defer func() { <-slots }()
			defer conn.Close()
			answer(conn)
		})
	}
}
