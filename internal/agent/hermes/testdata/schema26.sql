CREATE TABLE schema_version (version INTEGER);
CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, user_id TEXT, session_key TEXT, chat_id TEXT, chat_type TEXT, origin_json TEXT,
  model_config TEXT, system_prompt TEXT, parent_session_id TEXT, started_at REAL, ended_at REAL, end_reason TEXT, cwd TEXT, git_branch TEXT,
  estimated_cost_usd REAL, actual_cost_usd REAL, title TEXT, archived INTEGER DEFAULT 0, of_a_later_version TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_call_id TEXT, tool_calls TEXT,
  tool_name TEXT, timestamp REAL, reasoning TEXT DEFAULT 'INJECTED', active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0, api_content TEXT DEFAULT 'INJECTED');

INSERT INTO sessions (id, source, system_prompt, started_at, cwd, git_branch, title) VALUES ('work', 'cli', 'INJECTED', 1800000000, '/shop', 'sensors', 'Sensor hub');
INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp) VALUES
  ('work', 'user', char(0) || 'json:[{"type":"text","text":"Connect the hub in this photo."},{"type":"image_url","image_url":{"url":"data:INJECTED"}}]', NULL, NULL, 1800000001),
  ('work', 'assistant', 'Planning.', NULL, '[
    {"id":"c1","function":{"name":"todo","arguments":"{\"todos\":[{\"id\":\"1\",\"content\":\"Poll the hub\",\"status\":\"pending\"}]}"}},
    {"id":"c2","function":{"name":"read_file","arguments":"{\"path\":\"hub.py\"}"}}]', 1800000002),
  ('work', 'tool', '{"todos":[]}', 'c1', NULL, 1800000003),
  ('work', 'tool', '{"content":"1|import os","total_lines":1}', 'c2', NULL, 1800000003),
  ('work', 'assistant', NULL, NULL, '[
    {"id":"c3","function":{"name":"patch","arguments":"{\"mode\":\"patch\",\"patch\":\"*** Begin Patch\\n*** Update File: hub.py\\n+import time\\n*** End Patch\"}"}},
    {"id":"c4","function":{"name":"write_file","arguments":"{\"path\":\"/etc/hub\",\"content\":\"on\"}"}},
    {"id":"c5","function":{"name":"terminal","arguments":"{\"command\":\"rm -rf data\"}"}},
    {"id":"c6","function":{"name":"terminal","arguments":"{\"command\":\"./poll\",\"background\":true}"}},
    {"id":"c7","function":{"name":"clarify","arguments":"{\"question\":\"How often?\"}"}},
    {"id":"c8","function":{"name":"todo","arguments":"{\"merge\":true,\"todos\":[{\"id\":\"1\",\"status\":\"completed\"}]}"}}]', 1800000004),
  ('work', 'tool', '{"success":true}' || char(10, 10) || '[OUT-OF-BAND USER MESSAGE — INJECTED]' || char(10) || 'Use Celsius.' || char(10) || '[/OUT-OF-BAND USER MESSAGE]', 'c3', NULL, 1800000005),
  ('work', 'tool', '{"error":"Write denied"}', 'c4', NULL, 1800000005),
  ('work', 'tool', '{"output":"","exit_code":-1,"error":"User denied","status":"blocked"}', 'c5', NULL, 1800000005),
  ('work', 'tool', '{"output":"Background process started","session_id":"proc_1","exit_code":0,"error":null}', 'c6', NULL, 1800000005),
  ('work', 'tool', '{"question":"How often?","user_response":"Each minute"}', 'c7', NULL, 1800000005),
  ('work', 'tool', '{"todos":[]}', 'c8', NULL, 1800000005),
  ('work', 'assistant', 'The hub is polled each second.', NULL, NULL, 1800000006);

