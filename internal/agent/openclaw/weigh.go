package openclaw

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/session"
)

// Weigh implements [agent.Warden]. It reads the records themselves, since events leave attachments out.
func (Agent) Weigh(ctx context.Context, s agent.Live, add func(agent.Load)) error {
	if isDatabase(s.Transcript) {
		return weighRows(ctx, s, add)
	}
	file, err := os.Open(s.Transcript)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		weigh(line, s.Chat, add)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func weighRows(ctx context.Context, s agent.Live, add func(agent.Load)) error {
	var rows []livedb.Row
	err := livedb.Glance(ctx, s.Transcript, func(db *livedb.DB) error {
		events, err := db.Table(ctx, eventsTable)
		if err == nil {
			rows, err = db.Query(ctx, "SELECT "+events.Select("event_json", "event_zstd")+" FROM "+eventsTable+" WHERE "+sinceReset, s.ID)
		}
		return err
	})
	for _, row := range rows {
		record, _ := recordIn(row) // a damaged one still takes room
		weigh(record.Raw, s.Chat, add)
	}
	return err
}

func weigh(record string, chat session.Chat, add func(agent.Load)) {
	rest := agent.Load{Kind: agent.OtherLoad, Bytes: int64(len(record))}
	message := jsonl.Member(record, "message")
	content := jsonl.Member(message.Raw, "content")
	switch role := jsonl.Member(message.Raw, "role").Str; {
	case role == "user":
		_, from := readPrompt(message, jsonl.Text(content))
		if rest.Kind, rest.Name, rest.Sender = agent.SenderLoad, from.name, from.id; chat.Type == session.DirectChat {
			rest.Name, rest.Sender = cmp.Or(from.name, chat.Name), cmp.Or(from.id, parseKey(chat.Conversation).peer)
		}
	case role == "assistant":
		rest.Kind = agent.ReplyLoad
	case role == "toolResult":
		rest.Kind, rest.Name = agent.ToolLoad, jsonl.Member(message.Raw, "toolName").Str
	case jsonl.Member(record, "type").Str == "compaction":
		rest.Kind = agent.SummaryLoad
	}
	for raw := range jsonl.Elements(content.Raw) {
		block := gjson.Parse(string(raw))
		part := agent.Load{Bytes: int64(len(raw))}
		switch kind := jsonl.Member(block.Raw, "type").Str; kind {
		case "toolCall":
			part.Kind, part.Name = agent.ToolLoad, block.Get("name").Str
		case "image", "audio", "video", "file", "document":
			part.Kind, part.Name = agent.AttachmentLoad, cmp.Or(block.Get("mimeType").Str, kind)
		default:
			continue
		}
		rest.Bytes -= part.Bytes
		add(part)
	}
	add(rest)
}
