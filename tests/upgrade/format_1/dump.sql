
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA pgveil;

CREATE SCHEMA released;

CREATE TYPE public.channel AS ENUM (
    'web',
    'shop'
);

CREATE FUNCTION pgveil.mark_stale() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE pgveil.releases SET stale = true WHERE job_id = TG_ARGV[0]::integer AND NOT stale;
    RETURN NULL;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE pgveil.alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_1_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_1_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_1_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_1_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_1_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE TABLE pgveil.job_1_ledger (
    key_1 bigint NOT NULL,
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_1_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_1_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_1_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_1_pending (
    key_1 bigint NOT NULL
);

CREATE TABLE pgveil.job_1_release (
    key_1 bigint NOT NULL,
    item text NOT NULL COLLATE pg_catalog."C"
);

CREATE UNLOGGED TABLE pgveil.job_1_sensitive_transactions (
    rank integer NOT NULL,
    key_1 bigint NOT NULL,
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_1_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_1_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_1_transaction_items (
    key_1 bigint NOT NULL,
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_1_transactions (
    key_1 bigint NOT NULL,
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_1_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_2_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_2_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_2_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_2_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_2_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE TABLE pgveil.job_2_ledger (
    key_1 text NOT NULL COLLATE pg_catalog."C",
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_2_lines (
    key_1 text NOT NULL COLLATE pg_catalog."C",
    item_id integer NOT NULL,
    value_d861e6b8afab text COLLATE pg_catalog."C"
);

CREATE UNLOGGED TABLE pgveil.job_2_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_2_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_2_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_2_pending (
    key_1 text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE pgveil.job_2_release (
    key_1 text COLLATE pg_catalog."C",
    item text COLLATE pg_catalog."C",
    value_d861e6b8afab text COLLATE pg_catalog."C"
);

ALTER TABLE ONLY pgveil.job_2_release REPLICA IDENTITY FULL;

CREATE UNLOGGED TABLE pgveil.job_2_sensitive_transactions (
    rank integer NOT NULL,
    key_1 text NOT NULL COLLATE pg_catalog."C",
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_2_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_2_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_2_transaction_items (
    key_1 text NOT NULL COLLATE pg_catalog."C",
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_2_transactions (
    key_1 text NOT NULL COLLATE pg_catalog."C",
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_2_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_3_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_3_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_3_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_3_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_3_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE TABLE pgveil.job_3_ledger (
    key_1 bigint NOT NULL,
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_3_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_3_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_3_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_3_pending (
    key_1 bigint NOT NULL
);

CREATE TABLE pgveil.job_3_release (
    key_1 bigint NOT NULL,
    item text NOT NULL COLLATE pg_catalog."C"
);

CREATE UNLOGGED TABLE pgveil.job_3_sensitive_transactions (
    rank integer NOT NULL,
    key_1 bigint NOT NULL,
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_3_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_3_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_3_transaction_items (
    key_1 bigint NOT NULL,
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_3_transactions (
    key_1 bigint NOT NULL,
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_3_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_4_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_4_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_4_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_4_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_4_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE TABLE pgveil.job_4_ledger (
    key_1 integer NOT NULL,
    key_2 date NOT NULL,
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_4_lines (
    key_1 integer NOT NULL,
    key_2 date NOT NULL,
    item_id integer NOT NULL,
    value_d6bcea28553e numeric(6,2),
    value_783a623924cf public.channel
);

CREATE UNLOGGED TABLE pgveil.job_4_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_4_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_4_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_4_pending (
    key_1 integer NOT NULL,
    key_2 date NOT NULL
);

CREATE TABLE pgveil.job_4_release (
    key_1 integer,
    key_2 date,
    item text COLLATE pg_catalog."C",
    value_d6bcea28553e numeric(6,2),
    value_783a623924cf public.channel
);

ALTER TABLE ONLY pgveil.job_4_release REPLICA IDENTITY FULL;

CREATE UNLOGGED TABLE pgveil.job_4_sensitive_transactions (
    rank integer NOT NULL,
    key_1 integer NOT NULL,
    key_2 date NOT NULL,
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_4_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_4_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_4_transaction_items (
    key_1 integer NOT NULL,
    key_2 date NOT NULL,
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_4_transactions (
    key_1 integer NOT NULL,
    key_2 date NOT NULL,
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_4_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_5_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_5_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_5_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_5_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_5_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE TABLE pgveil.job_5_ledger (
    key_1 text NOT NULL,
    item_id integer NOT NULL,
    retracted boolean NOT NULL,
    run_id bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_5_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_5_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_5_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_5_pending (
    key_1 text NOT NULL
);

CREATE TABLE pgveil.job_5_release (
    key_1 text NOT NULL,
    item text NOT NULL COLLATE pg_catalog."C"
);

CREATE UNLOGGED TABLE pgveil.job_5_sensitive_transactions (
    rank integer NOT NULL,
    key_1 text NOT NULL,
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_5_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_5_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_5_transaction_items (
    key_1 text NOT NULL,
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_5_transactions (
    key_1 text NOT NULL,
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_5_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_6_item_transactions (
    item_id integer NOT NULL,
    ranks integer[] NOT NULL
);
ALTER TABLE ONLY pgveil.job_6_item_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE TABLE pgveil.job_6_items (
    item_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    support integer DEFAULT 0 NOT NULL,
    CONSTRAINT job_6_items_name_check CHECK ((name <> ''::text)),
    CONSTRAINT job_6_items_support_check CHECK ((support >= 0))
)
WITH (fillfactor='50');

CREATE UNLOGGED TABLE pgveil.job_6_pattern_transactions (
    pattern integer NOT NULL,
    support integer NOT NULL,
    ranks integer[] NOT NULL,
    CONSTRAINT job_6_pattern_transactions_support_check CHECK ((support > 0))
);
ALTER TABLE ONLY pgveil.job_6_pattern_transactions ALTER COLUMN ranks SET STORAGE EXTERNAL;

CREATE UNLOGGED TABLE pgveil.job_6_pending (
    key_1 bigint NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_6_sensitive_transactions (
    rank integer NOT NULL,
    key_1 bigint NOT NULL,
    degree integer NOT NULL,
    size integer NOT NULL,
    CONSTRAINT job_6_sensitive_transactions_degree_check CHECK ((degree > 0)),
    CONSTRAINT job_6_sensitive_transactions_size_check CHECK ((size > 0))
);

CREATE UNLOGGED TABLE pgveil.job_6_transaction_items (
    key_1 bigint NOT NULL,
    item_id integer NOT NULL
);

CREATE UNLOGGED TABLE pgveil.job_6_transactions (
    key_1 bigint NOT NULL,
    size integer NOT NULL,
    digest bigint NOT NULL,
    "position" bigint,
    CONSTRAINT job_6_transactions_size_check CHECK ((size > 0))
);

CREATE TABLE pgveil.jobs (
    id integer NOT NULL,
    name text NOT NULL,
    secret bytea NOT NULL,
    CONSTRAINT secret_is_32_bytes CHECK ((length(secret) = 32))
);

ALTER TABLE pgveil.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pgveil.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE pgveil.pattern_items (
    job_id integer NOT NULL,
    pattern integer NOT NULL,
    item integer NOT NULL
);

CREATE TABLE pgveil.patterns (
    job_id integer NOT NULL,
    pattern integer NOT NULL,
    label text NOT NULL
);

CREATE TABLE pgveil.releases (
    job_id integer NOT NULL,
    run_id bigint NOT NULL,
    shape jsonb NOT NULL,
    source_digest numeric NOT NULL,
    source_transactions bigint NOT NULL,
    ledger_size bigint NOT NULL,
    stale boolean NOT NULL,
    view_definition text NOT NULL,
    readers text[] NOT NULL,
    effect jsonb NOT NULL
);

CREATE TABLE pgveil.runs (
    id bigint NOT NULL,
    job_id integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    outcome text NOT NULL,
    policy_hash text NOT NULL,
    counts jsonb,
    phases json,
    error text,
    CONSTRAINT outcome_is_known CHECK ((outcome = ANY (ARRAY['running'::text, 'published'::text, 'unchanged'::text, 'failed'::text, 'interrupted'::text])))
);

ALTER TABLE pgveil.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pgveil.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE pgveil.sensitivities (
    job_id integer NOT NULL,
    item integer NOT NULL,
    name text NOT NULL,
    sensitivity numeric NOT NULL,
    CONSTRAINT sensitivity_is_not_negative CHECK ((sensitivity >= (0)::numeric))
);

CREATE TABLE pgveil.sources (
    job_id integer NOT NULL,
    shape jsonb NOT NULL,
    fingerprint text,
    digest numeric NOT NULL,
    transactions bigint NOT NULL,
    items integer NOT NULL,
    rows bigint NOT NULL,
    skipped bigint NOT NULL,
    CONSTRAINT source_is_not_empty CHECK (((transactions > 0) AND (rows >= transactions)))
);

CREATE TABLE pgveil.spellings (
    job_id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    item integer NOT NULL
);

CREATE TABLE pgveil.targets (
    job_id integer NOT NULL,
    pattern integer NOT NULL,
    target integer NOT NULL,
    kind text NOT NULL,
    numerator numeric NOT NULL,
    denominator numeric NOT NULL,
    antecedent integer[],
    CONSTRAINT kind_is_known CHECK ((kind = ANY (ARRAY['count'::text, 'share'::text, 'chance'::text, 'confidence'::text]))),
    CONSTRAINT rule_has_sides CHECK (((kind = 'confidence'::text) = (antecedent IS NOT NULL))),
    CONSTRAINT target_is_positive CHECK (((numerator > (0)::numeric) AND (denominator > (0)::numeric)))
);

CREATE TABLE public.returns (
    member integer,
    day date,
    product text,
    price numeric(6,2),
    channel public.channel
);

CREATE TABLE public.sales (
    member integer,
    day date,
    product text,
    price numeric(6,2),
    channel public.channel
);

CREATE VIEW released.baskets AS
 SELECT job_1_release.key_1 AS transaction_id,
    job_1_release.item
   FROM pgveil.job_1_release;

CREATE VIEW released.lines AS
 SELECT job_2_release.key_1 AS "order",
    job_2_release.item AS sku,
    job_2_release.value_d861e6b8afab AS quantity
   FROM pgveil.job_2_release;

CREATE VIEW released.matrix AS
 SELECT job_3_release.key_1 AS transaction_id,
    job_3_release.item
   FROM pgveil.job_3_release;

CREATE VIEW released.query AS
 SELECT job_5_release.key_1 AS id,
    job_5_release.item AS product
   FROM pgveil.job_5_release;

CREATE VIEW released."table" AS
 SELECT job_4_release.key_1 AS member,
    job_4_release.key_2 AS day,
    job_4_release.item AS product,
    job_4_release.value_d6bcea28553e AS price,
    job_4_release.value_783a623924cf AS channel
   FROM pgveil.job_4_release;

COPY pgveil.alembic_version (version_num) FROM stdin;
0001
\.

COPY pgveil.job_1_item_transactions (item_id, ranks) FROM stdin;
1	{0,1,2,3,4,5,6,7,8,9}
7	{0,1,2,3,4,5,6,7,8,9}
\.

COPY pgveil.job_1_items (item_id, name, support) FROM stdin;
8	jam	10
10	be	1
9	tea	9
7	diapers	12
1	beer	16
5	milk	14
4	eggs	10
2	rice	15
6	salt	10
3	bread	14
\.

COPY pgveil.job_1_ledger (key_1, item_id, retracted, run_id) FROM stdin;
11	1	f	1
29	1	f	1
35	1	f	1
36	1	f	1
6	1	f	1
9	1	f	1
22	1	f	1
30	1	f	1
33	1	f	1
\.

COPY pgveil.job_1_pattern_transactions (pattern, support, ranks) FROM stdin;
0	10	{0,1,2,3,4,5,6,7,8,9}
\.

COPY pgveil.job_1_pending (key_1) FROM stdin;
\.

COPY pgveil.job_1_release (key_1, item) FROM stdin;
1	beer
1	rice
2	bread
2	eggs
3	bread
3	eggs
3	milk
4	bread
4	rice
5	milk
5	rice
5	salt
6	bread
6	diapers
7	beer
7	bread
7	eggs
7	milk
8	eggs
8	jam
8	milk
9	diapers
9	jam
10	bread
10	tea
11	bread
11	diapers
11	milk
11	tea
12	jam
12	salt
13	jam
13	milk
13	salt
14	beer
14	rice
14	salt
15	jam
15	milk
16	milk
16	rice
16	tea
17	beer
17	eggs
18	rice
19	bread
19	jam
20	diapers
20	jam
20	rice
20	salt
21	beer
21	diapers
21	rice
22	diapers
22	salt
23	eggs
23	milk
23	rice
24	eggs
24	tea
25	bread
25	eggs
25	rice
26	bread
26	eggs
26	milk
27	milk
27	rice
27	salt
28	bread
28	tea
29	diapers
29	eggs
29	rice
29	tea
30	diapers
30	jam
31	bread
31	milk
31	rice
32	beer
32	salt
33	diapers
33	salt
34	diapers
34	salt
35	bread
35	diapers
35	rice
36	bread
36	diapers
36	milk
37	jam
37	milk
37	tea
38	beer
38	jam
38	tea
39	tea
40	be
40	rice
\.

COPY pgveil.job_1_sensitive_transactions (rank, key_1, degree, size) FROM stdin;
0	11	1	5
1	29	1	5
2	35	1	4
3	36	1	4
4	6	1	3
5	9	1	3
6	21	1	3
7	22	1	3
8	30	1	3
9	33	1	3
\.

COPY pgveil.job_1_transaction_items (key_1, item_id) FROM stdin;
1	1
1	2
2	3
2	4
3	3
3	4
3	5
4	2
4	3
5	2
5	5
5	6
6	1
6	3
6	7
7	1
7	3
7	4
7	5
8	4
8	5
8	8
9	1
9	7
9	8
10	3
10	9
11	1
11	3
11	5
11	7
11	9
12	6
12	8
13	5
13	6
13	8
14	1
14	2
14	6
15	5
15	8
16	2
16	5
16	9
17	1
17	4
18	2
19	3
19	8
20	2
20	6
20	7
20	8
21	1
21	2
21	7
22	1
22	6
22	7
23	2
23	4
23	5
24	4
24	9
25	2
25	3
25	4
26	3
26	4
26	5
27	2
27	5
27	6
28	3
28	9
29	1
29	2
29	4
29	7
29	9
30	1
30	7
30	8
31	2
31	3
31	5
32	1
32	6
33	1
33	6
33	7
34	6
34	7
35	1
35	2
35	3
35	7
36	1
36	3
36	5
36	7
37	5
37	8
37	9
38	1
38	8
38	9
39	9
40	2
40	10
\.

COPY pgveil.job_1_transactions (key_1, size, digest, "position") FROM stdin;
1	2	230989803498126239	\N
2	2	4100319403368469379	\N
3	3	223877874798101955	\N
4	2	-856957181835269311	\N
5	3	3737473324925884157	\N
6	3	7162374190547195110	\N
7	4	-4139706149964582727	\N
8	3	6018354882373051933	\N
9	3	4884652356252815478	\N
10	2	1941785584795918145	\N
11	5	7352319704031191655	\N
12	2	56339565858844280	\N
13	3	-3843911085830110251	\N
14	3	-7228590952051657939	\N
15	2	-6786645748426991136	\N
16	3	-5212182402118149578	\N
17	2	-2973313961638163849	\N
18	1	4220896168002843996	\N
19	2	623073219765117237	\N
20	4	5684209309932987396	\N
21	3	-3813627020003685802	\N
22	3	-3209959786806835315	\N
23	3	-8648126013922070242	\N
24	2	-661237258072287459	\N
25	3	7068494438411618957	\N
26	3	-341374783678147539	\N
27	3	4255506323140635158	\N
28	2	3892820046026115351	\N
29	5	6637475487163337645	\N
30	3	6287694089379283174	\N
31	3	-4978420725592357557	\N
32	2	-3003509482735076213	\N
33	3	4423475604540716070	\N
34	2	-3578446087216516973	\N
35	4	-6984390191197030372	\N
36	4	-734672708353006262	\N
37	3	3290494909150720582	\N
38	3	-6468523053577328891	\N
39	1	-6202023592851547086	\N
40	2	121423576913133857	\N
\.

COPY pgveil.job_2_item_transactions (item_id, ranks) FROM stdin;
1	{0,1,2,3,4}
3	{0,1,2,3,4}
5	{0,5,6,7,8}
\.

COPY pgveil.job_2_items (item_id, name, support) FROM stdin;
8	salt	5
7	rice	8
9	tea	5
1	beer	8
5	jam	5
4	eggs	4
2	bread	5
6	milk	9
3	diapers	6
\.

COPY pgveil.job_2_ledger (key_1, item_id, retracted, run_id) FROM stdin;
o-7	1	f	2
o-17	1	f	2
o-14	3	f	2
o-14	5	t	6
o-20	5	t	6
o-10	5	t	6
o-5	5	t	6
\.

COPY pgveil.job_2_lines (key_1, item_id, value_d861e6b8afab) FROM stdin;
o-1	1	2
o-1	3	1
o-1	9	1
o-2	1	1
o-2	6	2
o-2	7	2
o-2	8	2
o-3	1	2
o-3	2	3
o-4	4	3
o-4	6	3
o-4	7	3
o-5	5	3
o-6	6	3
o-6	7	1
o-7	1	3
o-7	3	2
o-7	4	4
o-7	7	2
o-7	9	1
o-8	6	3
o-8	8	1
o-9	1	4
o-9	3	1
o-9	8	4
o-10	5	2
o-10	6	2
o-11	1	3
o-11	2	1
o-12	6	4
o-12	7	1
o-12	8	2
o-13	2	1
o-13	3	3
o-13	4	3
o-13	6	3
o-14	1	1
o-14	3	4
o-14	4	3
o-14	5	1
o-14	7	1
o-15	5	3
o-16	2	1
o-16	9	1
o-17	1	1
o-17	2	4
o-17	3	1
o-17	6	1
o-18	7	2
o-18	8	2
o-19	6	4
o-19	9	2
o-20	5	1
o-20	7	4
o-20	9	2
\.

COPY pgveil.job_2_pattern_transactions (pattern, support, ranks) FROM stdin;
0	5	{0,1,2,3,4}
1	5	{0,5,6,7,8}
\.

COPY pgveil.job_2_pending (key_1) FROM stdin;
\.

COPY pgveil.job_2_release (key_1, item, value_d861e6b8afab) FROM stdin;
o-1	beer	2
o-1	diapers	1
o-1	tea	1
o-10	milk	2
o-11	beer	3
o-11	bread	1
o-12	milk	4
o-12	rice	1
o-12	salt	2
o-13	bread	1
o-13	diapers	3
o-13	eggs	3
o-13	milk	3
o-14	beer	1
o-14	eggs	3
o-14	rice	1
o-15	jam	3
o-16	bread	1
o-16	tea	1
o-17	bread	4
o-17	diapers	1
o-17	milk	1
o-18	rice	2
o-18	salt	2
o-19	milk	4
o-19	tea	2
o-2	beer	1
o-2	milk	2
o-2	rice	2
o-2	salt	2
o-20	rice	4
o-20	tea	2
o-3	beer	2
o-3	bread	3
o-4	eggs	3
o-4	milk	3
o-4	rice	3
o-6	milk	3
o-6	rice	1
o-7	diapers	2
o-7	eggs	4
o-7	rice	2
o-7	tea	1
o-8	milk	3
o-8	salt	1
o-9	beer	4
o-9	diapers	1
o-9	salt	4
\.

COPY pgveil.job_2_sensitive_transactions (rank, key_1, degree, size) FROM stdin;
0	o-14	2	5
1	o-7	1	5
2	o-17	1	4
3	o-1	1	3
4	o-9	1	3
5	o-20	1	3
6	o-10	1	2
7	o-5	1	1
8	o-15	1	1
\.

COPY pgveil.job_2_transaction_items (key_1, item_id) FROM stdin;
o-1	1
o-1	3
o-1	9
o-10	5
o-10	6
o-11	1
o-11	2
o-12	6
o-12	7
o-12	8
o-13	2
o-13	3
o-13	4
o-13	6
o-14	1
o-14	3
o-14	4
o-14	5
o-14	7
o-15	5
o-16	2
o-16	9
o-17	1
o-17	2
o-17	3
o-17	6
o-18	7
o-18	8
o-19	6
o-19	9
o-2	1
o-2	6
o-2	7
o-2	8
o-20	5
o-20	7
o-20	9
o-3	1
o-3	2
o-4	4
o-4	6
o-4	7
o-5	5
o-6	6
o-6	7
o-7	1
o-7	3
o-7	4
o-7	7
o-7	9
o-8	6
o-8	8
o-9	1
o-9	3
o-9	8
\.

COPY pgveil.job_2_transactions (key_1, size, digest, "position") FROM stdin;
o-1	3	-6818041607554534036	0
o-10	2	-2224997777841258269	9
o-11	2	-1334941679029445782	10
o-12	3	-9181072090309799319	11
o-13	4	-6196737580410982606	12
o-14	5	-7585059424799135541	13
o-15	1	284403391038528287	14
o-16	2	-2409830010705453944	15
o-17	4	-2128303919187424716	16
o-18	2	8915614127441507540	17
o-19	2	-5322927817221664757	18
o-2	4	-4216704191996473362	1
o-20	3	9022938773541169079	19
o-3	2	1653406752135454	2
o-4	3	-1591652225512010916	3
o-5	1	8574612465331252811	4
o-6	2	-5265458173730681819	5
o-7	5	-1604298722743964182	6
o-8	2	2586915425843524040	7
o-9	3	-6460473239447168644	8
\.

COPY pgveil.job_3_item_transactions (item_id, ranks) FROM stdin;
6	{0,1,2,3,4,5,6,7,8}
7	{0,1,2,3,4,5,6,7,8}
\.

COPY pgveil.job_3_items (item_id, name, support) FROM stdin;
8	jam	3
9	eggs	4
7	diapers	9
1	bread	5
5	rice	3
4	tea	6
2	milk	4
6	beer	10
3	salt	6
\.

COPY pgveil.job_3_ledger (key_1, item_id, retracted, run_id) FROM stdin;
2	6	f	3
9	6	f	3
10	6	f	3
3	6	f	3
4	6	f	3
6	6	f	3
7	6	f	3
\.

COPY pgveil.job_3_pattern_transactions (pattern, support, ranks) FROM stdin;
0	9	{0,1,2,3,4,5,6,7,8}
\.

COPY pgveil.job_3_pending (key_1) FROM stdin;
\.

COPY pgveil.job_3_release (key_1, item) FROM stdin;
1	bread
1	milk
1	salt
2	diapers
2	rice
2	salt
2	tea
3	bread
3	diapers
3	tea
4	bread
4	diapers
4	salt
5	jam
5	rice
6	bread
6	diapers
6	eggs
7	diapers
7	eggs
7	rice
8	salt
9	diapers
9	eggs
9	jam
9	tea
10	diapers
10	milk
10	salt
10	tea
11	beer
11	diapers
11	salt
12	bread
12	jam
13	beer
13	eggs
14	milk
14	tea
15	beer
15	diapers
15	milk
15	tea
\.

COPY pgveil.job_3_sensitive_transactions (rank, key_1, degree, size) FROM stdin;
0	2	1	5
1	9	1	5
2	10	1	5
3	3	1	4
4	4	1	4
5	6	1	4
6	7	1	4
7	15	1	4
8	11	1	3
\.

COPY pgveil.job_3_transaction_items (key_1, item_id) FROM stdin;
1	1
1	2
1	3
2	3
2	4
2	5
2	6
2	7
3	1
3	4
3	6
3	7
4	1
4	3
4	6
4	7
5	5
5	8
6	1
6	6
6	7
6	9
7	5
7	6
7	7
7	9
8	3
9	4
9	6
9	7
9	8
9	9
10	2
10	3
10	4
10	6
10	7
11	3
11	6
11	7
12	1
12	8
13	6
13	9
14	2
14	4
15	2
15	4
15	6
15	7
\.

COPY pgveil.job_3_transactions (key_1, size, digest, "position") FROM stdin;
1	3	8168779167250417325	\N
2	5	-1973527991614984618	\N
3	4	-2918286177430812075	\N
4	4	-4826790810261774986	\N
5	2	-4292906961952101398	\N
6	4	-6576388155267145247	\N
7	4	-2800974576766635320	\N
8	1	8688409410894503648	\N
9	5	-5683836895112476504	\N
10	5	-6109189864239043746	\N
11	3	-5114000212956473272	\N
12	2	8545403880086227398	\N
13	2	1399289885990694604	\N
14	2	-4688622611926189067	\N
15	4	6354741102934440889	\N
\.

COPY pgveil.job_4_item_transactions (item_id, ranks) FROM stdin;
1	{0,1,2,3,4,5,6,7}
3	{0,1,2,3,4,5,6,7}
\.

COPY pgveil.job_4_items (item_id, name, support) FROM stdin;
8	salt	10
9	tea	4
7	rice	5
1	beer	9
5	jam	4
4	eggs	4
2	bread	6
6	milk	4
3	diapers	11
\.

COPY pgveil.job_4_ledger (key_1, key_2, item_id, retracted, run_id) FROM stdin;
0	2026-03-01	3	f	4
2	2026-03-03	3	f	4
3	2026-03-01	3	f	4
3	2026-03-03	3	f	4
0	2026-03-03	3	f	4
1	2026-03-01	3	f	4
2	2026-03-02	3	f	4
4	2026-03-04	3	f	4
\.

COPY pgveil.job_4_lines (key_1, key_2, item_id, value_d6bcea28553e, value_783a623924cf) FROM stdin;
0	2026-03-01	1	5.50	shop
0	2026-03-01	2	7.50	web
0	2026-03-01	3	2.50	web
0	2026-03-01	7	8.50	web
0	2026-03-01	8	3.50	shop
1	2026-03-01	1	9.50	shop
1	2026-03-01	3	4.50	web
1	2026-03-01	8	6.50	shop
2	2026-03-01	1	8.50	web
2	2026-03-01	9	7.50	shop
3	2026-03-01	1	9.50	shop
3	2026-03-01	2	4.50	web
3	2026-03-01	3	2.50	shop
3	2026-03-01	5	3.50	web
3	2026-03-01	8	5.50	shop
4	2026-03-01	3	5.50	shop
4	2026-03-01	4	3.50	shop
4	2026-03-01	8	2.50	web
0	2026-03-02	7	9.50	shop
1	2026-03-02	3	3.50	web
1	2026-03-02	7	5.50	shop
2	2026-03-02	1	4.50	web
2	2026-03-02	3	8.50	shop
2	2026-03-02	8	6.50	shop
3	2026-03-02	8	9.50	web
4	2026-03-02	5	9.50	web
0	2026-03-03	1	9.50	web
0	2026-03-03	3	5.50	web
0	2026-03-03	6	5.50	web
0	2026-03-03	8	3.50	web
1	2026-03-03	2	8.50	web
1	2026-03-03	7	7.50	shop
1	2026-03-03	9	7.50	web
2	2026-03-03	1	6.50	shop
2	2026-03-03	3	3.50	shop
2	2026-03-03	5	4.50	web
2	2026-03-03	6	7.50	shop
2	2026-03-03	8	2.50	shop
3	2026-03-03	1	5.50	web
3	2026-03-03	2	7.50	web
3	2026-03-03	3	4.50	shop
3	2026-03-03	6	1.50	web
3	2026-03-03	8	4.50	shop
4	2026-03-03	5	4.50	web
0	2026-03-04	4	5.50	web
0	2026-03-04	7	9.50	web
0	2026-03-04	9	5.50	shop
1	2026-03-04	3	5.50	shop
1	2026-03-04	4	3.50	shop
2	2026-03-04	2	8.50	shop
2	2026-03-04	4	2.50	web
3	2026-03-04	2	7.50	web
3	2026-03-04	8	5.50	web
3	2026-03-04	9	1.50	web
4	2026-03-04	1	1.50	shop
4	2026-03-04	3	3.50	web
4	2026-03-04	6	9.50	shop
\.

COPY pgveil.job_4_pattern_transactions (pattern, support, ranks) FROM stdin;
0	8	{0,1,2,3,4,5,6,7}
\.

COPY pgveil.job_4_pending (key_1, key_2) FROM stdin;
\.

COPY pgveil.job_4_release (key_1, key_2, item, value_d6bcea28553e, value_783a623924cf) FROM stdin;
0	2026-03-01	beer	5.50	shop
0	2026-03-01	bread	7.50	web
0	2026-03-01	rice	8.50	web
0	2026-03-01	salt	3.50	shop
0	2026-03-02	rice	9.50	shop
0	2026-03-03	beer	9.50	web
0	2026-03-03	milk	5.50	web
0	2026-03-03	salt	3.50	web
0	2026-03-04	eggs	5.50	web
0	2026-03-04	rice	9.50	web
0	2026-03-04	tea	5.50	shop
1	2026-03-01	beer	9.50	shop
1	2026-03-01	salt	6.50	shop
1	2026-03-02	diapers	3.50	web
1	2026-03-02	rice	5.50	shop
1	2026-03-03	bread	8.50	web
1	2026-03-03	rice	7.50	shop
1	2026-03-03	tea	7.50	web
1	2026-03-04	diapers	5.50	shop
1	2026-03-04	eggs	3.50	shop
2	2026-03-01	beer	8.50	web
2	2026-03-01	tea	7.50	shop
2	2026-03-02	beer	4.50	web
2	2026-03-02	salt	6.50	shop
2	2026-03-03	beer	6.50	shop
2	2026-03-03	jam	4.50	web
2	2026-03-03	milk	7.50	shop
2	2026-03-03	salt	2.50	shop
2	2026-03-04	bread	8.50	shop
2	2026-03-04	eggs	2.50	web
3	2026-03-01	beer	9.50	shop
3	2026-03-01	bread	4.50	web
3	2026-03-01	jam	3.50	web
3	2026-03-01	salt	5.50	shop
3	2026-03-02	salt	9.50	web
3	2026-03-03	beer	5.50	web
3	2026-03-03	bread	7.50	web
3	2026-03-03	milk	1.50	web
3	2026-03-03	salt	4.50	shop
3	2026-03-04	bread	7.50	web
3	2026-03-04	salt	5.50	web
3	2026-03-04	tea	1.50	web
4	2026-03-01	diapers	5.50	shop
4	2026-03-01	eggs	3.50	shop
4	2026-03-01	salt	2.50	web
4	2026-03-02	jam	9.50	web
4	2026-03-03	jam	4.50	web
4	2026-03-04	beer	1.50	shop
4	2026-03-04	milk	9.50	shop
\.

COPY pgveil.job_4_sensitive_transactions (rank, key_1, key_2, degree, size) FROM stdin;
0	0	2026-03-01	1	5
1	2	2026-03-03	1	5
2	3	2026-03-01	1	5
3	3	2026-03-03	1	5
4	0	2026-03-03	1	4
5	1	2026-03-01	1	3
6	2	2026-03-02	1	3
7	4	2026-03-04	1	3
\.

COPY pgveil.job_4_transaction_items (key_1, key_2, item_id) FROM stdin;
0	2026-03-01	1
0	2026-03-01	2
0	2026-03-01	3
0	2026-03-01	7
0	2026-03-01	8
0	2026-03-02	7
0	2026-03-03	1
0	2026-03-03	3
0	2026-03-03	6
0	2026-03-03	8
0	2026-03-04	4
0	2026-03-04	7
0	2026-03-04	9
1	2026-03-01	1
1	2026-03-01	3
1	2026-03-01	8
1	2026-03-02	3
1	2026-03-02	7
1	2026-03-03	2
1	2026-03-03	7
1	2026-03-03	9
1	2026-03-04	3
1	2026-03-04	4
2	2026-03-01	1
2	2026-03-01	9
2	2026-03-02	1
2	2026-03-02	3
2	2026-03-02	8
2	2026-03-03	1
2	2026-03-03	3
2	2026-03-03	5
2	2026-03-03	6
2	2026-03-03	8
2	2026-03-04	2
2	2026-03-04	4
3	2026-03-01	1
3	2026-03-01	2
3	2026-03-01	3
3	2026-03-01	5
3	2026-03-01	8
3	2026-03-02	8
3	2026-03-03	1
3	2026-03-03	2
3	2026-03-03	3
3	2026-03-03	6
3	2026-03-03	8
3	2026-03-04	2
3	2026-03-04	8
3	2026-03-04	9
4	2026-03-01	3
4	2026-03-01	4
4	2026-03-01	8
4	2026-03-02	5
4	2026-03-03	5
4	2026-03-04	1
4	2026-03-04	3
4	2026-03-04	6
\.

COPY pgveil.job_4_transactions (key_1, key_2, size, digest, "position") FROM stdin;
0	2026-03-01	5	-6274796701407968947	\N
0	2026-03-02	1	-3577167779448711192	\N
0	2026-03-03	4	1354859989805090437	\N
0	2026-03-04	3	-1774074799212611989	\N
1	2026-03-01	3	6626292461040700196	\N
1	2026-03-02	2	-243331027600893878	\N
1	2026-03-03	3	5548756162477336707	\N
1	2026-03-04	2	-2704528379246306300	\N
2	2026-03-01	2	-7598006063062651086	\N
2	2026-03-02	3	-2178750157420832091	\N
2	2026-03-03	5	-2201772551590983839	\N
2	2026-03-04	2	4654706197933712942	\N
3	2026-03-01	5	1913430643122358690	\N
3	2026-03-02	1	2880036967413020624	\N
3	2026-03-03	5	4020512069256509177	\N
3	2026-03-04	3	5060282080356538222	\N
4	2026-03-01	3	-655951462241893728	\N
4	2026-03-02	1	6072956997258598309	\N
4	2026-03-03	1	7890653310058050547	\N
4	2026-03-04	3	-1356791775967422252	\N
\.

COPY pgveil.job_5_item_transactions (item_id, ranks) FROM stdin;
1	{0}
3	{0}
\.

COPY pgveil.job_5_items (item_id, name, support) FROM stdin;
8	salt	4
7	rice	7
9	tea	8
1	beer	2
5	jam	10
2	bread	8
4	eggs	6
6	milk	4
3	diapers	5
\.

COPY pgveil.job_5_ledger (key_1, item_id, retracted, run_id) FROM stdin;
\.

COPY pgveil.job_5_pattern_transactions (pattern, support, ranks) FROM stdin;
0	1	{0}
\.

COPY pgveil.job_5_pending (key_1) FROM stdin;
\.

COPY pgveil.job_5_release (key_1, item) FROM stdin;
0/2026-03-01	eggs
0/2026-03-01	salt
0/2026-03-01	tea
0/2026-03-02	jam
0/2026-03-02	rice
0/2026-03-03	eggs
0/2026-03-03	tea
0/2026-03-04	milk
0/2026-03-04	rice
0/2026-03-04	tea
1/2026-03-01	bread
1/2026-03-01	jam
1/2026-03-01	tea
1/2026-03-02	eggs
1/2026-03-03	bread
1/2026-03-03	diapers
1/2026-03-03	jam
1/2026-03-03	salt
1/2026-03-04	eggs
1/2026-03-04	milk
2/2026-03-01	rice
2/2026-03-01	tea
2/2026-03-02	jam
2/2026-03-02	salt
2/2026-03-03	bread
2/2026-03-03	diapers
2/2026-03-03	jam
2/2026-03-03	tea
2/2026-03-04	bread
2/2026-03-04	jam
2/2026-03-04	rice
3/2026-03-01	bread
3/2026-03-01	jam
3/2026-03-02	diapers
3/2026-03-02	eggs
3/2026-03-02	milk
3/2026-03-02	rice
3/2026-03-03	beer
3/2026-03-03	eggs
3/2026-03-03	salt
3/2026-03-03	tea
3/2026-03-04	diapers
3/2026-03-04	jam
4/2026-03-01	beer
4/2026-03-01	diapers
4/2026-03-01	rice
4/2026-03-02	bread
4/2026-03-02	rice
4/2026-03-03	bread
4/2026-03-03	jam
4/2026-03-03	tea
4/2026-03-04	bread
4/2026-03-04	jam
4/2026-03-04	milk
\.

COPY pgveil.job_5_sensitive_transactions (rank, key_1, degree, size) FROM stdin;
0	4/2026-03-01	1	3
\.

COPY pgveil.job_5_transaction_items (key_1, item_id) FROM stdin;
0/2026-03-01	4
0/2026-03-01	8
0/2026-03-01	9
0/2026-03-02	5
0/2026-03-02	7
0/2026-03-03	4
0/2026-03-03	9
0/2026-03-04	6
0/2026-03-04	7
0/2026-03-04	9
1/2026-03-01	2
1/2026-03-01	5
1/2026-03-01	9
1/2026-03-02	4
1/2026-03-03	2
1/2026-03-03	3
1/2026-03-03	5
1/2026-03-03	8
1/2026-03-04	4
1/2026-03-04	6
2/2026-03-01	7
2/2026-03-01	9
2/2026-03-02	5
2/2026-03-02	8
2/2026-03-03	2
2/2026-03-03	3
2/2026-03-03	5
2/2026-03-03	9
2/2026-03-04	2
2/2026-03-04	5
2/2026-03-04	7
3/2026-03-01	2
3/2026-03-01	5
3/2026-03-02	3
3/2026-03-02	4
3/2026-03-02	6
3/2026-03-02	7
3/2026-03-03	1
3/2026-03-03	4
3/2026-03-03	8
3/2026-03-03	9
3/2026-03-04	3
3/2026-03-04	5
4/2026-03-01	1
4/2026-03-01	3
4/2026-03-01	7
4/2026-03-02	2
4/2026-03-02	7
4/2026-03-03	2
4/2026-03-03	5
4/2026-03-03	9
4/2026-03-04	2
4/2026-03-04	5
4/2026-03-04	6
\.

COPY pgveil.job_5_transactions (key_1, size, digest, "position") FROM stdin;
0/2026-03-01	3	-6901061381591129539	\N
0/2026-03-02	2	7690063237863216075	\N
0/2026-03-03	2	8311630589823225526	\N
0/2026-03-04	3	6754994902265260729	\N
1/2026-03-01	3	-7791728807486917499	\N
1/2026-03-02	1	4100941712576414670	\N
1/2026-03-03	4	7923583363787741675	\N
1/2026-03-04	2	-95415005652845030	\N
2/2026-03-01	2	6235850608931487081	\N
2/2026-03-02	2	-6992492464149574608	\N
2/2026-03-03	4	7515539980079340695	\N
2/2026-03-04	3	5161055142335141196	\N
3/2026-03-01	2	739638926580000225	\N
3/2026-03-02	4	-1853996222575010591	\N
3/2026-03-03	4	-2304677926367817779	\N
3/2026-03-04	2	8155178644360438580	\N
4/2026-03-01	3	-8374769541269616210	\N
4/2026-03-02	2	-5786038509335979818	\N
4/2026-03-03	3	5800712773945912774	\N
4/2026-03-04	3	-1575740775606663452	\N
\.

COPY pgveil.job_6_item_transactions (item_id, ranks) FROM stdin;
\.

COPY pgveil.job_6_items (item_id, name, support) FROM stdin;
1	beer	1
3	milk	1
4	tea	1
2	diapers	1
\.

COPY pgveil.job_6_pattern_transactions (pattern, support, ranks) FROM stdin;
\.

COPY pgveil.job_6_pending (key_1) FROM stdin;
\.

COPY pgveil.job_6_sensitive_transactions (rank, key_1, degree, size) FROM stdin;
\.

COPY pgveil.job_6_transaction_items (key_1, item_id) FROM stdin;
1	1
1	2
2	3
2	4
\.

COPY pgveil.job_6_transactions (key_1, size, digest, "position") FROM stdin;
1	2	230989803498126239	\N
2	2	4100319403368469379	\N
\.

COPY pgveil.jobs (id, name, secret) FROM stdin;
1	baskets	\\xdb086d4edcc05e1bef8b8ebbe8b0ea20a2cb5a323f2c98b449a17e423a2b23da
2	lines	\\x0210a808206081c35e3f36dcef4d86ce691252746884620ab91c86dc5f109f38
3	matrix	\\x1f896b41d8c628bdc487a6b41f6e15b6a492073276ff2e6e39421d06d212800a
4	table	\\x81a06eb2fd35df6dba99a519b02f50c067b8668363b41f3bd00ffb48bd6eac70
5	query	\\x9cfdac041ac62598dde0f88e1271913c1fb7eb5889d416af792f505d180f6798
6	planned	\\x67a880565607a0fe2d9cef3a9caf8ed78033d9b105143b60c75f8b01baad6e52
\.

COPY pgveil.pattern_items (job_id, pattern, item) FROM stdin;
1	0	0
1	0	1
3	0	0
3	0	1
4	0	0
4	0	1
5	0	0
5	0	1
2	0	0
2	0	1
2	1	2
\.

COPY pgveil.patterns (job_id, pattern, label) FROM stdin;
1	0	hide.patterns[0]
3	0	hide.rules[0]
4	0	hide.patterns[0]
5	0	hide.patterns[0]
2	0	hide.patterns[0]
2	1	hide.patterns[1]
\.

COPY pgveil.releases (job_id, run_id, shape, source_digest, source_transactions, ledger_size, stale, view_definition, readers, effect) FROM stdin;
1	1	{"key": [{"name": "transaction_id", "type": "bigint", "collation": null}], "item": {"name": "item", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": true}	2548431677005293252	40	9	f	SELECTkey_1AStransaction_id,itemFROMjob_1_release;	{}	{"victims": [{"item": "beer", "sums": {}, "label": "hide.patterns[0][0]", "lines": 9, "deletions": 9}], "patterns": [{"items": ["beer", "diapers"], "label": "hide.patterns[0]", "targets": ["chance"], "left_alone": false, "already_out": 0, "support_after": 1, "support_before": 10}], "deletions": 9, "dissimilarity": 0.08108108108108109, "sanitization_rate": 0.9, "protected_deletions": 0}
3	3	{"key": [{"name": "transaction_id", "type": "bigint", "collation": null}], "item": {"name": "item", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": true}	-11827900810371352369	15	7	f	SELECTkey_1AStransaction_id,itemFROMjob_3_release;	{}	{"victims": [{"item": "beer", "sums": {}, "label": "hide.rules[0][1]", "lines": 7, "deletions": 7}], "patterns": [{"items": ["beer", "diapers"], "label": "hide.rules[0]", "targets": ["confidence 30%"], "left_alone": false, "already_out": 0, "support_after": 2, "support_before": 9}], "deletions": 7, "dissimilarity": 0.14, "sanitization_rate": 0.7777777777777778, "protected_deletions": 0}
4	4	{"key": [{"name": "member", "type": "integer", "collation": null}, {"name": "day", "type": "date", "collation": null}], "item": {"name": "product", "type": "text", "collation": "\\"C\\""}, "columns": [{"name": "price", "type": "numeric(6,2)", "collation": null}, {"name": "channel", "type": "channel", "collation": null}], "positional": false}	17457316181521640549	20	8	f	SELECTkey_1ASmember,key_2ASday,itemASproduct,value_d6bcea28553eASprice,value_783a623924cfASchannelFROMjob_4_release;	{format_1_reader}	{"victims": [{"item": "diapers", "sums": {"price": "35.00"}, "label": "hide.patterns[0][1]", "lines": 8, "deletions": 8}], "patterns": [{"items": ["beer", "diapers"], "label": "hide.patterns[0]", "targets": ["1"], "left_alone": false, "already_out": 0, "support_after": 0, "support_before": 8}], "deletions": 8, "dissimilarity": 0.14035087719298245, "sanitization_rate": 1.0, "protected_deletions": 0}
5	5	{"key": [{"name": "id", "type": "text", "collation": "\\"default\\""}], "item": {"name": "product", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": false}	26713269248512624700	20	0	f	SELECTkey_1ASid,itemASproductFROMjob_5_release;	{}	{"victims": [], "patterns": [{"items": ["beer", "diapers"], "label": "hide.patterns[0]", "targets": ["10%"], "left_alone": true, "already_out": 0, "support_after": 1, "support_before": 1}], "deletions": 0, "dissimilarity": 0.0, "sanitization_rate": 0.0, "protected_deletions": 0}
2	6	{"key": [{"name": "order", "type": "text", "collation": "\\"C\\""}], "item": {"name": "sku", "type": "text", "collation": "\\"C\\""}, "columns": [{"name": "quantity", "type": "text", "collation": "\\"C\\""}], "positional": false}	-32954360870541880682	20	7	f	SELECTkey_1AS"order",itemASsku,value_d861e6b8afabASquantityFROMjob_2_release;	{}	{"victims": [{"item": "jam", "sums": {"quantity": "7"}, "label": "hide.patterns[1][0]", "lines": 4, "deletions": 4}, {"item": "beer", "sums": {"quantity": "4"}, "label": "hide.patterns[0][0]", "lines": 2, "deletions": 2}, {"item": "diapers", "sums": {"quantity": "4"}, "label": "hide.patterns[0][1]", "lines": 1, "deletions": 1}], "patterns": [{"items": ["beer", "diapers"], "label": "hide.patterns[0]", "targets": ["3"], "left_alone": false, "already_out": 0, "support_after": 2, "support_before": 5}, {"items": ["jam"], "label": "hide.patterns[1]", "targets": ["2"], "left_alone": false, "already_out": 0, "support_after": 1, "support_before": 5}], "deletions": 7, "dissimilarity": 0.12727272727272726, "sanitization_rate": 0.7, "protected_deletions": 0}
\.

COPY pgveil.runs (id, job_id, started_at, finished_at, outcome, policy_hash, counts, phases, error) FROM stdin;
1	1	2027-01-02 12:45:29.620185+00	2027-01-02 12:45:30.081623+00	published	7908c811642f7a293fb347a24ce8e655	{"rows": 111, "items": 10, "removed": 0, "inserted": 102, "deletions": 9, "already_out": 0, "transactions": 40, "new_deletions": 9}	{"load": 0.355, "look up": 0.023, "choose": 0.014, "delete": 0.003, "verify": 0.006, "publish": 0.005}	\N
2	2	2027-01-02 12:45:30.920281+00	2027-01-02 12:45:31.286437+00	published	f1bd868d0435e75f3c6b652c19f0d308	{"rows": 55, "items": 9, "removed": 0, "inserted": 52, "deletions": 3, "already_out": 0, "transactions": 20, "new_deletions": 3}	{"load": 0.274, "look up": 0.018, "choose": 0.005, "delete": 0.004, "verify": 0.006, "publish": 0.006}	\N
3	3	2027-01-02 12:45:32.036813+00	2027-01-02 12:45:32.394942+00	published	6052c4f19073d2675e7dedd0c121dcd2	{"rows": 50, "items": 9, "removed": 0, "inserted": 43, "deletions": 7, "already_out": 0, "transactions": 15, "new_deletions": 7}	{"load": 0.266, "look up": 0.022, "choose": 0.003, "delete": 0.003, "verify": 0.006, "publish": 0.005}	\N
4	4	2027-01-02 12:45:33.149327+00	2027-01-02 12:45:33.50056+00	published	ca37ac17488568a2dec1334badd99c42	{"rows": 57, "items": 9, "removed": 0, "inserted": 49, "deletions": 8, "already_out": 0, "transactions": 20, "new_deletions": 8}	{"load": 0.031, "look up": 0.018, "choose": 0.006, "delete": 0.003, "verify": 0.006, "publish": 0.008}	\N
5	5	2027-01-02 12:45:34.26795+00	2027-01-02 12:45:34.607295+00	published	89c6afd27c856b6923032efc6ff373d8	{"rows": 54, "items": 9, "removed": 0, "inserted": 54, "deletions": 0, "already_out": 0, "transactions": 20, "new_deletions": 0}	{"load": 0.03, "look up": 0.023, "choose": 0.002, "delete": 0.003, "verify": 0.006, "publish": 0.005}	\N
6	2	2027-01-02 12:45:36.512035+00	2027-01-02 12:45:36.891892+00	published	5b76b6cbd2b25eaf91d92c294d0e3c2b	{"rows": 55, "items": 9, "removed": 4, "inserted": 0, "deletions": 7, "already_out": 4, "transactions": 20, "new_deletions": 4}	{"load": 0.003, "look up": 0.034, "choose": 0.059, "delete": 0.005, "verify": 0.007, "publish": 0.005}	\N
\.

COPY pgveil.sensitivities (job_id, item, name, sensitivity) FROM stdin;
1	0	beer	1
1	1	diapers	1
3	0	beer	1
3	1	diapers	1
4	0	beer	0
4	1	diapers	1
5	0	beer	1
5	1	diapers	1
2	0	beer	1
2	1	diapers	1
2	2	jam	1
\.

COPY pgveil.sources (job_id, shape, fingerprint, digest, transactions, items, rows, skipped) FROM stdin;
1	{"key": [{"name": "transaction_id", "type": "bigint", "collation": null}], "item": {"name": "item", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": true}	fbb8595c791ff23fdf76227f515b3dd5af887332286e0c627727df8c4d91a482	2548431677005293252	40	10	111	0
2	{"key": [{"name": "order", "type": "text", "collation": "\\"C\\""}], "item": {"name": "sku", "type": "text", "collation": "\\"C\\""}, "columns": [{"name": "quantity", "type": "text", "collation": "\\"C\\""}], "positional": false}	9e0cb4bc7a4fea0a7489f659916c61c9635c87968687de9ed1b9c8d844d67c91	-32954360870541880682	20	9	55	0
3	{"key": [{"name": "transaction_id", "type": "bigint", "collation": null}], "item": {"name": "item", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": true}	45c5b23c33d9fc5ba7bfc5e0333004c2606381f22de8695838ceddc4943ed3a1	-11827900810371352369	15	9	50	0
4	{"key": [{"name": "member", "type": "integer", "collation": null}, {"name": "day", "type": "date", "collation": null}], "item": {"name": "product", "type": "text", "collation": "\\"C\\""}, "columns": [{"name": "price", "type": "numeric(6,2)", "collation": null}, {"name": "channel", "type": "channel", "collation": null}], "positional": false}	\N	17457316181521640549	20	9	57	0
5	{"key": [{"name": "id", "type": "text", "collation": "\\"default\\""}], "item": {"name": "product", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": false}	\N	26713269248512624700	20	9	54	0
6	{"key": [{"name": "transaction_id", "type": "bigint", "collation": null}], "item": {"name": "item", "type": "text", "collation": "\\"C\\""}, "columns": [], "positional": true}	b8b5e169b2ddd5ce106a8f2b932de125d32cbbc6fcd648f6b3165d9b8903fb1d	4331309206866595618	2	4	4	0
\.

COPY pgveil.spellings (job_id, name, item) FROM stdin;
1	diapers	1
1	beer	0
3	diapers	1
3	beer	0
4	beer	0
4	diapers	1
5	beer	0
5	diapers	1
2	beer	0
2	jam	2
2	diapers	1
\.

COPY pgveil.targets (job_id, pattern, target, kind, numerator, denominator, antecedent) FROM stdin;
1	0	0	chance	1	1	\N
3	0	0	confidence	3	10	{1}
4	0	0	count	1	1	\N
5	0	0	share	1	10	\N
2	0	0	count	3	1	\N
2	1	0	count	2	1	\N
\.

COPY public.returns (member, day, product, price, channel) FROM stdin;
0	2026-03-01	eggs	5.50	web
0	2026-03-01	salt	9.50	web
0	2026-03-01	tea	4.50	shop
1	2026-03-01	bread	5.50	web
1	2026-03-01	jam	2.50	shop
1	2026-03-01	tea	8.50	web
2	2026-03-01	rice	3.50	shop
2	2026-03-01	tea	9.50	shop
3	2026-03-01	bread	6.50	web
3	2026-03-01	jam	7.50	shop
4	2026-03-01	beer	3.50	shop
4	2026-03-01	diapers	5.50	shop
4	2026-03-01	rice	4.50	shop
0	2026-03-02	jam	4.50	web
0	2026-03-02	rice	7.50	shop
1	2026-03-02	eggs	7.50	web
2	2026-03-02	jam	5.50	web
2	2026-03-02	salt	2.50	web
3	2026-03-02	diapers	8.50	web
3	2026-03-02	eggs	5.50	shop
3	2026-03-02	milk	9.50	web
3	2026-03-02	rice	3.50	web
4	2026-03-02	bread	8.50	shop
4	2026-03-02	rice	5.50	shop
0	2026-03-03	eggs	4.50	web
0	2026-03-03	tea	4.50	shop
1	2026-03-03	bread	2.50	web
1	2026-03-03	diapers	4.50	shop
1	2026-03-03	jam	6.50	shop
1	2026-03-03	salt	2.50	web
2	2026-03-03	bread	1.50	web
2	2026-03-03	diapers	1.50	web
2	2026-03-03	jam	1.50	shop
2	2026-03-03	tea	9.50	shop
3	2026-03-03	beer	6.50	shop
3	2026-03-03	eggs	2.50	web
3	2026-03-03	salt	2.50	web
3	2026-03-03	tea	7.50	web
4	2026-03-03	bread	8.50	shop
4	2026-03-03	jam	7.50	web
4	2026-03-03	tea	4.50	web
0	2026-03-04	milk	5.50	shop
0	2026-03-04	rice	9.50	shop
0	2026-03-04	tea	4.50	shop
1	2026-03-04	eggs	5.50	shop
1	2026-03-04	milk	8.50	web
2	2026-03-04	bread	4.50	web
2	2026-03-04	jam	1.50	web
2	2026-03-04	rice	1.50	shop
3	2026-03-04	diapers	6.50	shop
3	2026-03-04	jam	5.50	web
4	2026-03-04	bread	7.50	web
4	2026-03-04	jam	3.50	web
4	2026-03-04	milk	1.50	shop
\.

COPY public.sales (member, day, product, price, channel) FROM stdin;
0	2026-03-01	beer	5.50	shop
0	2026-03-01	bread	7.50	web
0	2026-03-01	diapers	2.50	web
0	2026-03-01	rice	8.50	web
0	2026-03-01	salt	3.50	shop
1	2026-03-01	beer	9.50	shop
1	2026-03-01	diapers	4.50	web
1	2026-03-01	salt	6.50	shop
2	2026-03-01	beer	8.50	web
2	2026-03-01	tea	7.50	shop
3	2026-03-01	beer	9.50	shop
3	2026-03-01	bread	4.50	web
3	2026-03-01	diapers	2.50	shop
3	2026-03-01	jam	3.50	web
3	2026-03-01	salt	5.50	shop
4	2026-03-01	diapers	5.50	shop
4	2026-03-01	eggs	3.50	shop
4	2026-03-01	salt	2.50	web
0	2026-03-02	rice	9.50	shop
1	2026-03-02	diapers	3.50	web
1	2026-03-02	rice	5.50	shop
2	2026-03-02	beer	4.50	web
2	2026-03-02	diapers	8.50	shop
2	2026-03-02	salt	6.50	shop
3	2026-03-02	salt	9.50	web
4	2026-03-02	jam	9.50	web
0	2026-03-03	beer	9.50	web
0	2026-03-03	diapers	5.50	web
0	2026-03-03	milk	5.50	web
0	2026-03-03	salt	3.50	web
1	2026-03-03	bread	8.50	web
1	2026-03-03	rice	7.50	shop
1	2026-03-03	tea	7.50	web
2	2026-03-03	beer	6.50	shop
2	2026-03-03	diapers	3.50	shop
2	2026-03-03	jam	4.50	web
2	2026-03-03	milk	7.50	shop
2	2026-03-03	salt	2.50	shop
3	2026-03-03	beer	5.50	web
3	2026-03-03	bread	7.50	web
3	2026-03-03	diapers	4.50	shop
3	2026-03-03	milk	1.50	web
3	2026-03-03	salt	4.50	shop
4	2026-03-03	jam	4.50	web
0	2026-03-04	eggs	5.50	web
0	2026-03-04	rice	9.50	web
0	2026-03-04	tea	5.50	shop
1	2026-03-04	diapers	5.50	shop
1	2026-03-04	eggs	3.50	shop
2	2026-03-04	bread	8.50	shop
2	2026-03-04	eggs	2.50	web
3	2026-03-04	bread	7.50	web
3	2026-03-04	salt	5.50	web
3	2026-03-04	tea	1.50	web
4	2026-03-04	beer	1.50	shop
4	2026-03-04	diapers	3.50	web
4	2026-03-04	milk	9.50	shop
\.

SELECT pg_catalog.setval('pgveil.jobs_id_seq', 6, true);

SELECT pg_catalog.setval('pgveil.runs_id_seq', 6, true);

ALTER TABLE ONLY pgveil.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY pgveil.job_1_item_transactions
    ADD CONSTRAINT job_1_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_1_items
    ADD CONSTRAINT job_1_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_1_items
    ADD CONSTRAINT job_1_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_1_ledger
    ADD CONSTRAINT job_1_ledger_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_1_pattern_transactions
    ADD CONSTRAINT job_1_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_1_pending
    ADD CONSTRAINT job_1_pending_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_1_release
    ADD CONSTRAINT job_1_release_by_row PRIMARY KEY (key_1, item);

ALTER TABLE ONLY pgveil.job_1_sensitive_transactions
    ADD CONSTRAINT job_1_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_1_transaction_items
    ADD CONSTRAINT job_1_transaction_items_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_1_transactions
    ADD CONSTRAINT job_1_transactions_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_2_item_transactions
    ADD CONSTRAINT job_2_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_2_items
    ADD CONSTRAINT job_2_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_2_items
    ADD CONSTRAINT job_2_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_2_ledger
    ADD CONSTRAINT job_2_ledger_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_2_pattern_transactions
    ADD CONSTRAINT job_2_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_2_pending
    ADD CONSTRAINT job_2_pending_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_2_sensitive_transactions
    ADD CONSTRAINT job_2_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_2_transaction_items
    ADD CONSTRAINT job_2_transaction_items_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_2_transactions
    ADD CONSTRAINT job_2_transactions_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_3_item_transactions
    ADD CONSTRAINT job_3_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_3_items
    ADD CONSTRAINT job_3_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_3_items
    ADD CONSTRAINT job_3_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_3_ledger
    ADD CONSTRAINT job_3_ledger_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_3_pattern_transactions
    ADD CONSTRAINT job_3_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_3_pending
    ADD CONSTRAINT job_3_pending_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_3_release
    ADD CONSTRAINT job_3_release_by_row PRIMARY KEY (key_1, item);

ALTER TABLE ONLY pgveil.job_3_sensitive_transactions
    ADD CONSTRAINT job_3_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_3_transaction_items
    ADD CONSTRAINT job_3_transaction_items_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_3_transactions
    ADD CONSTRAINT job_3_transactions_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_4_item_transactions
    ADD CONSTRAINT job_4_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_4_items
    ADD CONSTRAINT job_4_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_4_items
    ADD CONSTRAINT job_4_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_4_ledger
    ADD CONSTRAINT job_4_ledger_pkey PRIMARY KEY (key_1, key_2, item_id);

ALTER TABLE ONLY pgveil.job_4_pattern_transactions
    ADD CONSTRAINT job_4_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_4_pending
    ADD CONSTRAINT job_4_pending_pkey PRIMARY KEY (key_1, key_2);

ALTER TABLE ONLY pgveil.job_4_sensitive_transactions
    ADD CONSTRAINT job_4_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_4_transaction_items
    ADD CONSTRAINT job_4_transaction_items_pkey PRIMARY KEY (key_1, key_2, item_id);

ALTER TABLE ONLY pgveil.job_4_transactions
    ADD CONSTRAINT job_4_transactions_pkey PRIMARY KEY (key_1, key_2);

ALTER TABLE ONLY pgveil.job_5_item_transactions
    ADD CONSTRAINT job_5_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_5_items
    ADD CONSTRAINT job_5_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_5_items
    ADD CONSTRAINT job_5_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_5_ledger
    ADD CONSTRAINT job_5_ledger_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_5_pattern_transactions
    ADD CONSTRAINT job_5_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_5_pending
    ADD CONSTRAINT job_5_pending_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_5_release
    ADD CONSTRAINT job_5_release_by_row PRIMARY KEY (key_1, item);

ALTER TABLE ONLY pgveil.job_5_sensitive_transactions
    ADD CONSTRAINT job_5_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_5_transaction_items
    ADD CONSTRAINT job_5_transaction_items_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_5_transactions
    ADD CONSTRAINT job_5_transactions_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_6_item_transactions
    ADD CONSTRAINT job_6_item_transactions_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_6_items
    ADD CONSTRAINT job_6_items_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.job_6_items
    ADD CONSTRAINT job_6_items_pkey PRIMARY KEY (item_id);

ALTER TABLE ONLY pgveil.job_6_pattern_transactions
    ADD CONSTRAINT job_6_pattern_transactions_pkey PRIMARY KEY (pattern);

ALTER TABLE ONLY pgveil.job_6_pending
    ADD CONSTRAINT job_6_pending_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.job_6_sensitive_transactions
    ADD CONSTRAINT job_6_sensitive_transactions_pkey PRIMARY KEY (rank);

ALTER TABLE ONLY pgveil.job_6_transaction_items
    ADD CONSTRAINT job_6_transaction_items_pkey PRIMARY KEY (key_1, item_id);

ALTER TABLE ONLY pgveil.job_6_transactions
    ADD CONSTRAINT job_6_transactions_pkey PRIMARY KEY (key_1);

ALTER TABLE ONLY pgveil.jobs
    ADD CONSTRAINT jobs_name_key UNIQUE (name);

ALTER TABLE ONLY pgveil.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgveil.pattern_items
    ADD CONSTRAINT pattern_items_job_id_item_pattern_key UNIQUE (job_id, item, pattern);

ALTER TABLE ONLY pgveil.pattern_items
    ADD CONSTRAINT pattern_items_pkey PRIMARY KEY (job_id, pattern, item);

ALTER TABLE ONLY pgveil.patterns
    ADD CONSTRAINT patterns_pkey PRIMARY KEY (job_id, pattern);

ALTER TABLE ONLY pgveil.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY pgveil.runs
    ADD CONSTRAINT runs_job_id_id_key UNIQUE (job_id, id);

ALTER TABLE ONLY pgveil.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgveil.sensitivities
    ADD CONSTRAINT sensitivities_pkey PRIMARY KEY (job_id, item);

ALTER TABLE ONLY pgveil.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY pgveil.spellings
    ADD CONSTRAINT spellings_job_id_item_name_key UNIQUE (job_id, item, name);

ALTER TABLE ONLY pgveil.spellings
    ADD CONSTRAINT spellings_pkey PRIMARY KEY (job_id, name);

ALTER TABLE ONLY pgveil.targets
    ADD CONSTRAINT targets_pkey PRIMARY KEY (job_id, pattern, target);

CREATE INDEX job_1_release_by_item ON pgveil.job_1_release USING btree (item);

CREATE INDEX job_2_lines_by_row ON pgveil.job_2_lines USING btree (key_1, item_id);

CREATE INDEX job_2_release_by_item ON pgveil.job_2_release USING btree (item);

CREATE INDEX job_2_release_by_row ON pgveil.job_2_release USING btree (key_1, item);

CREATE INDEX job_3_release_by_item ON pgveil.job_3_release USING btree (item);

CREATE INDEX job_4_lines_by_row ON pgveil.job_4_lines USING btree (key_1, key_2, item_id);

CREATE INDEX job_4_release_by_item ON pgveil.job_4_release USING btree (item);

CREATE INDEX job_4_release_by_row ON pgveil.job_4_release USING btree (key_1, key_2, item);

CREATE INDEX job_5_release_by_item ON pgveil.job_5_release USING btree (item);

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON pgveil.job_1_release FOR EACH STATEMENT EXECUTE FUNCTION pgveil.mark_stale('1');

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON pgveil.job_2_release FOR EACH STATEMENT EXECUTE FUNCTION pgveil.mark_stale('2');

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON pgveil.job_3_release FOR EACH STATEMENT EXECUTE FUNCTION pgveil.mark_stale('3');

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON pgveil.job_4_release FOR EACH STATEMENT EXECUTE FUNCTION pgveil.mark_stale('4');

CREATE TRIGGER mark_stale AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON pgveil.job_5_release FOR EACH STATEMENT EXECUTE FUNCTION pgveil.mark_stale('5');

ALTER TABLE ONLY pgveil.job_1_item_transactions
    ADD CONSTRAINT job_1_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_1_items(item_id);

ALTER TABLE ONLY pgveil.job_1_ledger
    ADD CONSTRAINT job_1_ledger_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_1_items(item_id);

ALTER TABLE ONLY pgveil.job_2_item_transactions
    ADD CONSTRAINT job_2_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_2_items(item_id);

ALTER TABLE ONLY pgveil.job_2_ledger
    ADD CONSTRAINT job_2_ledger_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_2_items(item_id);

ALTER TABLE ONLY pgveil.job_3_item_transactions
    ADD CONSTRAINT job_3_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_3_items(item_id);

ALTER TABLE ONLY pgveil.job_3_ledger
    ADD CONSTRAINT job_3_ledger_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_3_items(item_id);

ALTER TABLE ONLY pgveil.job_4_item_transactions
    ADD CONSTRAINT job_4_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_4_items(item_id);

ALTER TABLE ONLY pgveil.job_4_ledger
    ADD CONSTRAINT job_4_ledger_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_4_items(item_id);

ALTER TABLE ONLY pgveil.job_5_item_transactions
    ADD CONSTRAINT job_5_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_5_items(item_id);

ALTER TABLE ONLY pgveil.job_5_ledger
    ADD CONSTRAINT job_5_ledger_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_5_items(item_id);

ALTER TABLE ONLY pgveil.job_6_item_transactions
    ADD CONSTRAINT job_6_item_transactions_item_id_fkey FOREIGN KEY (item_id) REFERENCES pgveil.job_6_items(item_id);

ALTER TABLE ONLY pgveil.job_1_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_1_items(item_id);

ALTER TABLE ONLY pgveil.job_2_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_2_items(item_id);

ALTER TABLE ONLY pgveil.job_3_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_3_items(item_id);

ALTER TABLE ONLY pgveil.job_4_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_4_items(item_id);

ALTER TABLE ONLY pgveil.job_5_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_5_items(item_id);

ALTER TABLE ONLY pgveil.job_6_transaction_items
    ADD CONSTRAINT of_item FOREIGN KEY (item_id) REFERENCES pgveil.job_6_items(item_id);

ALTER TABLE ONLY pgveil.job_2_lines
    ADD CONSTRAINT of_row FOREIGN KEY (key_1, item_id) REFERENCES pgveil.job_2_transaction_items(key_1, item_id);

ALTER TABLE ONLY pgveil.job_4_lines
    ADD CONSTRAINT of_row FOREIGN KEY (key_1, key_2, item_id) REFERENCES pgveil.job_4_transaction_items(key_1, key_2, item_id);

ALTER TABLE ONLY pgveil.job_1_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1) REFERENCES pgveil.job_1_transactions(key_1);

ALTER TABLE ONLY pgveil.job_2_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1) REFERENCES pgveil.job_2_transactions(key_1);

ALTER TABLE ONLY pgveil.job_3_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1) REFERENCES pgveil.job_3_transactions(key_1);

ALTER TABLE ONLY pgveil.job_4_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1, key_2) REFERENCES pgveil.job_4_transactions(key_1, key_2);

ALTER TABLE ONLY pgveil.job_5_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1) REFERENCES pgveil.job_5_transactions(key_1);

ALTER TABLE ONLY pgveil.job_6_transaction_items
    ADD CONSTRAINT of_transaction FOREIGN KEY (key_1) REFERENCES pgveil.job_6_transactions(key_1);

ALTER TABLE ONLY pgveil.pattern_items
    ADD CONSTRAINT pattern_items_job_id_item_fkey FOREIGN KEY (job_id, item) REFERENCES pgveil.sensitivities(job_id, item) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.pattern_items
    ADD CONSTRAINT pattern_items_job_id_pattern_fkey FOREIGN KEY (job_id, pattern) REFERENCES pgveil.patterns(job_id, pattern) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.patterns
    ADD CONSTRAINT patterns_job_id_fkey FOREIGN KEY (job_id) REFERENCES pgveil.jobs(id) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.releases
    ADD CONSTRAINT releases_job_id_fkey FOREIGN KEY (job_id) REFERENCES pgveil.jobs(id) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.releases
    ADD CONSTRAINT releases_job_id_run_id_fkey FOREIGN KEY (job_id, run_id) REFERENCES pgveil.runs(job_id, id);

ALTER TABLE ONLY pgveil.runs
    ADD CONSTRAINT runs_job_id_fkey FOREIGN KEY (job_id) REFERENCES pgveil.jobs(id) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.sensitivities
    ADD CONSTRAINT sensitivities_job_id_fkey FOREIGN KEY (job_id) REFERENCES pgveil.jobs(id) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.sources
    ADD CONSTRAINT sources_job_id_fkey FOREIGN KEY (job_id) REFERENCES pgveil.jobs(id) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.spellings
    ADD CONSTRAINT spellings_job_id_item_fkey FOREIGN KEY (job_id, item) REFERENCES pgveil.sensitivities(job_id, item) ON DELETE CASCADE;

ALTER TABLE ONLY pgveil.targets
    ADD CONSTRAINT targets_job_id_pattern_fkey FOREIGN KEY (job_id, pattern) REFERENCES pgveil.patterns(job_id, pattern) ON DELETE CASCADE;

GRANT USAGE ON SCHEMA released TO format_1_reader;

GRANT SELECT ON TABLE released."table" TO format_1_reader;