-- later two turns are added
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('work', 'user', '[IMPORTANT: Background process proc_1 completed (exit code 0).]', 1800000007),
  ('work', 'user', 'Delete the collector.', 1800000008),
  ('work', 'assistant', 'Are you sure?', 1800000009);

-- later a reply is edited, at the same length
UPDATE messages SET content = 'The hub is polled each minute.' WHERE timestamp = 1800000006;

-- later the last turn is taken back
UPDATE messages SET active = 0 WHERE timestamp >= 1800000008;
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('work', 'user', '[Note: model was just switched. INJECTED]' || char(10, 10) || 'Keep the collector.', 1800000010),
  ('work', 'assistant', 'Kept.', 1800000011);

-- later it is compacted in place, with the summary merged into the first message that is kept
UPDATE messages SET active = 0, compacted = 1 WHERE active;
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('work', 'user', 'Connect the hub in this photo.', 1800000012),
  ('work', 'user', '[PRIOR CONTEXT — INJECTED]' || char(10) || '[Note: model was just switched. INJECTED]' || char(10, 10) || 'Keep the collector.' || char(10, 10) ||
    '[END OF PRIOR CONTEXT — INJECTED]' || char(10, 10) || '[CONTEXT COMPACTION — REFERENCE ONLY] INJECTED' || char(10) || 'The hub is connected.' || char(10, 10) ||
    '--- END OF CONTEXT SUMMARY — INJECTED ---', 1800000013),
  ('work', 'assistant', 'Kept.', 1800000011),
  ('work', 'user', '[Your active task list was preserved across context compression]' || char(10) || '- INJECTED', 1800000014);

-- later come a branch, a subagent, chats and a scheduled job
UPDATE sessions SET archived = 1, estimated_cost_usd = 0.5, actual_cost_usd = 0.75 WHERE id = 'work';
INSERT INTO sessions (id, source, model_config, parent_session_id, started_at) VALUES
  ('fork', 'cli', '{"_branched_from":"work"}', 'work', 1800000020), ('helper', 'subagent', '{"_delegate_from":"work"}', 'work', 1800000021),
  ('cron_a1b2_20270115_080030', 'cron', NULL, NULL, 1800000030);
INSERT INTO sessions (id, source, user_id, session_key, chat_id, chat_type, origin_json, started_at) VALUES
  ('dm', 'telegram', '1001', 'agent:main:telegram:dm:1001', '1001', 'dm', '{"user_name":"Mira"}', 1800000040),
  ('group', 'telegram', '1001', 'agent:main:telegram:group:-55', '-55', 'group', '{"user_name":"Mira","chat_name":"Garden"}', 1800000050);
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('fork', 'user', 'Connect the hub in this photo.', 1800000020),
  ('fork', 'assistant', '[CONTEXT COMPACTION — REFERENCE ONLY] INJECTED' || char(10) || 'The hub is connected, so far.', 1800000020),
  ('fork', 'assistant', 'Kept.', 1800000020),
  ('fork', 'user', 'Try MQTT instead.', 1800000022),
  ('helper', 'user', 'Find the hub''s manual.', 1800000023),
  ('cron_a1b2_20270115_080030', 'user', '[IMPORTANT: You are running as a scheduled cron job. INJECTED "[SILENT]" INJECTED]' || char(10, 10) ||
    '## Script Output' || char(10) || '```' || char(10) || 'INJECTED' || char(10) || '```' || char(10, 10) || 'Check the disks [all of them].', 1800000031),
  ('cron_a1b2_20270115_080030', 'assistant', '[SILENT]', 1800000032),
  ('dm', 'user', '[IMPORTANT: The user has invoked the "water" skill, INJECTED]' || char(10, 10) ||
    'INJECTED alongside the skill invocation: the ferns' || char(10, 10) || '[Runtime note: INJECTED]', 1800000041),
  ('group', 'user', '[Recent channel messages]' || char(10) || 'INJECTED' || char(10, 10) || '[New message]' || char(10) || '[Tom] Who has the key?', 1800000051);
