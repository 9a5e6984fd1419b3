"""The shared catalogue: jobs, runs, sources, releases and policies."""

from alembic import op

revision = "0001"
down_revision = None

_DDL = """
CREATE TABLE pgveil.jobs (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    -- Salts the policy hash and seeds the landing points of "chance".
    secret bytea NOT NULL CONSTRAINT secret_is_32_bytes CHECK (length(secret) = 32)
)

CREATE TABLE pgveil.runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id integer NOT NULL REFERENCES pgveil.jobs ON DELETE CASCADE,
    started_at timestamptz NOT NULL,
    finished_at timestamptz,
    outcome text NOT NULL CONSTRAINT outcome_is_known
        CHECK (outcome IN ('running', 'published', 'unchanged', 'failed', 'interrupted')),
    policy_hash text NOT NULL,
    counts jsonb,
    phases json,  -- not jsonb, which would lose their order
    error text,
    UNIQUE (job_id, id)
)

-- The source as last loaded, by any command.
CREATE TABLE pgveil.sources (
    job_id integer PRIMARY KEY REFERENCES pgveil.jobs ON DELETE CASCADE,
    shape jsonb NOT NULL,
    fingerprint text,
    digest numeric NOT NULL,
    transactions bigint NOT NULL,
    items integer NOT NULL,
    rows bigint NOT NULL,
    skipped bigint NOT NULL,
    CONSTRAINT source_is_not_empty CHECK (transactions > 0 AND rows >= transactions)
)

CREATE TABLE pgveil.releases (
    job_id integer PRIMARY KEY REFERENCES pgveil.jobs ON DELETE CASCADE,
    run_id bigint NOT NULL,
    shape jsonb NOT NULL,
    source_digest numeric NOT NULL,
    source_transactions bigint NOT NULL,
    ledger_size bigint NOT NULL,
    -- Any row may differ from the source, so the next run compares them all.
    stale boolean NOT NULL,
    view_definition text NOT NULL,
    readers text[] NOT NULL,
    effect jsonb NOT NULL,
    FOREIGN KEY (job_id, run_id) REFERENCES pgveil.runs (job_id, id)
)

CREATE TABLE pgveil.sensitivities (
    job_id integer REFERENCES pgveil.jobs ON DELETE CASCADE,
    item integer,
    name text NOT NULL,
    sensitivity numeric NOT NULL CONSTRAINT sensitivity_is_not_negative CHECK (sensitivity >= 0),
    PRIMARY KEY (job_id, item)
)

-- The names in the data that count as each restrictive item.
CREATE TABLE pgveil.spellings (
    job_id integer,
    name text COLLATE "C",
    item integer NOT NULL,
    PRIMARY KEY (job_id, name),
    UNIQUE (job_id, item, name),
    FOREIGN KEY (job_id, item) REFERENCES pgveil.sensitivities ON DELETE CASCADE
)

CREATE TABLE pgveil.patterns (
    job_id integer REFERENCES pgveil.jobs ON DELETE CASCADE,
    pattern integer,
    label text NOT NULL,
    PRIMARY KEY (job_id, pattern)
)

CREATE TABLE pgveil.pattern_items (
    job_id integer,
    pattern integer,
    item integer,
    PRIMARY KEY (job_id, pattern, item),
    UNIQUE (job_id, item, pattern),
    FOREIGN KEY (job_id, pattern) REFERENCES pgveil.patterns ON DELETE CASCADE,
    FOREIGN KEY (job_id, item) REFERENCES pgveil.sensitivities ON DELETE CASCADE
)

CREATE TABLE pgveil.targets (
    job_id integer,
    pattern integer,
    target integer,
    kind text NOT NULL
        CONSTRAINT kind_is_known CHECK (kind IN ('count', 'share', 'chance', 'confidence')),
    numerator numeric NOT NULL,
    denominator numeric NOT NULL,
    antecedent integer[],
    PRIMARY KEY (job_id, pattern, target),
    FOREIGN KEY (job_id, pattern) REFERENCES pgveil.patterns ON DELETE CASCADE,
    CONSTRAINT target_is_positive CHECK (numerator > 0 AND denominator > 0),
    CONSTRAINT rule_has_sides CHECK ((kind = 'confidence') = (antecedent IS NOT NULL))
)

-- Fires on every write to a release table. A run clears the mark that its own writes leave.
CREATE FUNCTION pgveil.mark_stale() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pgveil.releases SET stale = true WHERE job_id = TG_ARGV[0]::integer AND NOT stale;
    RETURN NULL;
END $$
"""


def upgrade() -> None:
    for statement in _DDL.split("\n\n"):
        op.execute(statement)
