CREATE TABLE loans (id bigint PRIMARY KEY, tool_id bigint NOT NULL, due_at timestamptz NOT NULL);
