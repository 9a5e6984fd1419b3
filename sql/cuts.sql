-- What "chance" needs to know of whole transactions. They are numbered from 0 in the key's order, as
-- the baskets are, and each list of numbers is packed as 32-bit integers.

-- name: numbers
-- Of those that a relation of keys has.
SELECT coalesce(string_agg(int4send(number), ''), '')
FROM {fragment.numbered} AS t JOIN {key_table} AS n ON {n.key = t.key};

-- name: by_key_column
SELECT {fragment.as_text}, string_agg(int4send(number), '')
FROM {fragment.numbered} AS t GROUP BY 1 ORDER BY 1;

-- name: survey_column
-- From the first lines: is it constant within nearly all transactions, and mostly a positive number?
SELECT count(*) FILTER (WHERE varies) <= 0.01 * count(*) FILTER (WHERE lines > 1),
       coalesce(sum(positive) > 0.5 * sum(lines), false)
FROM (SELECT count(*) AS lines, min(value) <> max(value) AS varies,
             count(*) FILTER (WHERE value ~ '^ *[0-9.,]*[1-9][0-9.,]* *$') AS positive
      FROM (SELECT {key}, {fragment.as_text} AS value
            FROM {upcoming} AS u ORDER BY {key} LIMIT 100000) AS sample
      GROUP BY {key}) AS transactions;

-- name: by_released_column
SELECT value, string_agg(int4send(number), '')
FROM (SELECT (row_number() OVER (ORDER BY {key}) - 1)::integer AS number,
             coalesce(min({column}::text COLLATE "C"), '') AS value
      FROM {rows} AS l GROUP BY {key}) AS t
GROUP BY value ORDER BY value;

-- name: recounted
SELECT cut, items, support FROM {recounts}
WHERE dimension = %(dimension)s AND cut = ANY (%(cuts)s::text[]);
