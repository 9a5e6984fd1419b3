-- What "chance" needs to know of whole transactions. They are numbered from 0 in the key's order, as
-- the baskets are, and each list of numbers is packed as 32-bit integers.

-- name: new_transactions
SELECT coalesce(string_agg(int4send(number), ''), '')
FROM {fragment.numbered} AS t JOIN {fragment.new_transactions} AS n ON {n.key = t.key};

-- name: by_key_column
SELECT {column}::text COLLATE "C", string_agg(int4send(number), '')
FROM {fragment.numbered} AS t GROUP BY 1 ORDER BY 1;

-- name: is_constant
-- Whether a released column nearly always has one value for all lines of a transaction.
SELECT count(*) FILTER (WHERE varies) <= %(exceptions)s * count(*)
FROM (SELECT min({column}::text COLLATE "C") <> max({column}::text COLLATE "C") AS varies
      FROM {lines} GROUP BY {key} HAVING count(*) > 1 ORDER BY {key} LIMIT %(sample)s) AS t;

-- name: by_released_column
SELECT value, string_agg(int4send(number), '')
FROM (SELECT (row_number() OVER (ORDER BY {key}) - 1)::integer AS number,
             coalesce(min({column}::text COLLATE "C"), '') AS value
      FROM {lines} GROUP BY {key}) AS t
GROUP BY value ORDER BY value;
