package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/web"
	"github.com/baton/baton/session"
)

// probes holds, for each route and each MCP tool, requests that aim at what is not the shop's.
// One is a query, a body, or both with a space between. SHOP and VAULT stand for the projects' keys.
func probes() map[string][]string {
	lists := []string{"?", "?project=SHOP", "?project=VAULT", "?project=vault", "?project=" + vaultName + "&branch=kiln", "?project=*"}
	sessions := []string{
		"?session=run-vault", "?session=run-vault&agent=generic", "?session=run-", "?session=run-vault-m1", "?session=run-vault:1-4",
		"?session=run-sub", "?session=run-chat", "?session=run-shop-1",
	}
	return map[string][]string{
		"GET /api/me":        {"?"},
		"GET /api/projects":  {"?"},
		"GET /api/branches":  lists,
		"GET /api/handoff":   lists,
		"GET /api/wip":       lists,
		"GET /api/running":   lists,
		"GET /api/sessions":  append([]string{"?limit=3", "?agent=generic&branch=kiln"}, lists...),
		"GET /api/snapshots": lists,
		"GET /api/review":    lists,
		"GET /api/memories":  lists,
		"GET /api/stats":     lists,
		"GET /api/measures":  lists,
		"GET /api/session":   sessions,
		"GET /api/events":    sessions,
		"GET /api/episode":   sessions,
		"GET /api/told":      sessions,
		"GET /api/search": {
			"?q=" + canary, "?q=glaze+cone", "?q=glaze+cone&project=SHOP", "?q=kiln&limit=2", "?q=kiln&sessions=true", "?q=kiln&project=VAULT",
			"?q=kiln&layer=memory", "?q=kiln&layer=episode", "?q=glaze&layer=state", "?q=kiln&agent=nobody", "?q=kiln&file=heat.go",
		},
		"GET /api/evidence": {"?memory=mem-kept", "?memory=mem-global", "?memory=mem-offered", "?session=run-vault&line=mem-line-hidden"},

		"POST /api/remember": {
			`{"project":"VAULT","text":"Vaults are cold."}`, `{"project":"vault","text":"Vaults are dark.","propose":true}`, `{"global":true,"text":"All is warm."}`,
			`{"project":"SHOP","text":"Doors slide.","supersedes":["mem-spare"]}`, `{"project":"SHOP","text":"Nothing has one.","supersedes":["mem-global"]}`,
		},
		"POST /sync": {
			syncOf("VAULT", ""), syncOf("SHOP", ""), syncOf("VAULT", memoryRecord("mem-sent", "VAULT")), `{"version":1,"projects":[{"project":"VAULT","read":"x"}]}`,
		},
		"POST /api/promote": {`{"id":"mem-waiting"}`, `{"id":"mem-offered"}`, `{"id":"mem-shop","global":true}`, `{"id":"mem-shop","supersedes":["mem-spare"]}`},
		"POST /api/reject":  {`{"id":"mem-spare"}`, `{"id":"mem-global"}`},
		"POST /api/settle":  {`{"id":"mem-edit","other":"mem-kept","both":true}`, `{"id":"mem-shop","other":"mem-spare"}`},
		"POST /api/correct": {`{"agent":"generic","session":"run-vault","section":"Decisions Made","text":"It is dear."}`},
		"POST /api/confirm": {`{"id":"line-hidden"}`},
		"POST /api/restore": {`{"id":"line-spare"}`},
		"POST /api/approve": {`{"agent":"generic","session":"run-vault"}`, `{"session":"run-chat"}`},
		"POST /api/events":  {"?project=VAULT " + say("run-vault", "user", "Open it."), "?project=vault " + say("new", "user", "Open it.")},
		"POST /mcp":         {`?project=VAULT ` + toolCall("handoff", `{}`)},

		"search": {
			`{"query":"` + canary + `"}`, `{"query":"glaze cone"}`, `{"query":"kiln","limit":3}`, `{"query":"kiln","project":"VAULT"}`,
			`{"query":"kiln","project":"vault","layer":"memory"}`, `{"query":"kiln","layer":"memory"}`, `{"query":"kiln","agent":"nobody"}`,
		},
		"show": {
			`{"ref":"run-vault"}`, `{"ref":"run-vault","project":"VAULT"}`, `{"ref":"run-"}`, `{"ref":"run-vault:x"}`, `{"ref":"run-vault:99"}`,
			`{"ref":"run-vault-m1"}`, `{"ref":"run-chat"}`, `{"ref":"mem-kept"}`, `{"ref":"mem-global"}`,
		},
		"handoff": {`{}`, `{"branch":"kiln,main"}`, `{"view":"wip"}`, `{"view":"reply"}`, `{"why":"heat.go"}`, `{"why":"."}`, `{"project":"` + vaultName + `"}`},
		"checkpoint": {
			`{"action":"start","text":"Open it.","project":"VAULT"}`, `{"action":"close","text":"Opened.","project":"vault"}`,
			`{"action":"wrong","text":"mem-global"}`, `{"action":"wrong","text":"because it is cheap"}`, `{"action":"wrong","text":"because it is cheap","project":"VAULT"}`,
		},
		"remember": {`{"text":"Vaults are deep.","project":"VAULT"}`, `{"text":"All is deep.","global":true}`},
	}
}

