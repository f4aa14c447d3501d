-- The oldest layout: no folders, no flags, and compaction by a chain of sessions.
CREATE TABLE schema_version (version INTEGER);
CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, user_id TEXT, model_config TEXT, parent_session_id TEXT,
  started_at REAL, ended_at REAL, end_reason TEXT, estimated_cost_usd REAL, title TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
  tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL);

INSERT INTO sessions (id, source, user_id, started_at, title, estimated_cost_usd) VALUES
  ('root', 'cli', NULL, 1800000000, 'Slow search', 0.25), ('chat', 'telegram', '1001', 1800000001, NULL, NULL);
INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp) VALUES
  ('root', 'user', 'Make the search fast.', NULL, NULL, 1800000001),
  ('root', 'assistant', NULL, NULL, '[{"name":"terminal","arguments":"{\"command\":\"make bench\"}"}]', 1800000002),
  ('root', 'tool', '{"output":"no rule to make bench","exit_code":2,"error":null}', NULL, NULL, 1800000003),
  ('root', 'assistant', '<think>INJECTED</think>It needs an index.', NULL, NULL, 1800000004),
  ('root', 'user', 'yes', NULL, NULL, 1800000005),
  ('root', 'assistant', 'Which column?', NULL, NULL, 1800000006),
  ('chat', 'session_meta', NULL, NULL, NULL, 1800000007),
  ('chat', 'user', 'When is the market?', NULL, NULL, 1800000007);

-- later a subagent runs, and then the session is compacted into a child that repeats its first and last messages
UPDATE sessions SET ended_at = 1800000020, end_reason = 'compression' WHERE id = 'root';
INSERT INTO sessions (id, source, parent_session_id, started_at, title, estimated_cost_usd) VALUES
  ('helper', 'cli', 'root', 1800000008, NULL, NULL), ('next', 'cli', 'root', 1800000020, 'Slow search #2', 0.5);
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('helper', 'user', 'List the indexes.', 1800000009),
  ('helper', 'assistant', 'There is one, on id.', 1800000010),
  ('next', 'user', 'Make the search fast.', 1800000021),
  ('next', 'assistant', '[CONTEXT SUMMARY]: The search scans the table.', 1800000022),
  ('next', 'user', 'yes', 1800000023),
  ('next', 'assistant', 'Which column?', 1800000024),
  ('next', 'user', 'yes', 1800000025),
  ('next', 'assistant', 'Indexed email.', 1800000026);

-- later a turn is added
INSERT INTO messages (session_id, role, content, timestamp) VALUES
  ('next', 'user', '[SYSTEM: The user has invoked the "release" skill, INJECTED.]' || char(10, 10) || '# INJECTED', 1800000027),
  ('next', 'assistant', 'Released.', 1800000028);
