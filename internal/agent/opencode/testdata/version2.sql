CREATE TABLE session_v2 (id TEXT PRIMARY KEY, parent_id TEXT, fork_session_id TEXT, directory TEXT, title TEXT, revert TEXT, time_created INTEGER, time_updated INTEGER);
CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE session_part (message_id TEXT, session_id TEXT, ordinal INTEGER, time_updated INTEGER, data TEXT, PRIMARY KEY (message_id, ordinal));
INSERT OR REPLACE INTO session_v2 VALUES ('ses_a', NULL, NULL, '/w/kiln', NULL, NULL, 1790000000000, 1790000000000);
INSERT OR REPLACE INTO session_message VALUES ('msg_a01', 'ses_a', 'synthetic', 1, 1790000001000, '{"time":{"created":1790000001000},"text":"INJECTED handoff"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a02', 'ses_a', 'user', 2, 1790000002000, '{"time":{"created":1790000002000},"text":"Fix the firing curve."}');
-- later: the parts are rows while the message streams
INSERT OR REPLACE INTO session_message VALUES ('msg_a03', 'ses_a', 'assistant', 3, 1790000003000, '{"time":{"created":1790000003000},"content":[]}');
INSERT OR REPLACE INTO session_part VALUES ('msg_a03', 'ses_a', 0, 1790000003000, '{"type":"text","text":"Looking."}');
INSERT OR REPLACE INTO session_part VALUES ('msg_a03', 'ses_a', 1, 1790000003000, '{"type":"tool","id":"c1","name":"shell","state":{"status":"running","input":{"command":"go test"}}}');
INSERT OR REPLACE INTO session_part VALUES ('msg_a03', 'ses_a', 2, 1790000003000, '{"type":"tool","id":"c2","name":"edit","state":{"status":"streaming","input":"{\"pa"}}');
-- later
DELETE FROM session_part;
INSERT OR REPLACE INTO session_message VALUES ('msg_a03', 'ses_a', 'assistant', 3, 1790000003000, '{"time":{"created":1790000003000,"completed":1790000003500},"content":[{"type":"text","text":"Looking."},{"type":"tool","id":"c1","name":"shell","state":{"status":"completed","input":{"command":"go test"},"content":[{"type":"text","text":"FAIL"}],"metadata":{"exit":1}}},{"type":"tool","id":"c2","name":"edit","state":{"status":"completed","input":{"path":"curve.go"},"content":[{"type":"text","text":"Edited"}]}}],"finish":"tool-calls"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a04', 'ses_a', 'assistant', 4, 1790000004000, '{"time":{"created":1790000004000,"completed":1790000004500},"content":[{"type":"tool","id":"c3","name":"shell","state":{"status":"completed","input":{"command":"make","background":true},"content":[{"type":"text","text":"Moved to the background."}],"metadata":{"status":"running","shellID":"sh_1"}}},{"type":"tool","id":"c4","name":"shell","state":{"status":"error","input":{"command":"rm -r old"},"error":{"type":"permission.rejected","message":"Permission denied: shell"}}}],"finish":"tool-calls"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a05', 'ses_a', 'synthetic', 5, 1790000005000, '{"time":{"created":1790000005000},"text":"no rule","metadata":{"source":"shell","shellID":"sh_1","state":"completed","exit":2}}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a06', 'ses_a', 'assistant', 6, 1790000006000, '{"time":{"created":1790000006000,"completed":1790000006500},"content":[{"type":"text","text":"It peaks at 950."}],"finish":"stop"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a07', 'ses_a', 'idle', 7, 1790000007000, '{"time":{"created":1790000007000},"outcome":"succeeded"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a08', 'ses_a', 'compaction', 8, 1790000008000, '{"time":{"created":1790000008000},"status":"running","summary":"The cur"}');
-- later
INSERT OR REPLACE INTO session_message VALUES ('msg_a08', 'ses_a', 'compaction', 8, 1790000008000, '{"time":{"created":1790000008000},"status":"completed","summary":"The curve is fixed."}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a09', 'ses_a', 'system', 9, 1790000009000, '{"time":{"created":1790000009000},"text":"INJECTED instructions"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a10', 'ses_a', 'shell', 10, 1790000010000, '{"time":{"created":1790000010000,"completed":1790000010500},"shellID":"sh_2","command":"go vet","status":"exited","exit":1,"output":{"output":"bad"}}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a11', 'ses_a', 'synthetic', 11, 1790000011000, '{"time":{"created":1790000011000},"text":"INJECTED copy","metadata":{"source":"shell","shellID":"sh_2"}}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a12', 'ses_a', 'user', 12, 1790000012000, '{"time":{"created":1790000012000},"text":"Go on."}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a13', 'ses_a', 'assistant', 13, 1790000013000, '{"time":{"created":1790000013000,"completed":1790000013500},"content":[],"error":{"type":"provider.rate-limit","message":"429 rate limit"}}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a14', 'ses_a', 'idle', 14, 1790000014000, '{"time":{"created":1790000014000},"outcome":"failed","error":{"type":"provider.rate-limit","message":"429 rate limit"}}');
-- later: the session is moved
UPDATE session_v2 SET directory = '/w/glaze', title = 'Firing curve';
INSERT OR REPLACE INTO session_message VALUES ('msg_a15', 'ses_a', 'location-switched', 15, 1790000015000, '{"time":{"created":1790000015000},"previous":{"location":{"directory":"/w/kiln"}}}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a16', 'ses_a', 'user', 16, 1790000016000, '{"time":{"created":1790000016000},"text":"Now the glaze."}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a17', 'ses_a', 'idle', 17, 1790000017000, '{"time":{"created":1790000017000},"outcome":"interrupted"}');
-- later: a fork and a subagent
INSERT OR REPLACE INTO session_v2 VALUES ('ses_f', NULL, 'ses_a', '/w/kiln', NULL, NULL, 1790000020000, 1790000020000);
INSERT INTO session_message SELECT 'msg_f_' || seq, 'ses_f', type, seq, time_updated, data FROM session_message WHERE seq <= 7;
INSERT OR REPLACE INTO session_message VALUES ('msg_f21', 'ses_f', 'user', 21, 1790000021000, '{"time":{"created":1790000021000},"text":"Try a slower ramp."}');
INSERT OR REPLACE INTO session_v2 VALUES ('ses_x', 'ses_a', NULL, '/w/kiln', 'Look', NULL, 1790000022000, 1790000022000);
INSERT OR REPLACE INTO session_message VALUES ('msg_x22', 'ses_x', 'user', 22, 1790000022000, '{"time":{"created":1790000022000},"text":"You are a subagent spawned by another session.\nFind the callers."}');
