-- Readers on a cluster. The workers run a view's query as the reader, on the shards of its table.

-- name: grantees
SELECT DISTINCT coalesce(rolname::text, 'public')
FROM pg_attribute CROSS JOIN aclexplode(attacl) LEFT JOIN pg_roles r ON r.oid = grantee
WHERE attrelid = %(table)s::regclass AND NOT attisdropped;

-- name: grant_schema
GRANT USAGE ON SCHEMA pgveil TO {role};

-- name: grant
-- By column, so that the reader cannot select the system columns.
GRANT SELECT ({key}, item{and_values}) ON {release} TO {role};

-- name: revoke
REVOKE ALL ON {release} FROM {role};

-- name: on_workers
-- The first value that a query gives on each.
SELECT format('%s:%s', nodename, nodeport), success, result
FROM run_command_on_workers(format('SELECT pgveil.first_value(%L)', %(query)s::text), false)
ORDER BY 1;

-- name: readable
-- On a worker: a shard on which the role has a privilege that the coordinator does not know of, or
-- would get one on a new shard, or such a view. Citus leaves the schema public out of a shard's name.
WITH RECURSIVE shards AS (
    SELECT CASE o.schema WHEN 'public' THEN 'public.' ELSE '' END
               || shard_name(logicalrelid, shardid) AS name,
           logicalrelid AS whole, o.identity ~ '^pgveil[.]job_[0-9]+_release' AS is_release
    FROM pg_dist_shard, pg_identify_object('pg_class'::regclass, logicalrelid, 0) AS o
    WHERE o.schema = 'pgveil' OR o.identity = ANY ({table_names})
), above (oid, is_view) AS (
    (SELECT to_regclass(name)::oid, false FROM shards
     UNION SELECT whole, false FROM shards WHERE NOT is_release)
    UNION SELECT upper, true FROM above JOIN {fragment.rests_on} AS r ON lower = oid
)
SELECT name FROM shards, pg_roles r
WHERE pg_has_role({role}, r.oid, 'MEMBER')
  AND (has_table_privilege(r.oid, to_regclass(name), 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')
       OR EXISTS (SELECT FROM generate_series(-6, -1) AS number
                  WHERE has_column_privilege(r.oid, to_regclass(name), number::smallint, 'SELECT'))
       OR has_any_column_privilege(r.oid, to_regclass(name), 'SELECT')
          AND NOT has_any_column_privilege(r.oid, whole, 'SELECT'))
UNION ALL
SELECT above.oid::regclass::text FROM above, pg_roles r
WHERE is_view AND pg_has_role({role}, r.oid, 'MEMBER')
  AND has_any_column_privilege(r.oid, above.oid, 'SELECT')
  AND above.oid NOT IN (SELECT objid FROM pg_dist_object WHERE classid = 'pg_class'::regclass)
UNION ALL
SELECT 'new tables, by default privileges' FROM pg_default_acl, aclexplode(defaclacl)
WHERE defaclrole = current_user::regrole AND defaclobjtype = 'r' AND grantee <> defaclrole
  AND defaclnamespace IN (0, to_regnamespace('pgveil'))
  AND (grantee = 0 OR pg_has_role({role}, grantee, 'MEMBER'))
LIMIT 1;
