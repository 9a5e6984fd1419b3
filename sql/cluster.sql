-- All that is particular to Citus: where a job's tables are put.

-- name: has_citus
SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus');

-- name: is_distributed
-- A job stays where its list of items was created.
SELECT CASE WHEN to_regclass(%(items)s) IS NULL
            THEN EXISTS (SELECT FROM pg_dist_node WHERE groupid > 0 AND noderole = 'primary')
            ELSE EXISTS (SELECT FROM pg_dist_partition
                         WHERE logicalrelid = to_regclass(%(items)s) AND repmodel = 't') END;

-- name: begin
-- A transaction that changes a reference table with foreign keys needs one connection to each worker.
SELECT set_config('citus.multi_shard_modify_mode', 'sequential', true),
       set_config('citus.propagate_set_commands', 'local', true),
       set_config('citus.enable_unsafe_triggers', 'on', true),
       set_config('citus.max_intermediate_result_size', '-1', true);
SET LOCAL search_path = pg_catalog, pg_temp;

-- name: settings
-- The workers get only what is SET LOCAL. They must compare and write values as this connection does.
SELECT name, current_setting(name)
FROM unnest(ARRAY['work_mem', 'jit', 'parallel_tuple_cost', 'pgveil.is_job', 'DateStyle', 'TimeZone',
                  'IntervalStyle', 'extra_float_digits', 'standard_conforming_strings',
                  'idle_in_transaction_session_timeout']) AS name;

-- name: set
SET LOCAL {setting} = {text};

-- name: share_functions
-- Citus gives the workers only those that were created after it.
SELECT create_distributed_function(oid) FROM pg_proc
WHERE pronamespace = 'pgveil'::regnamespace
  AND oid NOT IN (SELECT objid FROM pg_dist_object WHERE classid = 'pg_proc'::regclass);

-- name: placements
-- Of those of these tables that are distributed.
SELECT logicalrelid::text, attname::text, {fragment.declaration}, colocationid
FROM unnest(%(tables)s::text[]) WITH ORDINALITY AS t (name, place)
JOIN pg_dist_partition ON logicalrelid = to_regclass(name) AND partmethod = 'h'
JOIN pg_attribute ON attrelid = logicalrelid
WHERE attname = column_to_column_name(logicalrelid, partkey) ORDER BY place;

-- name: describe
SELECT shardcount,
       ARRAY(SELECT logicalrelid::text FROM pg_dist_partition p JOIN pg_class ON oid = logicalrelid
             WHERE p.colocationid = c.colocationid AND relnamespace <> 'pgveil'::regnamespace
               AND NOT relispartition ORDER BY 1)
FROM pg_dist_colocation c WHERE colocationid = %(colocation)s;

-- name: key_columns
SELECT attname::text, {fragment.declaration}
FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attname ~ '^key_[0-9]+$'
ORDER BY attnum;

-- name: can_hash
-- It fails for a type without a hash function.
SELECT hash_record(ROW(value)) IS NOT NULL AND NOT EXISTS (
    SELECT FROM pg_collation
    WHERE NOT collisdeterministic AND oid = pg_collation_for(value::text)::regcollation)
FROM (SELECT NULL::{declaration} OFFSET 0) AS key (value);

-- name: is_on_coordinator
SELECT EXISTS (SELECT FROM pg_dist_shard JOIN pg_dist_placement USING (shardid)
               WHERE logicalrelid = %(table)s::regclass AND groupid = 0);

-- name: estimate_rows
SELECT coalesce(sum(result::real) FILTER (WHERE success), 0)
FROM run_command_on_shards(%(name)s::regclass, 'SELECT reltuples FROM pg_class WHERE oid = %L::regclass');

-- name: distribute
SELECT create_distributed_table(%(table)s::regclass, %(column)s, colocate_with => %(beside)s);

-- name: replicate
SELECT create_reference_table(%(table)s::regclass);

-- name: undistribute
SELECT undistribute_table(%(table)s::regclass);

-- name: foreign_keys
SELECT conname::text, pg_get_constraintdef(oid) FROM pg_constraint
WHERE conrelid = %(table)s::regclass AND contype = 'f';

-- name: drop_key
ALTER TABLE {table} DROP CONSTRAINT {constraint};

-- name: add_key
ALTER TABLE {table} ADD {definition};

-- name: colocate
-- No shard would take a line without a key.
DROP TABLE IF EXISTS {tmp.colocated};
CREATE UNLOGGED TABLE {tmp.colocated} ({columns});
INSERT INTO {tmp.colocated} SELECT * FROM {source_lines} AS s WHERE ROW({key}) IS NOT NULL;
ANALYZE {tmp.colocated};

-- name: mark
DROP TABLE IF EXISTS {marker};
CREATE UNLOGGED TABLE {marker} AS SELECT true AS is_loaded;

-- name: is_marked
SELECT bool_and(success AND result = '1')
FROM run_command_on_placements(%(table)s::regclass, 'SELECT count(*) FROM %s');
