package retro

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ground"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const instructions = `You write up a piece of work for a colleague who meets the same matter a year from now. Give statements, each with its part:
problem: what was wrong or needed, without the wording of the request.
dead_end: something that was tried or weighed and given up, and why.
cause: the root cause of a fault.
solution: what was changed or decided. The commands and edits are listed apart, so do not repeat them.
why: why that works.
prevention: what the transcript says will keep it from coming back.
Leave out a part of which the transcript says nothing. Name no person, and quote nobody.
` + ground.Rules

const schema = `{"type":"object","additionalProperties":false,"required":["statements"],"properties":{"statements":{"type":"array","items":{
"type":"object","additionalProperties":false,"required":["part","text","events"],"properties":{
"part":{"type":"string","enum":["problem","dead_end","cause","solution","why","prevention"]},
"text":{"type":"string"},"events":{"type":"array","items":{"type":"integer"}}}}}}}`

// reworded returns the lesson with those parts in a model's words for which the events bear them out.
func (l *lesson) reworded(ctx context.Context, client *model.Client) (*lesson, error) {
	parts := map[string][]string{}
	var soFar []string
	err := l.censor.transcript.Fold(ctx, client, ground.Fold{
		Request: model.Request{Purpose: "retro", System: instructions, Schema: json.RawMessage(schema)},
		SoFar: func(room int) string {
			if len(soFar) == 0 {
				return ""
			}
			return prose.Head("Written already, and not to be repeated:\n"+strings.Join(soFar, "\n"), room)
		},
		Take: func(_ ground.Piece, reply string) error {
			var answer struct {
				Statements []struct {
					Part, Text string
					Events     []int
				}
			}
			if err := json.Unmarshal([]byte(reply), &answer); err != nil {
				return fmt.Errorf("%w: %w", model.BadReply, err)
			}
			for _, s := range answer.Statements {
				claim, ok := l.censor.transcript.Check(s.Text, s.Events)
				if text := l.censor.speech(claim.Text); ok && text != "" && claim.Origin != session.FromTool && !l.isStruck(claim) {
					list := parts[s.Part]
					add(&list, prose.Stop(text))
					parts[s.Part], soFar = list, append(soFar, s.Part+": "+text)
				}
			}
			return nil
		},
	})
	better := *l
	for part, list := range map[string]*[]string{
		"problem": &better.problem, "dead_end": &better.deadEnds, "cause": &better.causes,
		"solution": &better.remedies, "why": &better.reasons, "prevention": &better.prevention,
	} {
		if len(parts[part]) > 0 {
			*list, better.front.Model = parts[part], client.ID
		}
	}
	return &better, err
}

func (l *lesson) isStruck(claim ground.Claim) bool {
	return slices.ContainsFunc(claim.Events, func(id string) bool { return l.censor.struck(id, claim.Text) })
}
