-- Reading the view for an export.

-- name: settings
-- Values are written the same way whatever the role's or the server's settings.
SET LOCAL DateStyle = ISO;
SET LOCAL TimeZone = UTC;
SET LOCAL IntervalStyle = postgres;
SET LOCAL bytea_output = hex;
SET LOCAL extra_float_digits = 1;

-- name: shape
-- No rows, only the names and types of the view's columns.
SELECT * FROM {view} AS release LIMIT 0;

-- name: rows
-- The view's rows as CSV.
COPY (SELECT {columns} FROM {view} AS release ORDER BY {order}) TO STDOUT (FORMAT csv);

-- name: header
-- One row of CSV.
COPY (SELECT {columns}) TO STDOUT (FORMAT csv);

-- name: items
-- Each released item once.
SELECT DISTINCT {fragment.as_text} FROM {view} AS release;

-- name: baskets
-- A line for each transaction. No item holds white space, so no item is escaped; the one line
-- that COPY quotes all the same, \. alone, gets a form feed that is easy to take off again.
COPY (
    SELECT array_to_string(array_agg(DISTINCT {column} ORDER BY {column})::text[], ' ')
    FROM {view} AS release
    GROUP BY {order}
    ORDER BY {order}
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
