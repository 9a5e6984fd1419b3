-- The view that readers query.

-- name: name
SELECT format('released.%I', %(name)s::text);

-- name: definition
-- Empty for a relation that is not a view. Without the spacing and the qualifiers, which vary with
-- the server's version and the search path.
SELECT regexp_replace(coalesce(pg_get_viewdef(oid), ''), '\s|pgveil\.|job_\d+_release\w*\.', '', 'g')
FROM pg_class WHERE relnamespace = 'released'::regnamespace AND relname = %(name)s::text;

-- name: define
CREATE OR REPLACE VIEW {view} AS SELECT {columns} FROM {release};

-- name: pool
(SELECT {columns} FROM {release} {and_strays});

-- name: strays
-- The rows of a partner's view that the release lacks.
UNION ALL
SELECT {key}, item{and_nulls} FROM {view} AS v ({key}, item)
WHERE NOT EXISTS (SELECT 1 FROM {release} r WHERE {r.key = v.key} AND r.item {item_equals} v.item);

-- name: drop
DROP VIEW IF EXISTS {view};

-- name: grantees
-- Everyone but the owner. No role can be named "public", which means PUBLIC even in quotes.
SELECT coalesce(rolname::text, 'public'), bool_or(privilege_type = 'SELECT')
FROM pg_class c CROSS JOIN aclexplode(relacl) LEFT JOIN pg_roles r ON r.oid = grantee
WHERE c.relnamespace = 'released'::regnamespace AND relname = %(name)s::text AND grantee <> relowner
GROUP BY rolname;

-- name: grant
GRANT SELECT ON {view} TO {role};

-- name: revoke
REVOKE ALL ON {view} FROM {role};

-- name: can_use_schema
SELECT has_schema_privilege(%(role)s::name, 'released', 'USAGE');

-- name: grant_schema
GRANT USAGE ON SCHEMA released TO {role};
