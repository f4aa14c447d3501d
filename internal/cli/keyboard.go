package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// keyboard reads answers: single keys at a terminal, and a line each from a pipe.
type keyboard struct {
	in  *bufio.Reader
	out io.Writer
	// terminal is nil for a pipe.
	terminal *os.File
	ended    bool
}

func newKeyboard(in io.Reader, out io.Writer) *keyboard {
	return &keyboard{in: bufio.NewReader(in), out: out, terminal: terminalOf(in)}
}

// choose returns the first letter of the option that is picked, or io.EOF. Ctrl-C picks the last.
func (k *keyboard) choose(options []string) (key byte, err error) {
	if k.terminal == nil {
		_, err = k.in.Peek(1) // with no input there is nobody to ask
	}
	if k.ended = err != nil; k.ended {
		return 0, err
	}
	var labels []string
	for _, option := range options {
		labels = append(labels, "["+option[:1]+"]"+option[1:])
	}
	_, _ = fmt.Fprint(k.out, strings.Join(labels, "  ")+"? ")
	defer func() { _, _ = fmt.Fprintln(k.out, strings.Trim(string(key), "\x00")) }()
	for {
		answer, err := k.answer()
		if answer == "\x03" || answer == "\x04" {
			answer = options[len(options)-1]
		}
		switch {
		case slices.ContainsFunc(options, func(option string) bool { return answer != "" && strings.HasPrefix(option, answer) }):
			return answer[0], nil
		case err != nil:
			return 0, err
		case k.terminal == nil && answer != "":
			// Passing over it would give each later answer to the wrong question.
			return 0, fmt.Errorf("%q is not one of: %s", answer, strings.Join(options, ", "))
		}
	}
}

func (k *keyboard) answer() (text string, err error) {
	if k.terminal == nil {
		text, err = k.in.ReadString('\n')
		return strings.ToLower(strings.TrimSpace(text)), err
	}
	err = k.raw(func() error {
		key, err := k.in.ReadByte()
		if text = strings.ToLower(string(key)); key == '\x1b' {
			_, err = k.in.Discard(k.in.Buffered()) // the up arrow ends in an A
		}
		return err
	})
	return text, err
}

// edit returns a new line for text, which at a terminal is there to be changed.
func (k *keyboard) edit(text string) (line string, err error) {
	if k.terminal == nil {
		if line, err = k.in.ReadString('\n'); line != "" {
			err = nil
		}
		return line, err
	}
	err = k.raw(func() (err error) {
		editor := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{io.MultiReader(strings.NewReader(text), k.in), k.out}, "> ")
		if width, height, err := term.GetSize(int(k.terminal.Fd())); err == nil && width > 0 {
			_ = editor.SetSize(width, height) // nothing has been drawn yet
		}
		line, err = editor.ReadLine()
		return err
	})
	if err != nil {
		_, _ = fmt.Fprintln(k.out) // the line was left with no Enter
	}
	return line, err
}

func (k *keyboard) raw(read func() error) error {
	before, err := term.MakeRaw(int(k.terminal.Fd()))
	if err != nil {
		return err
	}
	return errors.Join(read(), term.Restore(int(k.terminal.Fd()), before))
}
