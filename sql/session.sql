-- Settings for pgveil's own connection. None needs a superuser.

-- name: pin
-- On the user's search path, whoever may create in "public" could plant a function or an operator
-- that these statements would then call.
SET search_path = pg_catalog, pg_temp;
SET standard_conforming_strings = on;

-- name: unpin
-- For the user's own names and SQL. What runs meanwhile must name the schema of all that it calls.
SET search_path TO DEFAULT;
SET standard_conforming_strings TO DEFAULT;

-- name: equality_operators
-- Those of types from extensions, such as citext. A plain = would not find them.
SELECT format_type(opcintype, NULL), format('OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname)
FROM pg_opclass
JOIN pg_am am ON am.oid = opcmethod
JOIN pg_amop ON (amopfamily, amoplefttype, amoprighttype) = (opcfamily, opcintype, opcintype)
JOIN pg_operator o ON o.oid = amopopr
WHERE amname = 'btree' AND opcdefault AND amopstrategy = 3
  AND oprnamespace <> 'pg_catalog'::regnamespace;

-- name: time_zone
SHOW TimeZone;

-- name: set_time_zone
SELECT set_config('TimeZone', %(zone)s, true);

-- name: configure
-- work_mem is only ever raised. Keys and items pass through text, so its formats are pinned.
SELECT set_config(name, '64MB', false) FROM pg_settings
WHERE CASE WHEN name = 'work_mem' THEN setting::bigint < 65536 END;
SELECT set_config('jit', 'off', false),
       set_config('parallel_tuple_cost', '0.01', false),
       set_config('pgveil.is_job', 'on', false),  -- the release's triggers are for other writers
       set_config('cursor_tuple_fraction', '1', false),
       set_config('DateStyle', 'ISO', false),
       set_config('extra_float_digits', '1', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('idle_in_transaction_session_timeout', '0', false);

-- name: watch_client
-- Without it, the backend of a killed run finishes its statement and holds the job's lock so long.
-- Some platforms do not have the setting.
DO $$ BEGIN
    PERFORM set_config('client_connection_check_interval', '100ms', false); EXCEPTION
    WHEN invalid_parameter_value THEN NULL; END $$;

-- name: one_snapshot
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;

-- name: commit_and_go_on
COMMIT AND CHAIN;

-- name: read_only
-- Inside a savepoint, this ends with it.
SET TRANSACTION READ ONLY;

-- name: lock_timeout
SHOW lock_timeout;

-- name: set_lock_timeout
SELECT set_config('lock_timeout', %(timeout)s, true);

-- name: nondeterministic_collations
SELECT oid::regcollation::text FROM pg_collation WHERE NOT collisdeterministic;
