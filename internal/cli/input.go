package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// confirm asks before a change, unless yes is set.
func (a *app) confirm(question string, yes bool) error {
	if yes {
		return nil
	}
	_ = show(a.stderr, question+" [y/N] ")
	answer, err := a.readLine()
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case answer == "y" || answer == "yes":
		return nil
	case errors.Is(err, context.Canceled):
		_, _ = fmt.Fprintln(a.stderr)
	case err != nil:
		_, _ = fmt.Fprintln(a.stderr)
		return errors.New("nothing was changed, since there was no answer; --yes agrees without asking")
	}
	a.warnf("nothing was changed")
	return errReported
}

// inputLines reads aside, so that Ctrl-C need not wait for a line.
func (a *app) inputLines() <-chan string {
	read := make(chan string)
	go func() {
		defer close(read)
		for input := bufio.NewReader(a.stdin); ; {
			line, err := input.ReadString('\n')
			if line != "" {
				read <- strings.TrimSpace(line)
			}
			if err != nil {
				return
			}
		}
	}()
	return read
}

// readLine reads the answer to a question.
func (a *app) readLine() (string, error) {
	if a.answers == nil {
		a.answers = bufio.NewReader(a.stdin)
	}
	return a.await(func() (string, error) { return a.answers.ReadString('\n') })
}

// readHidden reads a secret: at a terminal a line that is not shown, and else all of the input.
func (a *app) readHidden(prompt string) (string, error) {
	file := terminalOf(a.stdin)
	if file == nil {
		const longest = 1 << 20
		return a.await(func() (string, error) {
			data, err := io.ReadAll(io.LimitReader(a.stdin, longest))
			return string(data), err
		})
	}
	before, err := term.GetState(int(file.Fd()))
	if err != nil {
		return "", err
	}
	_, _ = fmt.Fprint(a.stderr, prompt)
	text, err := a.await(func() (string, error) {
		data, err := term.ReadPassword(int(file.Fd()))
		return string(data), err
	})
	_, _ = fmt.Fprintln(a.stderr)
	// After Ctrl-C the echo would stay off.
	return text, errors.Join(err, term.Restore(int(file.Fd()), before))
}

// await returns what read does, or at Ctrl-C [context.Canceled].
func (a *app) await(read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-a.interrupted:
		return "", context.Canceled
	}
}

func (a *app) atTerminal() bool { return terminalOf(a.stdin) != nil }

// terminalOf returns a standard stream as a file if it is a terminal, and else nil.
func terminalOf(stream any) *os.File {
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}