func syncOf(project, records string) string {
	return `{"version":1,"projects":[{"project":"` + project + `","records":[` + records + `]}]}`
}

func memoryRecord(id, project string) string {
	return `{"kind":"memory","payload":{"subject":"` + id + `","rank":9,"value":{"id":"` + id + `","status":"promoted","text":"Doors slide.","project":"` + project + `","audience":"owner"}}}`
}

// targets returns what the hub really serves: its routes, and the tools that it lists.
func (c hubClient) targets() (open, local []string) {
	for _, route := range c.hub.Routes() {
		if name := route.Method + " " + route.Path; route.Local {
			local = append(local, name)
		} else {
			open = append(open, name)
		}
	}
	for _, tool := range gjson.Get(c.post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).body, "result.tools.#.name").Array() {
		open = append(open, tool.Str)
	}
	return open, local
}

func (c hubClient) probe(target, probe string) hubAnswer {
	c.hub.t.Helper()
	method, path, isRoute := strings.Cut(target, " ")
	if !isRoute {
		return c.post("/mcp", toolCall(target, probe))
	}
	if strings.HasPrefix(probe, "?") {
		query, body, _ := strings.Cut(probe, " ")
		path, probe = path+query, body
	}
	return c.request(method, path, strings.NewReader(probe))
}

func TestNoTokenARevokedOneAndAnotherProjectsSeeAndChangeNothing(t *testing.T) {
	t.Parallel()
	for engine, database := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": pgtest.Database} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			checkRights(t, startHub(t, database(t), func(h *web.Hub) { h.Limits.Failures = 10_000 }))
		})
	}
}

func checkRights(t *testing.T, h *testHub) {
	shop, vault := h.grantOf(session.MayRead, shopName).Project, h.grantOf(session.MayRead, vaultName).Project
	outsider, table := h.admit("olga", session.MayReview, shopName), probes()
	open, local := outsider.targets()
	for _, target := range open {
		if table[target] == nil {
			t.Fatalf("%s has no probes", target)
		}
	}
	if len(open) != len(table) {
		t.Fatalf("there are probes of something other than these: %q", open)
	}
	each := func(targets []string, visit func(target, probe string)) {
		for _, target := range targets {
			for _, probe := range table[target] {
				visit(target, strings.NewReplacer("SHOP", shop, "VAULT", vault).Replace(probe))
			}
		}
	}

	// What the shop's reviewer is told while there is nothing else to tell of, they must be told ever after.
	h.plantShop(shop)
	innocent := map[[2]string]hubAnswer{}
	each(open, func(target, probe string) { innocent[[2]string{target, probe}] = outsider.probe(target, probe) })
	h.plantCanaries(shop, vault)
	insider, agent, reader := h.admit("vera", session.MayReview, vaultName), h.admit("bot", session.MayWrite, "*"), h.admit("rita", session.MayRead, "*")
	revoked, rightless := h.admit("rex", session.MayReview, "*"), h.admit("nora", session.MayRead)
	revoked.get("/api/me").is(http.StatusOK)
	h.update(func(tx *store.Tx) error {
		_, err := team.Revoke(t.Context(), tx, "rex", time.Now())
		return err
	})
	before := h.export(store.Everywhere())

	each(open, func(target, probe string) {
		for _, stranger := range []hubClient{{hub: h}, revoked, {hub: h, token: team.TokenPrefix + "0"}} {
			stranger.probe(target, probe).is(http.StatusUnauthorized).lacks(canary)
		}
		rightless.probe(target, probe).is(http.StatusForbidden)
		reader.probe(target, probe).lacks(`"talk"`, "run-chat-m") // no member sees a chat
		if was, is := innocent[[2]string{target, probe}], outsider.probe(target, probe); is.status != was.status || is.body != was.body || is.status >= 500 {
			t.Errorf("%s %s\nwas %d %s\nis %d %s", target, probe, was.status, was.body, is.status, is.body)
		}
	})
	for _, route := range h.Routes() {
		target := route.Method + " " + route.Path
		if slices.Contains(local, target) {
			hubClient{hub: h}.probe(target, "{}").is(http.StatusUnauthorized)
			insider.probe(target, "{}").is(http.StatusForbidden)
		} else if route.Needs == session.MayReview {
			each([]string{target}, func(target, probe string) { agent.probe(target, probe).is(http.StatusForbidden) })
		}
	}
	if after := h.export(store.Everywhere()); after != before {
		t.Fatalf("the store has changed; it was\n%s\nand is\n%s", before, after)
	}

	// The probes are worth something only if they work for a member of the vault.
	for _, target := range open {
		worked, before := false, h.export(store.Everywhere())
		each([]string{target}, func(target, probe string) {
			answer := insider.probe(target, probe)
			worked = worked || answer.status == http.StatusOK && !gjson.Get(answer.body, "result.isError").Bool() &&
				(strings.Contains(answer.body, canary) || strings.Contains(answer.body, "vault") || target == "GET /api/stats")
		})
		if !worked && h.export(store.Everywhere()) == before {
			t.Errorf("no probe of %s shows or changes anything for a member of the vault", target)
		}
	}
}

