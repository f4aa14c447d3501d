CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, entry_json TEXT, archived_at INTEGER);
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER, updated_at INTEGER);
CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation TEXT);
CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, PRIMARY KEY (session_id, seq));
INSERT INTO session_nodes VALUES ('agent:main:telegram:group:-100', '{"sessionId":"s-group","subject":"Trail Club"}', NULL);
INSERT INTO session_windows VALUES ('s-group', 'agent:main:telegram:group:-100', 1, 1798178400000);
INSERT INTO transcript_rewrite_watermarks VALUES ('s-group', 'g1');
INSERT INTO transcript_events VALUES ('s-group', 0, '{"type":"session","version":4,"id":"s-group","timestamp":"2026-12-25T06:00:00.000Z","cwd":"/home/user/.openclaw/workspace"}', NULL);
INSERT INTO transcript_events VALUES ('s-group', 1, '{"type":"message","id":"e01","parentId":null,"timestamp":"2026-12-25T06:00:01.000Z","message":{"role":"user","content":"Read big.txt","__openclaw":{"senderIsOwner":false,"senderId":"1002","senderName":"Mira"}}}', NULL);
-- later, the reply, with a row that is compressed
INSERT INTO transcript_events VALUES ('s-group', 2, '{"type":"message","id":"e02","parentId":null,"timestamp":"2026-12-25T06:00:02.000Z","message":{"role":"assistant","content":[{"type":"toolCall","id":"c1","name":"read","arguments":{"path":"big.txt"}}],"stopReason":"toolUse"}}', NULL);
INSERT INTO transcript_events VALUES ('s-group', 3, NULL, x'28b52ffd20de1d050032891e1f60459c030d566dd9db4216fc51c54ada2120683ce538e249099423872409705174862974acb0cc4fda77d9609915d1196d3465b4b40d8300da89b4de4ffb71eb7da21a96b997e1a1b4109919507265ae250f0285a8045954aaa775c7b18eea9a7e3a769f47e8a790394a2ad33c1dd7058b51ddd3ba3a017d280f006990024134e60c9f5656d9ae340b548c86595fd4901acdacf0805e6db1b91be68eb4ce26');
INSERT INTO transcript_events VALUES ('s-group', 4, '{"type":"message","id":"e04","parentId":null,"timestamp":"2026-12-25T06:00:04.000Z","message":{"role":"assistant","content":[{"type":"text","text":"It is checked."}],"stopReason":"stop"}}', NULL);
-- later, a reset that keeps the id
INSERT INTO transcript_events VALUES ('s-group', 5, '{"type":"reset","id":"e05","parentId":null,"timestamp":"2026-12-25T06:00:05.000Z","reason":"reset"}', NULL);
INSERT INTO transcript_events VALUES ('s-group', 6, '{"type":"message","id":"e06","parentId":null,"timestamp":"2026-12-25T06:00:06.000Z","message":{"role":"user","content":"Anything new?","__openclaw":{"senderIsOwner":true,"senderId":"1001","senderName":"Alex"}}}', NULL);
-- later, a subagent and a job
INSERT INTO session_nodes VALUES ('agent:main:subagent:1', '{"sessionId":"s-sub","spawnedBy":"agent:main:telegram:group:-100","label":"packing"}', NULL);
INSERT INTO session_windows VALUES ('s-sub', 'agent:main:subagent:1', 2, 1798178400000);
INSERT INTO transcript_rewrite_watermarks VALUES ('s-sub', 'g1');
INSERT INTO transcript_events VALUES ('s-sub', 0, '{"type":"session","version":4,"id":"s-sub","timestamp":"2026-12-25T06:00:00.000Z","cwd":"/home/user/.openclaw/workspace"}', NULL);
INSERT INTO transcript_events VALUES ('s-sub', 1, '{"type":"message","id":"e21","parentId":null,"timestamp":"2026-12-25T06:00:21.000Z","message":{"role":"user","content":"[Subagent Context] INJECTED\n\n[Subagent Task]\n\nCount the items.\n\nBegin. Execute the assigned task to completion.","__openclaw":{"senderIsOwner":false}}}', NULL);
INSERT INTO session_nodes VALUES ('agent:main:cron:j1:run:r1', '{"sessionId":"s-job","label":"Automation: weather"}', NULL);
INSERT INTO session_windows VALUES ('s-job', 'agent:main:cron:j1:run:r1', 3, 1798178400000);
INSERT INTO transcript_rewrite_watermarks VALUES ('s-job', 'g1');
INSERT INTO transcript_events VALUES ('s-job', 0, '{"type":"session","version":4,"id":"s-job","timestamp":"2026-12-25T06:00:00.000Z","cwd":"/home/user/.openclaw/workspace"}', NULL);
INSERT INTO transcript_events VALUES ('s-job', 1, '{"type":"message","id":"e31","parentId":null,"timestamp":"2026-12-25T06:00:31.000Z","message":{"role":"user","content":"[cron:j1 weather] Check the weather.\nCurrent time: INJECTED","provenance":{"kind":"internal_system"}}}', NULL);
