-- Readers on a cluster. The workers run a view's query as the reader, on the shards of its table.

-- name: grantees
SELECT coalesce(rolname::text, 'public'), count(*) = %(columns)s
FROM pg_attribute CROSS JOIN aclexplode(attacl) LEFT JOIN pg_roles r ON r.oid = grantee
WHERE attrelid = %(table)s::regclass AND NOT attisdropped
GROUP BY rolname;

-- name: grant
-- By column, so that the reader cannot select the system columns.
GRANT USAGE ON SCHEMA pgveil TO {role};
GRANT SELECT ({key}, item{and_values}) ON {release} TO {role};

-- name: revoke
REVOKE ALL ON {release} FROM {role};

-- name: on_workers
-- The first value that a query gives on each.
SELECT format('%%s:%%s', nodename, nodeport), success, result
FROM run_command_on_workers(format('SELECT pgveil.first_value(%%L)', %(query)s::text), false)
ORDER BY 1;

-- name: readable
-- On a worker: a shard on which the role has a privilege that the coordinator does not know of, or
-- would get one on a new shard. Citus leaves the schema public out of a shard's name.
SELECT name
FROM (SELECT CASE o.schema WHEN 'public' THEN 'public.' ELSE '' END
                 || shard_name(logicalrelid, shardid) AS name, logicalrelid AS whole
      FROM pg_dist_shard, pg_identify_object('pg_class'::regclass, logicalrelid, 0) AS o
      WHERE o.schema = 'pgveil' OR o.identity = ANY ({tables})) AS s,
     pg_roles r
WHERE pg_has_role({role}, r.oid, 'MEMBER')
  AND (has_table_privilege(r.oid, to_regclass(name), 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')
       OR EXISTS (SELECT FROM generate_series(-6, -1) AS number
                  WHERE has_column_privilege(r.oid, to_regclass(name), number::smallint, 'SELECT'))
       OR has_any_column_privilege(r.oid, to_regclass(name), 'SELECT')
          AND NOT has_any_column_privilege(r.oid, whole, 'SELECT'))
UNION ALL
SELECT 'new tables, by default privileges' FROM pg_default_acl, aclexplode(defaclacl)
WHERE defaclrole = current_user::regrole AND defaclobjtype = 'r' AND grantee <> defaclrole
  AND defaclnamespace IN (0, to_regnamespace('pgveil'))
  AND (grantee = 0 OR pg_has_role({role}, grantee, 'MEMBER'))
LIMIT 1;
