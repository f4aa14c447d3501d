CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, revert TEXT, time_created INTEGER, time_updated INTEGER);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT);
CREATE TABLE credential (value TEXT);
INSERT INTO credential VALUES ('INJECTED');
INSERT OR REPLACE INTO session VALUES ('ses_a', NULL, '/w/kiln', 'New session - 2026-09-21T14:13:20.000Z', NULL, 1790000000000, 1790000000000);
INSERT OR REPLACE INTO message VALUES ('msg_a01', 'ses_a', 1790000001000, 1790000001000, '{"role":"user","time":{"created":1790000001000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a010', 'msg_a01', 'ses_a', 1790000001000, '{"type":"text","text":"\"Fix the \\\"firing\\\" curve.\"\n"}');
INSERT OR REPLACE INTO part VALUES ('prt_a011', 'msg_a01', 'ses_a', 1790000001000, '{"type":"text","text":"INJECTED handoff","synthetic":true,"ignored":true}');
-- later: a text streams
INSERT OR REPLACE INTO message VALUES ('msg_a02', 'ses_a', 1790000002000, 1790000002000, '{"role":"assistant","time":{"created":1790000002000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a020', 'msg_a02', 'ses_a', 1790000002000, '{"type":"reasoning","text":"INJECTED"}');
INSERT OR REPLACE INTO part VALUES ('prt_a021', 'msg_a02', 'ses_a', 1790000002000, '{"type":"text","text":"Look"}');
-- later: the second call ends before the first
INSERT OR REPLACE INTO part VALUES ('prt_a021', 'msg_a02', 'ses_a', 1790000002000, '{"type":"text","text":"Looking."}');
INSERT OR REPLACE INTO part VALUES ('prt_a022', 'msg_a02', 'ses_a', 1790000002000, '{"type":"tool","tool":"bash","callID":"c1","state":{"status":"running","input":{"command":"go test"}}}');
INSERT OR REPLACE INTO part VALUES ('prt_a023', 'msg_a02', 'ses_a', 1790000002000, '{"type":"tool","tool":"read","callID":"c2","state":{"status":"completed","input":{"filePath":"/w/kiln/curve.go"},"output":"package kiln"}}');
-- later
INSERT OR REPLACE INTO message VALUES ('msg_a02', 'ses_a', 1790000002000, 1790000002000, '{"role":"assistant","time":{"created":1790000002000,"completed":1790000002500},"finish":"tool-calls"}');
INSERT OR REPLACE INTO part VALUES ('prt_a020', 'msg_a02', 'ses_a', 1790000002000, '{"type":"reasoning","text":"INJECTED"}');
INSERT OR REPLACE INTO part VALUES ('prt_a021', 'msg_a02', 'ses_a', 1790000002000, '{"type":"text","text":"Looking."}');
INSERT OR REPLACE INTO part VALUES ('prt_a022', 'msg_a02', 'ses_a', 1790000002000, '{"type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"go test"},"output":"FAIL","metadata":{"exit":1}}}');
INSERT OR REPLACE INTO part VALUES ('prt_a023', 'msg_a02', 'ses_a', 1790000002000, '{"type":"tool","tool":"read","callID":"c2","state":{"status":"completed","input":{"filePath":"/w/kiln/curve.go"},"output":"package kiln"}}');
INSERT OR REPLACE INTO message VALUES ('msg_a03', 'ses_a', 1790000003000, 1790000003000, '{"role":"assistant","time":{"created":1790000003000,"completed":1790000003500},"finish":"tool-calls"}');
INSERT OR REPLACE INTO part VALUES ('prt_a030', 'msg_a03', 'ses_a', 1790000003000, '{"type":"tool","tool":"todowrite","callID":"c3","state":{"status":"completed","input":{"todos":[{"content":"Test the peak","status":"pending"}]},"output":"ok"}}');
INSERT OR REPLACE INTO part VALUES ('prt_a031', 'msg_a03', 'ses_a', 1790000003000, '{"type":"tool","tool":"apply_patch","callID":"c4","state":{"status":"completed","input":{"patchText":"*** Update File: curve.go\n"},"output":"ok"}}');
INSERT OR REPLACE INTO part VALUES ('prt_a032', 'msg_a03', 'ses_a', 1790000003000, '{"type":"tool","tool":"question","callID":"c5","state":{"status":"completed","input":{"questions":[{"question":"Which peak?"}]},"output":"answered","metadata":{"answers":[["950","960"]]}}}');
INSERT OR REPLACE INTO part VALUES ('prt_a033', 'msg_a03', 'ses_a', 1790000003000, '{"type":"tool","tool":"bash","callID":"c6","state":{"status":"error","input":{"command":"rm -r old"},"error":"The user rejected permission to use this specific tool call with the following feedback: keep it"}}');
INSERT OR REPLACE INTO message VALUES ('msg_a04', 'ses_a', 1790000004000, 1790000004000, '{"role":"assistant","time":{"created":1790000004000,"completed":1790000004500},"finish":"stop"}');
INSERT OR REPLACE INTO part VALUES ('prt_a040', 'msg_a04', 'ses_a', 1790000004000, '{"type":"text","text":"It peaks at 950."}');
-- later: a turn that is undone before it is read again
INSERT OR REPLACE INTO message VALUES ('msg_a05', 'ses_a', 1790000005000, 1790000005000, '{"role":"user","time":{"created":1790000005000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a050', 'msg_a05', 'ses_a', 1790000005000, '{"type":"text","text":"Raise it to 2000."}');
INSERT OR REPLACE INTO message VALUES ('msg_a06', 'ses_a', 1790000006000, 1790000006000, '{"role":"assistant","time":{"created":1790000006000,"completed":1790000006500},"finish":"stop"}');
INSERT OR REPLACE INTO part VALUES ('prt_a060', 'msg_a06', 'ses_a', 1790000006000, '{"type":"text","text":"Raised."}');
-- later
DELETE FROM part WHERE message_id IN ('msg_a05', 'msg_a06');
DELETE FROM message WHERE id IN ('msg_a05', 'msg_a06');
INSERT OR REPLACE INTO message VALUES ('msg_a07', 'ses_a', 1790000007000, 1790000007000, '{"role":"user","time":{"created":1790000007000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a070', 'msg_a07', 'ses_a', 1790000007000, '{"type":"compaction","auto":true}');
INSERT OR REPLACE INTO message VALUES ('msg_a08', 'ses_a', 1790000008000, 1790000008000, '{"role":"assistant","time":{"created":1790000008000,"completed":1790000008500},"summary":true,"finish":"stop"}');
INSERT OR REPLACE INTO part VALUES ('prt_a080', 'msg_a08', 'ses_a', 1790000008000, '{"type":"text","text":"The curve is fixed."}');
INSERT OR REPLACE INTO message VALUES ('msg_a09', 'ses_a', 1790000009000, 1790000009000, '{"role":"user","time":{"created":1790000009000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a090', 'msg_a09', 'ses_a', 1790000009000, '{"type":"text","text":"INJECTED continue","synthetic":true}');
INSERT OR REPLACE INTO message VALUES ('msg_a10', 'ses_a', 1790000010000, 1790000010000, '{"role":"assistant","time":{"created":1790000010000,"completed":1790000010500},"error":{"name":"MessageAbortedError"}}');
INSERT OR REPLACE INTO part VALUES ('prt_a100', 'msg_a10', 'ses_a', 1790000010000, '{"type":"text","text":"I will"}');
INSERT OR REPLACE INTO message VALUES ('msg_a11', 'ses_a', 1790000011000, 1790000011000, '{"role":"user","time":{"created":1790000011000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a110', 'msg_a11', 'ses_a', 1790000011000, '{"type":"text","text":"The following tool was executed by the user","synthetic":true}');
INSERT OR REPLACE INTO message VALUES ('msg_a12', 'ses_a', 1790000012000, 1790000012000, '{"role":"assistant","time":{"created":1790000012000,"completed":1790000012500}}');
INSERT OR REPLACE INTO part VALUES ('prt_a120', 'msg_a12', 'ses_a', 1790000012000, '{"type":"tool","tool":"bash","callID":"c7","state":{"status":"completed","input":{"command":"ls"},"output":"curve.go"}}');
INSERT OR REPLACE INTO message VALUES ('msg_a13', 'ses_a', 1790000013000, 1790000013000, '{"role":"user","time":{"created":1790000013000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a130', 'msg_a13', 'ses_a', 1790000013000, '{"type":"text","text":"Go on."}');
INSERT OR REPLACE INTO message VALUES ('msg_a14', 'ses_a', 1790000014000, 1790000014000, '{"role":"assistant","time":{"created":1790000014000,"completed":1790000014500},"error":{"name":"APIError","data":{"message":"429 rate limit"}}}');
INSERT OR REPLACE INTO message VALUES ('msg_a15', 'ses_a', 1790000015000, 1790000015000, '{"role":"user","time":{"created":1790000015000}}');
INSERT OR REPLACE INTO part VALUES ('prt_a150', 'msg_a15', 'ses_a', 1790000015000, '{"type":"text","text":"Delete it all."}');
-- later: an undo whose rows are still there
UPDATE session SET title = 'Firing curve', revert = '{"messageID":"msg_a15"}';
-- later: a fork, and two subagents that start alike
INSERT OR REPLACE INTO session VALUES ('ses_f', NULL, '/w/kiln', 'Firing curve (fork #1)', NULL, 1790000020000, 1790000020000);
INSERT OR REPLACE INTO message VALUES ('msg_f01', 'ses_f', 1790000001000, 1790000001000, '{"role":"user","time":{"created":1790000001000}}');
INSERT OR REPLACE INTO part VALUES ('prt_f010', 'msg_f01', 'ses_f', 1790000001000, '{"type":"text","text":"\"Fix the \\\"firing\\\" curve.\"\n"}');
INSERT OR REPLACE INTO part VALUES ('prt_f011', 'msg_f01', 'ses_f', 1790000001000, '{"type":"text","text":"INJECTED handoff","synthetic":true,"ignored":true}');
INSERT OR REPLACE INTO message VALUES ('msg_f02', 'ses_f', 1790000002000, 1790000002000, '{"role":"assistant","time":{"created":1790000002000,"completed":1790000002500},"finish":"tool-calls"}');
INSERT OR REPLACE INTO part VALUES ('prt_f020', 'msg_f02', 'ses_f', 1790000002000, '{"type":"reasoning","text":"INJECTED"}');
INSERT OR REPLACE INTO part VALUES ('prt_f021', 'msg_f02', 'ses_f', 1790000002000, '{"type":"text","text":"Looking."}');
INSERT OR REPLACE INTO part VALUES ('prt_f022', 'msg_f02', 'ses_f', 1790000002000, '{"type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"go test"},"output":"FAIL","metadata":{"exit":1}}}');
INSERT OR REPLACE INTO part VALUES ('prt_f023', 'msg_f02', 'ses_f', 1790000002000, '{"type":"tool","tool":"read","callID":"c2","state":{"status":"completed","input":{"filePath":"/w/kiln/curve.go"},"output":"package kiln"}}');
INSERT OR REPLACE INTO message VALUES ('msg_f21', 'ses_f', 1790000021000, 1790000021000, '{"role":"user","time":{"created":1790000021000}}');
INSERT OR REPLACE INTO part VALUES ('prt_f210', 'msg_f21', 'ses_f', 1790000021000, '{"type":"text","text":"Try a slower ramp."}');
INSERT OR REPLACE INTO session VALUES ('ses_x', 'ses_a', '/w/kiln', 'Look', NULL, 1790000022000, 1790000022000);
INSERT OR REPLACE INTO message VALUES ('msg_x22', 'ses_x', 1790000022000, 1790000022000, '{"role":"user","time":{"created":1790000022000}}');
INSERT OR REPLACE INTO part VALUES ('prt_x220', 'msg_x22', 'ses_x', 1790000022000, '{"type":"text","text":"Find the callers."}');
INSERT OR REPLACE INTO session VALUES ('ses_y', 'ses_a', '/w/kiln', 'Look', NULL, 1790000022000, 1790000022000);
INSERT OR REPLACE INTO message VALUES ('msg_y22', 'ses_y', 1790000022000, 1790000022000, '{"role":"user","time":{"created":1790000022000}}');
INSERT OR REPLACE INTO part VALUES ('prt_y220', 'msg_y22', 'ses_y', 1790000022000, '{"type":"text","text":"Find the callers."}');