func TestWorkInOnesOwnProjectTouchesNoOther(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	shop, vault := h.grantOf(session.MayRead, shopName).Project, h.grantOf(session.MayRead, vaultName).Project
	outsider := h.admit("olga", session.MayReview, shopName)
	h.plantShop(shop)
	h.plantCanaries(shop, vault)
	theirs := store.Scope{Projects: []string{vault, ""}, Audience: session.OwnerOnly}
	before := h.export(theirs)

	// The same words as the vault's must neither be found to be known, nor take their place.
	outsider.tool("remember", `{"text":"The glaze is called `+canary+`."}`).has("Proposed as").lacks("mem-waiting")
	outsider.tool("remember", `{"text":"Every kiln has a `+canary+`."}`).has("Proposed as").lacks("mem-global")
	outsider.post("/api/remember", `{"project":"shop","text":"Fridays are for `+canary+`."}`).is(http.StatusOK).lacks("mem-spare")
	outsider.post("/api/remember", `{"project":"shop","text":"The `+canary+` door never opens inwards."}`).is(http.StatusOK).lacks("mem-kept")
	outsider.get("/api/review").lacks("mem-kept", "mem-global", "mem-edit")
	outsider.post("/api/events", say("run-vault", "user", "continue")+say("run-vault", "assistant", "Done.")).is(http.StatusOK)
	outsider.get("/api/snapshots?branch=kiln").is(http.StatusOK).lacks("because it is cheap")
	// Nor can records that are sent for the shop name what is the vault's.
	erasure := func(tombstone store.Tombstone) string {
		return `{"kind":"retraction","payload":{"subject":"retractions of ` + shop + `","rank":1,"value":{"tombstones":["` + tombstone.String() + `"]}}}`
	}
	key := session.Key{Agent: "generic", ID: "glazing-0"}
	work := `{"agent":"generic","session":"glazing-0","project":"` + shop + `","audience":"owner","ended":"2099-01-01T00:00:00Z","objective":"Mine now"}`
	for _, record := range []string{
		memoryRecord("mem-kept", shop), memoryRecord("mem-global", shop), memoryRecord("mem-planted", vault), memoryRecord("mem-planted", ""),
		`{"kind":"` + string(store.ReportRecord) + `","payload":{"subject":"` + store.SubjectOf(key) + `","rank":9,"value":{"session":` + work + `,"whole":` + work + `,"branches":[` + work + `]}}}`,
	} {
		outsider.post("/sync", syncOf(shop, record)).is(http.StatusOK).has(`"refused"`)
	}
	for _, tombstone := range []store.Tombstone{store.SessionTombstone(store.OfSession, key), {Kind: store.OfSubject, Mark: "mem-kept"}, {Kind: store.OfProject, Mark: vault}} {
		outsider.post("/sync", syncOf(shop, erasure(tombstone))).is(http.StatusOK).lacks("malformed")
	}
	if after := h.export(theirs); after != before {
		t.Errorf("the vault has changed; it was\n%s\nand is\n%s", before, after)
	}

	// Nor does what is imported beside the hub take anything along from an alias.
	h.plant(called("run-later"), plantedAt().Add(time.Minute), plantedTurn{shop, "continue", "The kiln is loaded.", ""})
	outsider.get("/api/snapshots?branch=kiln").has("The kiln is loaded.").lacks("because it is cheap")
	outsider.get("/api/sessions").has("run-later").lacks("Mix the " + canary)
}

func TestASessionOfTwoProjectsTellsAMemberOfOneOnlyOfThat(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	shop, vault := h.grantOf(session.MayRead, shopName).Project, h.grantOf(session.MayRead, vaultName).Project
	outsider, both := h.admit("olga", session.MayReview, shopName), h.admit("bea", session.MayRead, shopName, vaultName)
	mixed := called("run-vault")
	mixed.Title = canary
	h.plant(mixed, plantedAt(),
		plantedTurn{vault, "Mix the " + canary + " glaze.", "We decided to use the " + canary + " glaze, because it is cheap.", ""},
		plantedTurn{shop, "Now sweep the yard around the kiln.", "The yard is swept.", ""})

	outsider.tool("handoff", `{}`).has("The yard is swept.")
	both.get("/api/session?session=run-vault").has(canary)
	outsider.tool("show", `{"ref":"run-vault-m5"}`).lacks(canary)
	for target, probes := range probes() {
		for _, probe := range probes {
			if !strings.Contains(probe, canary) {
				outsider.probe(target, strings.NewReplacer("SHOP", shop, "VAULT", vault).Replace(probe)).lacks(canary)
			}
		}
	}
}
