-- name: settings
-- Values are written the same way whatever the role's or the server's settings.
SET LOCAL DateStyle = ISO;
SET LOCAL TimeZone = UTC;
SET LOCAL IntervalStyle = postgres;
SET LOCAL bytea_output = hex;
SET LOCAL extra_float_digits = 1;

-- name: shape
-- No rows, only the names and types of the view's columns.
SELECT * FROM {view} LIMIT 0;

-- name: rows
-- The view's rows as CSV.
COPY (SELECT {cells} FROM {view} AS release ORDER BY {order}) TO STDOUT (FORMAT csv);

-- name: header
-- One row of CSV.
COPY (SELECT {cells}) TO STDOUT (FORMAT csv);

-- name: guarded
-- The text, behind a mark if a spreadsheet would run it. A number or a lone sign is safe.
-- The first test spares most text the regular expressions, whose escapes are
-- the full-width = + - and @.
CASE
    WHEN {text} COLLATE "C" BETWEEN '0' AND ':' OR {text} COLLATE "C" BETWEEN 'A' AND '~'
    THEN {text}
    WHEN {text} COLLATE "C" !~ '^(\s*[-+=@\uFF1D\uFF0B\uFF0D\uFF20]|[\t\r])'
        OR {text} COLLATE "C" ~ '^ *[-+](([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?)? *$'
    THEN {text}
    ELSE {mark} || {text}
END

-- name: items
-- Each released item once.
SELECT DISTINCT {item}::text COLLATE "C" FROM {view} AS release;

-- name: baskets
-- A line for each transaction. No item holds white space, so no item is escaped; the one line
-- that COPY quotes all the same, \. alone, gets a form feed that is easy to take off again.
COPY (
    SELECT array_to_string(array_agg(DISTINCT {item} ORDER BY {item})::text[], ' ')
    FROM {view} AS release
    GROUP BY {keys}
    ORDER BY {keys}
) TO STDOUT (FORMAT csv, DELIMITER E'\t', QUOTE E'\f');

-- name: digits
-- The most digits that a numeric column has before and after the point, and whether all its
-- values are finite.
SELECT
    coalesce(length(trunc(max(abs({column})))::text), 1),
    coalesce(max(scale({column})), 0),
    coalesce(max(abs({column})) < 'Infinity', true)
FROM {view} AS release;

-- name: within
-- Whether all of a column's values lie between two bounds.
SELECT coalesce(min({column}) >= {low} AND max({column}) <= {high}, true) FROM {view} AS release;
