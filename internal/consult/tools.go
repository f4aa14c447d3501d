package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// A tool is called by a line of plain text, which any provider carries and a small model can write.
const (
	searchTool = "SEARCH:"
	readTool   = "READ:"
	// decoration is what models put around such a line.
	decoration = " \t\r`*"
)

const (
	longestResult  = 6000
	shortestResult = 600
	searchHits     = 5
)

func (h hearing) toolsText() string {
	if h.settings.Consult.ToolCalls == 0 {
		return ""
	}
	text := "# Looking things up\nAnswer at once if you can. If you lack a fact, reply with just one line of this form, and you will get the result:\n" +
		searchTool + " <words to find in the project's past sessions>\n"
	if h.isOwners() {
		text += readTool + " <path of a file or folder in the project>\n"
	}
	return text
}

// deliberate asks the model until it answers, and runs the tools that it calls on the way.
func (h hearing) deliberate(ctx context.Context, stream func(string)) (model.Reply, error) {
	request := model.Request{
		Purpose: "consult", Role: h.role.Name, System: h.prompt.System, Messages: slices.Clone(h.prompt.Messages),
		Temperature: h.role.Temperature, MaxTokens: h.replyTokens(),
	}
	room := (h.client.Window - h.prompt.Tokens - request.MaxTokens) * (model.BytesPerToken - 1) // code takes more tokens than prose
	made := map[string]bool{}
	for left := h.settings.Consult.ToolCalls; ; left-- {
		out := gate{pass: stream}
		if stream != nil {
			request.Stream = out.write
		}
		reply, err := h.client.Ask(ctx, request)
		call, called := callIn(reply.Text)
		switch {
		case err != nil:
			return reply, err
		case !called || h.toolsText() == "":
			out.flush()
			return reply, nil
		case left == 0 && call.beside != "":
			reply.Text = call.beside
			return reply, nil
		case left == 0:
			return reply, fmt.Errorf("%s kept looking things up and gave no answer; ask more narrowly, choose a more capable model, or set consult.tool_calls = 0", h.client.ID)
		}
		result := "You have had that already."
		if made[call.tool+call.argument] {
			left = 1
		} else {
			result = cut(h.use(ctx, call), max(shortestResult, min(longestResult, room)))
		}
		next := "Now answer my question, or look up one more thing."
		if room -= len(result) + len(reply.Text); left == 1 || room < shortestResult {
			left, next = 1, "Now answer my question in your own words. You can look up nothing more."
			request.System = strings.TrimSuffix(request.System, h.toolsText())
		}
		made[call.tool+call.argument] = true
		request.Messages = append(request.Messages, model.Assistant(reply.Text), model.User(session.Fence(result)+"\n"+next))
	}
}

type toolCall struct {
	tool, argument string
	// beside is what the reply said before the call.
	beside string
}

// callIn returns the call on the first or the last line of a reply. Small models seldom give it alone.
func callIn(reply string) (toolCall, bool) {
	lines := slices.DeleteFunc(strings.Split(reply, "\n"), func(line string) bool { return strings.Trim(line, decoration) == "" })
	if len(lines) == 0 {
		return toolCall{}, false
	}
	for _, line := range []string{lines[0], lines[len(lines)-1]} {
		for _, tool := range []string{searchTool, readTool} {
			if argument, ok := strings.CutPrefix(strings.TrimLeft(line, decoration), tool); ok {
				before, _, _ := strings.Cut(reply, line)
				return toolCall{tool, strings.Trim(argument, decoration+`<>"'`), strings.TrimSpace(before)}, true
			}
		}
	}
	return toolCall{}, false
}

// use runs a tool. A failure is a result too, so that the model can try something else.
func (h hearing) use(ctx context.Context, call toolCall) string {
	run := h.search
	if call.tool == readTool {
		run = h.read
	}
	result, err := run(ctx, call.argument)
	if err != nil {
		result = "That failed: " + err.Error() + "."
	}
	return call.tool + " " + cut(call.argument, gistBytes) + "\n" + cmp.Or(result, "There is nothing.")
}

func (h hearing) search(ctx context.Context, words string) (text string, err error) {
	err = h.store.View(ctx, func(r store.Reader) error {
		searcher, err := search.From(ctx, r, h.Env, h.Dir)
		if err != nil {
			return err
		}
		searcher = searcher.For(h.Audience)
		query, err := searcher.Query(search.Form{Text: words, Limit: searchHits})
		if err != nil {
			return err
		}
		results, err := searcher.Find(ctx, query)
		text = results.Text()
		return err
	})
	return text, err
}

// read takes PATH or PATH:LINE, and says how to go on where the file is too long for one result.
func (h hearing) read(_ context.Context, path string) (string, error) {
	if !h.isOwners() {
		return "", errors.New("files cannot be read in this conversation")
	}
	first := 1
	if colon := strings.LastIndex(path, ":"); colon > 0 {
		if n, err := strconv.Atoi(path[colon+1:]); err == nil && n > 0 {
			path, first = path[:colon], n
		}
	}
	text, err := h.readFile(path)
	lines := strings.SplitAfter(text, "\n")
	if text = strings.Join(lines[min(first-1, len(lines)):], ""); len(text) > longestResult {
		text = fmt.Sprintf("(It has %d lines. %s %s:N starts at line N.)\n%s", len(lines), readTool, path, text)
	}
	return text, err
}
