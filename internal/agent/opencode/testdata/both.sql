CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, revert TEXT, time_created INTEGER, time_updated INTEGER);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT);
INSERT OR REPLACE INTO session VALUES ('ses_a', NULL, '/w/kiln', 'Firing curve', NULL, 1790000000000, 1790000002000);
INSERT OR REPLACE INTO message VALUES ('msg_a01', 'ses_a', 1790000001000, 1790000001000, '{"role":"user","time":{"created":1790000001000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a010', 'msg_a01', 'ses_a', 1790000001000, '{"type":"text","text":"Fix the curve."}');
INSERT OR REPLACE INTO part VALUES ('prt_a011', 'msg_a01', 'ses_a', 1790000001000, '{"type":"file","url":"file:///w/kiln/curve.go"}');
INSERT OR REPLACE INTO message VALUES ('msg_a02', 'ses_a', 1790000002000, 1790000002000, '{"role":"assistant","time":{"created":1790000002000,"completed":1790000002500},"finish":"stop"}');
INSERT OR REPLACE INTO part VALUES ('prt_a020', 'msg_a02', 'ses_a', 1790000002000, '{"type":"text","text":"Fixed."}');
-- later: opencode 2 takes the session over
CREATE TABLE session_v2 (id TEXT PRIMARY KEY, parent_id TEXT, fork_session_id TEXT, directory TEXT, title TEXT, revert TEXT, time_created INTEGER, time_updated INTEGER);
CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE session_part (message_id TEXT, session_id TEXT, ordinal INTEGER, time_updated INTEGER, data TEXT, PRIMARY KEY (message_id, ordinal));
INSERT OR REPLACE INTO session_v2 VALUES ('ses_a', NULL, NULL, '/w/kiln', 'Firing curve', NULL, 1790000000000, 1790000004000);
INSERT OR REPLACE INTO session_message VALUES ('msg_a01', 'ses_a', 'user', 1, 1790000001000, '{"time":{"created":1790000001000},"text":"Fix the curve.\n\n[Attachment: curve.go]"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a02', 'ses_a', 'assistant', 2, 1790000002000, '{"time":{"created":1790000002000,"completed":1790000002500},"content":[{"type":"text","text":"Fixed."}],"finish":"stop"}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a03', 'ses_a', 'user', 3, 1790000003000, '{"time":{"created":1790000003000},"text":"Test it."}');
INSERT OR REPLACE INTO session_message VALUES ('msg_a04', 'ses_a', 'assistant', 4, 1790000004000, '{"time":{"created":1790000004000,"completed":1790000004500},"content":[{"type":"text","text":"Tested."}],"finish":"stop"}');
-- later: it forks the session, and opencode 1 goes on with it
INSERT OR REPLACE INTO session_v2 VALUES ('ses_f', NULL, 'ses_a', '/w/kiln', NULL, NULL, 1790000005000, 1790000006000);
INSERT INTO session_message SELECT 'msg_f_' || seq, 'ses_f', type, seq, time_updated, data FROM session_message;
INSERT OR REPLACE INTO session_message VALUES ('msg_f06', 'ses_f', 'user', 6, 1790000006000, '{"time":{"created":1790000006000},"text":"Try a slower ramp."}');
INSERT OR REPLACE INTO message VALUES ('msg_a07', 'ses_a', 1790000007000, 1790000007000, '{"role":"user","time":{"created":1790000007000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a070', 'msg_a07', 'ses_a', 1790000007000, '{"type":"text","text":"Commit it."}');
