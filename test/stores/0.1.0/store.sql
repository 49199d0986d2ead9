-- The database of Tahini 0.1.0, as pg_dump gave it. Never edit or renew it: add a folder for a later release.
CREATE FUNCTION count_stopped() RETURNS trigger LANGUAGE plpgsql AS $$ begin
      insert into throughput as sums values (date_trunc('minute', clock_timestamp()), 0, 0, 0, 0, 1)
      on conflict (minute) do update set stopped_runs = sums.stopped_runs + 1;
      return null; end $$;
CREATE FUNCTION count_throughput() RETURNS trigger LANGUAGE plpgsql AS $$ declare
      more_read bigint = greatest(0, new.entities_read - coalesce(old.entities_read, 0));
      more_written bigint = greatest(0, new.entities_written - coalesce(old.entities_written, 0));
      has_ended boolean = new.finished_at is not null and old.finished_at is null; begin
      if more_read > 0 or more_written > 0 or has_ended then
        insert into throughput as sums values (
          date_trunc('minute', clock_timestamp()), more_read, more_written,
          has_ended::integer, (has_ended and new.status = 'failed')::integer
        ) on conflict (minute) do update set
          entities_read = sums.entities_read + excluded.entities_read,
          entities_written = sums.entities_written + excluded.entities_written,
          runs = sums.runs + excluded.runs,
          failed_runs = sums.failed_runs + excluded.failed_runs;
      end if;
      return null; end $$;
CREATE FUNCTION revise_run() RETURNS trigger LANGUAGE plpgsql AS $$ begin new.revision = nextval('run_revision'); return new; end $$;
CREATE FUNCTION take_turn() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_advisory_xact_lock(tg_relid::integer, 0); return null; end $$;
CREATE TABLE account ( id text DEFAULT gen_random_uuid() NOT NULL, email text NOT NULL, password_hash text, created_at timestamp with time zone DEFAULT now() NOT NULL, name text DEFAULT ''::text NOT NULL, is_verified boolean DEFAULT false NOT NULL, last_login_at timestamp with time zone );
CREATE TABLE account_link ( token_hash text NOT NULL, account_id text NOT NULL, purpose text NOT NULL, created_by text, expires_at timestamp with time zone NOT NULL );
CREATE TABLE account_role ( account_id text NOT NULL, role_id text NOT NULL );
CREATE TABLE alert ( id bigint NOT NULL, key uuid DEFAULT gen_random_uuid() NOT NULL, rule_id uuid NOT NULL, email text, event text NOT NULL, subjects json NOT NULL, raised_at timestamp with time zone DEFAULT now() NOT NULL, attempts integer DEFAULT 0 NOT NULL, due_at timestamp with time zone DEFAULT now(), sent_at timestamp with time zone, error text );
CREATE SEQUENCE alert_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE alert_id_seq OWNED BY alert.id;
CREATE TABLE alert_rule ( id uuid NOT NULL, name text NOT NULL, is_enabled boolean NOT NULL, watches text[] NOT NULL, on_failure boolean NOT NULL, on_recovery boolean NOT NULL, overdue_minutes integer, emails text[] NOT NULL, webhook_origin text, troubles text[] DEFAULT '{}'::text[] NOT NULL, seen_revision bigint NOT NULL );
CREATE TABLE claim ( dataset_key integer NOT NULL, scope_key integer NOT NULL, id text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE compaction ( dataset_key integer NOT NULL, rule text NOT NULL, next_offset bigint NOT NULL, next_ts bigint, done_at timestamp with time zone, done_size bigint DEFAULT 0 NOT NULL );
CREATE TABLE config ( kind text NOT NULL, id text NOT NULL, text text NOT NULL, file text, updated_at timestamp with time zone DEFAULT now() NOT NULL, updated_by text, revision bigint NOT NULL );
CREATE TABLE config_change ( key bigint NOT NULL, kind text NOT NULL, id text NOT NULL, revision bigint NOT NULL, text text, origin text NOT NULL, changed_at timestamp with time zone DEFAULT now() NOT NULL, changed_by text );
CREATE SEQUENCE config_change_key_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE config_change_key_seq OWNED BY config_change.key;
CREATE TABLE dataset ( key integer NOT NULL, id text NOT NULL, generation uuid DEFAULT gen_random_uuid() NOT NULL, next_offset bigint DEFAULT 0 NOT NULL, live_count bigint DEFAULT 0 NOT NULL, deleted_count bigint DEFAULT 0 NOT NULL, removed_count bigint DEFAULT 0 NOT NULL, swept_count bigint DEFAULT 0 NOT NULL, whole_from timestamp with time zone, last_removed_delete bigint, is_populated boolean DEFAULT false NOT NULL, completeness bigint, upstream json DEFAULT '[]'::json NOT NULL, is_tripped boolean DEFAULT false NOT NULL, updated_at timestamp with time zone, imported_offset bigint DEFAULT 0 NOT NULL );
CREATE SEQUENCE dataset_key_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE dataset_key_seq OWNED BY dataset.key;
CREATE TABLE dependency ( key bigint NOT NULL, "offset" bigint NOT NULL );
CREATE TABLE dependency_4 ( ) INHERITS (dependency);
CREATE TABLE entity_version ( "offset" bigint NOT NULL, previous bigint, ts bigint NOT NULL, deleted boolean NOT NULL, latest boolean NOT NULL, hash bytea NOT NULL, input_hash bytea, id text NOT NULL COLLATE pg_catalog."C", body text NOT NULL );
CREATE TABLE entity_version_1 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_10 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_2 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_3 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_4 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_5 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_6 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_7 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_8 ( ) INHERITS (entity_version);
CREATE TABLE entity_version_9 ( ) INHERITS (entity_version);
CREATE TABLE failed_entity ( pipe_id text NOT NULL, key bigint NOT NULL, entity_id text, hash text NOT NULL, body text NOT NULL, state text NOT NULL, attempts integer NOT NULL, error text NOT NULL, run_id bigint NOT NULL, failed_at timestamp with time zone DEFAULT now() NOT NULL );
CREATE TABLE hub ( id uuid DEFAULT gen_random_uuid() NOT NULL, config_version bigint DEFAULT 0 NOT NULL, config_changed_at timestamp with time zone DEFAULT now() NOT NULL, project_folder text, permissions_version bigint DEFAULT 0 NOT NULL, network jsonb DEFAULT '{}'::jsonb NOT NULL );
CREATE TABLE join_index ( key integer NOT NULL, dataset_key integer NOT NULL, expression text NOT NULL, next_offset bigint DEFAULT 0 NOT NULL );
CREATE SEQUENCE join_index_key_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE join_index_key_seq OWNED BY join_index.key;
CREATE TABLE join_key ( key bigint NOT NULL, "offset" bigint NOT NULL );
CREATE TABLE lineage ( "offset" bigint NOT NULL, is_target boolean NOT NULL, is_stale boolean DEFAULT false NOT NULL, source text NOT NULL COLLATE pg_catalog."C", output text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE lineage_5 ( ) INHERITS (lineage);
CREATE TABLE log_entry ( id bigint NOT NULL, "time" timestamp with time zone NOT NULL, kind text NOT NULL, path text NOT NULL, message text NOT NULL, pipe_id text, run_id bigint, account_id text, address text, change text );
CREATE SEQUENCE log_entry_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE log_entry_id_seq OWNED BY log_entry.id;
CREATE TABLE login ( token_hash text NOT NULL, account_id text NOT NULL, created_at timestamp with time zone DEFAULT now() NOT NULL, expires_at timestamp with time zone NOT NULL, method text DEFAULT 'Password'::text NOT NULL, address text DEFAULT ''::text NOT NULL, browser text DEFAULT ''::text NOT NULL, last_used_at timestamp with time zone DEFAULT now() NOT NULL, provider_id text );
CREATE TABLE login_attempt ( source text NOT NULL, count integer NOT NULL, resets_at timestamp with time zone NOT NULL );
CREATE TABLE login_policy ( is_only boolean DEFAULT true NOT NULL, hub_url text DEFAULT ''::text NOT NULL, allows_sign_up boolean DEFAULT true NOT NULL, allows_passwords boolean DEFAULT true NOT NULL, command_tokens_revoked_at timestamp with time zone, CONSTRAINT login_policy_is_only_check CHECK (is_only) );
CREATE TABLE login_provider ( id text NOT NULL, name text NOT NULL, kind text NOT NULL, issuer text NOT NULL, client_id text NOT NULL, domains text[] NOT NULL );
CREATE TABLE mail_server ( is_only boolean DEFAULT true NOT NULL, host text NOT NULL, port integer NOT NULL, security text NOT NULL, username text NOT NULL, sender text NOT NULL, authorities text NOT NULL, CONSTRAINT mail_server_is_only_check CHECK (is_only) );
CREATE TABLE merge_key ( key bigint NOT NULL, version bigint NOT NULL );
CREATE TABLE merge_key_7 ( ) INHERITS (merge_key);
CREATE TABLE merge_part ( name text NOT NULL COLLATE pg_catalog."C", "offset" bigint NOT NULL, leader text COLLATE pg_catalog."C", members text COLLATE pg_catalog."C", staged_id text COLLATE pg_catalog."C", is_clashing boolean NOT NULL );
CREATE TABLE merge_part_7 ( ) INHERITS (merge_part);
CREATE TABLE migrations ( id integer NOT NULL, "timestamp" bigint NOT NULL, name character varying NOT NULL );
CREATE SEQUENCE migrations_id_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE migrations_id_seq OWNED BY migrations.id;
CREATE TABLE named_token ( id text DEFAULT gen_random_uuid() NOT NULL, name text NOT NULL, account_id text, created_at timestamp with time zone DEFAULT now() NOT NULL, expires_at timestamp with time zone NOT NULL, last_used_at timestamp with time zone );
CREATE TABLE parked_failure ( scope_key integer NOT NULL, failure json NOT NULL );
CREATE TABLE permission_list ( kind text NOT NULL, id text NOT NULL, entries jsonb NOT NULL );
CREATE TABLE project_item ( kind text NOT NULL, id text NOT NULL, text text NOT NULL );
CREATE TABLE provider_identity ( provider_id text NOT NULL, subject text NOT NULL, account_id text NOT NULL );
CREATE TABLE pump ( pipe_id text NOT NULL, key integer NOT NULL, is_disabled boolean DEFAULT false NOT NULL, fence bigint DEFAULT 0 NOT NULL, lease_until timestamp with time zone, is_caught_up boolean DEFAULT false NOT NULL, "position" text, seen bytea, scope text DEFAULT ''::text NOT NULL );
CREATE SEQUENCE pump_key_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE pump_key_seq OWNED BY pump.key;
CREATE TABLE pump_scope ( key integer NOT NULL, pipe_id text NOT NULL, scope text NOT NULL, variables text DEFAULT '[]'::text NOT NULL, sink text, "position" text, claims_in integer, unfinished_run_id bigint, used_at timestamp with time zone DEFAULT now() NOT NULL );
CREATE SEQUENCE pump_scope_key_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE pump_scope_key_seq OWNED BY pump_scope.key;
CREATE TABLE retired_key ( fingerprint bytea NOT NULL, successor bytea NOT NULL );
CREATE TABLE role ( id text NOT NULL, name text NOT NULL, description text DEFAULT ''::text NOT NULL, is_built_in boolean DEFAULT false NOT NULL, "position" integer NOT NULL );
ALTER TABLE role ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY ( SEQUENCE NAME role_position_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE run ( id bigint NOT NULL, pipe_id text NOT NULL, revision bigint DEFAULT 0 NOT NULL, status text NOT NULL, trigger text NOT NULL, started_by text, confirms_deletes boolean DEFAULT false NOT NULL, is_rescan boolean DEFAULT false NOT NULL, waiting_for text, requested_at timestamp with time zone DEFAULT now() NOT NULL, started_at timestamp with time zone, finished_at timestamp with time zone, entities_read bigint DEFAULT 0 NOT NULL, entities_written bigint DEFAULT 0 NOT NULL, entities_deleted bigint DEFAULT 0 NOT NULL, entities_failed bigint DEFAULT 0 NOT NULL, error text, error_code text );
CREATE SEQUENCE run_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE run_id_seq OWNED BY run.id;
CREATE SEQUENCE run_revision START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
CREATE TABLE runset_run ( id bigint NOT NULL, runset_id text NOT NULL, schedule_id text, working_set_id text, variables text NOT NULL, writes text[] NOT NULL, reads text[] NOT NULL, is_dry boolean NOT NULL, confirms_deletes boolean NOT NULL, status text DEFAULT 'queued'::text NOT NULL, attempt integer DEFAULT 1 NOT NULL, trigger text NOT NULL, started_by text, requested_at timestamp with time zone DEFAULT now() NOT NULL, started_at timestamp with time zone, finished_at timestamp with time zone, error text, error_code text );
CREATE SEQUENCE runset_run_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE runset_run_id_seq OWNED BY runset_run.id;
CREATE TABLE runset_schedule ( schedule_id text NOT NULL, rule text NOT NULL, next_run_at timestamp(3) with time zone );
CREATE TABLE runset_step ( run_id bigint NOT NULL, "position" integer NOT NULL, stage text NOT NULL, pipe_id text, scope text NOT NULL, status text DEFAULT 'waiting'::text NOT NULL, pipe_run_id bigint, interruptions integer DEFAULT 0 NOT NULL, started_at timestamp with time zone, finished_at timestamp with time zone, counts json, error text, error_code text, rehearsal text );
CREATE TABLE schedule ( pipe_id text NOT NULL, rule text NOT NULL, next_run_at timestamp with time zone, rescan_at timestamp with time zone, inputs text );
CREATE TABLE search_page ( segment_key bigint NOT NULL, last_term bytea NOT NULL, postings text NOT NULL );
CREATE TABLE search_segment ( key bigint NOT NULL, dataset_key integer NOT NULL, start_offset bigint NOT NULL, end_offset bigint NOT NULL, version_count integer NOT NULL, weight bigint NOT NULL );
CREATE SEQUENCE search_segment_key_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE search_segment_key_seq OWNED BY search_segment.key;
CREATE TABLE secret ( system_id text NOT NULL, name text NOT NULL, sealed bytea NOT NULL, updated_at timestamp with time zone DEFAULT now() NOT NULL );
CREATE TABLE setup_link ( is_only boolean DEFAULT true NOT NULL, token_hash text NOT NULL, CONSTRAINT setup_link_is_only_check CHECK (is_only) );
CREATE TABLE staging ( dataset_key integer NOT NULL, basis text NOT NULL );
CREATE TABLE staging_cursor ( staging_key integer NOT NULL, input integer NOT NULL, dataset_key integer NOT NULL, next_offset bigint DEFAULT 0 NOT NULL, indexed_offset bigint DEFAULT 0 NOT NULL );
CREATE TABLE system_memory ( system_id text NOT NULL, sealed bytea );
CREATE TABLE system_status ( kind text DEFAULT 'system'::text NOT NULL, system_id text NOT NULL, stamp text NOT NULL, state text NOT NULL, message text NOT NULL, tested_at timestamp with time zone, due_at timestamp with time zone );
CREATE TABLE throughput ( minute timestamp with time zone NOT NULL, entities_read bigint NOT NULL, entities_written bigint NOT NULL, runs integer NOT NULL, failed_runs integer NOT NULL, stopped_runs integer DEFAULT 0 NOT NULL, most_queued integer DEFAULT 0 NOT NULL, most_running integer DEFAULT 0 NOT NULL, most_retrying integer DEFAULT 0 NOT NULL );
CREATE TABLE token_role ( token_id text NOT NULL, role_id text NOT NULL );
CREATE TABLE variable ( name text NOT NULL, value text NOT NULL );
CREATE TABLE worker ( id uuid NOT NULL, name text NOT NULL, started_at timestamp with time zone DEFAULT now() NOT NULL, seen_at timestamp with time zone DEFAULT now() NOT NULL, slots integer NOT NULL, pipe_ids text[] NOT NULL, memory_bytes bigint NOT NULL );
ALTER TABLE ONLY alert ALTER COLUMN id SET DEFAULT nextval('alert_id_seq'::regclass);
ALTER TABLE ONLY config_change ALTER COLUMN key SET DEFAULT nextval('config_change_key_seq'::regclass);
ALTER TABLE ONLY dataset ALTER COLUMN key SET DEFAULT nextval('dataset_key_seq'::regclass);
ALTER TABLE ONLY join_index ALTER COLUMN key SET DEFAULT nextval('join_index_key_seq'::regclass);
ALTER TABLE ONLY lineage_5 ALTER COLUMN is_stale SET DEFAULT false;
ALTER TABLE ONLY log_entry ALTER COLUMN id SET DEFAULT nextval('log_entry_id_seq'::regclass);
ALTER TABLE ONLY migrations ALTER COLUMN id SET DEFAULT nextval('migrations_id_seq'::regclass);
ALTER TABLE ONLY pump ALTER COLUMN key SET DEFAULT nextval('pump_key_seq'::regclass);
ALTER TABLE ONLY pump_scope ALTER COLUMN key SET DEFAULT nextval('pump_scope_key_seq'::regclass);
ALTER TABLE ONLY run ALTER COLUMN id SET DEFAULT nextval('run_id_seq'::regclass);
ALTER TABLE ONLY runset_run ALTER COLUMN id SET DEFAULT nextval('runset_run_id_seq'::regclass);
ALTER TABLE ONLY search_segment ALTER COLUMN key SET DEFAULT nextval('search_segment_key_seq'::regclass);
INSERT INTO account VALUES
	('72592475-24b9-44db-b749-87ce9abb2d07', 'admin@example.com', '$argon2id$v=19$m=19456,t=2,p=1$K3D0JpPdCoFfAnMWofesnw$6Zryu+mozfKmsVCQx04FtxQWxSNNU157YFuMs+CWi+Y', '2027-01-02 08:39:28.285758+00', '', true, '2027-01-02 08:39:28.285758+00');
INSERT INTO account_role VALUES
	('72592475-24b9-44db-b749-87ce9abb2d07', 'group:Admin');
INSERT INTO config VALUES
	('pipe', 'checked', '{"_id":"checked","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual","max_write_errors_in_retry_dataset":10,"max_retries_per_entity":100},"transform":{"type":"dtl","rules":{"default":[["copy","total"],["if",["lt","_S.total",0],["fail!","The total is negative."]]]}}}', 'pipes/checked.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'contacts', '{"_id":"contacts","type":"pipe","source":{"type":"http_endpoint"}}', 'pipes/contacts.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'customers', '{"_id":"customers","type":"pipe","source":{"type":"http_endpoint"}}', 'pipes/customers.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'invoices', '{"_id":"invoices","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","name",["first",["hops",{"datasets":["customers c"],"where":[["eq","_S.customer","c._id"]],"return":"c.name"}]]]]}}}', 'pipes/invoices.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'lines', '{"_id":"lines","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["create",["map",["dict","_id",["concat","_S._id","-","_."],"item","_."],"_S.items"]],["filter"]]}}}', 'pipes/lines.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'orders', '{"_id":"orders","type":"pipe","source":{"type":"http_endpoint"}}', 'pipes/orders.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'people', '{"_id":"people","type":"pipe","source":{"type":"merge","datasets":["customers c","contacts k"],"equality_sets":[["c.email",["lower","k.mail"]]],"identity":"first"},"pump":{"mode":"manual"}}', 'pipes/people.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'priced', '{"_id":"priced","type":"pipe","source":{"type":"dataset","dataset":"rates"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","region","$ENV(region)"]]}}}', 'pipes/priced.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('pipe', 'rates', '{"_id":"rates","type":"pipe","source":{"type":"json","url":"rates.json"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"]]}}}', 'pipes/rates.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('runset', 'nightly', '{"_id":"nightly","type":"runset","working_set":"north","pipelines":["priced"]}', 'runsets/nightly.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1),
	('working-set', 'north', '{"_id":"north","type":"working-set","variables":{"region":"north"}}', 'working-sets/north.conf.json', '2027-01-02 08:39:23.638064+00', NULL, 1);
INSERT INTO config_change VALUES
	(1, 'pipe', 'checked', 1, '{"_id":"checked","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual","max_write_errors_in_retry_dataset":10,"max_retries_per_entity":100},"transform":{"type":"dtl","rules":{"default":[["copy","total"],["if",["lt","_S.total",0],["fail!","The total is negative."]]]}}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(2, 'pipe', 'contacts', 1, '{"_id":"contacts","type":"pipe","source":{"type":"http_endpoint"}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(3, 'pipe', 'customers', 1, '{"_id":"customers","type":"pipe","source":{"type":"http_endpoint"}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(4, 'pipe', 'invoices', 1, '{"_id":"invoices","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","name",["first",["hops",{"datasets":["customers c"],"where":[["eq","_S.customer","c._id"]],"return":"c.name"}]]]]}}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(5, 'pipe', 'lines', 1, '{"_id":"lines","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["create",["map",["dict","_id",["concat","_S._id","-","_."],"item","_."],"_S.items"]],["filter"]]}}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(6, 'pipe', 'orders', 1, '{"_id":"orders","type":"pipe","source":{"type":"http_endpoint"}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(7, 'pipe', 'people', 1, '{"_id":"people","type":"pipe","source":{"type":"merge","datasets":["customers c","contacts k"],"equality_sets":[["c.email",["lower","k.mail"]]],"identity":"first"},"pump":{"mode":"manual"}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(8, 'pipe', 'priced', 1, '{"_id":"priced","type":"pipe","source":{"type":"dataset","dataset":"rates"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","region","$ENV(region)"]]}}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(9, 'pipe', 'rates', 1, '{"_id":"rates","type":"pipe","source":{"type":"json","url":"rates.json"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"]]}}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(10, 'runset', 'nightly', 1, '{"_id":"nightly","type":"runset","working_set":"north","pipelines":["priced"]}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(11, 'working-set', 'north', 1, '{"_id":"north","type":"working-set","variables":{"region":"north"}}', 'project', '2027-01-02 08:39:23.638064+00', NULL),
	(12, 'variable', 'region', 1, '"none"', 'project', '2027-01-02 08:39:23.638064+00', NULL);
INSERT INTO dataset VALUES
	(2, 'contacts', 'dccf1ead-6daf-457c-ad90-a2aa41190433', 2, 2, 0, 0, 0, NULL, NULL, true, 1798879168694000, '[]', false, '2027-01-02 08:39:28.672628+00', 0),
	(1, 'customers', 'cbc567e6-ead4-4c37-a365-8bf71e5749ee', 5, 2, 1, 0, 0, NULL, NULL, true, 1798879170627000, '[]', false, '2027-01-02 08:39:30.591226+00', 0),
	(3, 'orders', 'c51d3ef8-fce7-407f-8b95-afad0f463d79', 5, 3, 1, 0, 0, NULL, NULL, true, 1798879170744000, '[]', false, '2027-01-02 08:39:30.67096+00', 0),
	(4, 'invoices', 'aa092c8e-8d0e-44f8-b356-75e994e0bed2', 6, 3, 1, 0, 0, NULL, NULL, true, 1798879170627000, '[]', false, '2027-01-02 08:39:30.919832+00', 0),
	(5, 'lines', '85bb4a1a-39dd-4a1b-93a3-6b9926c20831', 5, 3, 1, 0, 0, NULL, NULL, true, 1798879170744000, '[]', false, '2027-01-02 08:39:31.150098+00', 0),
	(7, 'source/people', 'b1451b3d-a09e-4270-a457-14480e59cdea', 6, 3, 1, 0, 0, NULL, NULL, false, NULL, '[]', false, '2027-01-02 08:39:31.351652+00', 0),
	(6, 'people', '5c8026dd-c802-44ac-885d-5cba4c80053a', 6, 3, 1, 0, 0, NULL, NULL, true, 1798879168694000, '[]', false, '2027-01-02 08:39:31.429041+00', 0),
	(8, 'checked', '4e5c080f-3509-4fd9-9ba6-1b2712a7d5e5', 3, 2, 1, 0, 0, NULL, NULL, true, 1798879170744000, '[]', false, '2027-01-02 08:39:31.674081+00', 0),
	(9, 'rates', 'a2e11084-5426-4790-8247-48306ec4290a', 2, 2, 0, 0, 0, NULL, NULL, true, 1798879171872000, '[]', false, '2027-01-02 08:39:30.340039+00', 0),
	(10, 'priced', '1e6e331b-dd31-4819-97c5-cd25c933a03f', 2, 2, 0, 0, 0, NULL, NULL, true, 1798879171872000, '[]', false, '2027-01-02 08:39:32.268678+00', 0);
INSERT INTO dependency_4 VALUES
	(4981642726465759, 0),
	(3660994151860709, 1),
	(6534663258439482, 2),
	(6161654777295242, 3);
INSERT INTO entity_version_1 VALUES
	(1, NULL, 1798879168606000, false, true, '\x16696354e2e4b8ff61b9ccef5adf800d', NULL, 'c2', '{"_id":"c2","email":"museum@example.com","name":"Museum"}'),
	(0, NULL, 1798879168606000, false, false, '\xc6f0b0da66bb7d6eaa9a99b882cbeb58', NULL, 'c1', '{"_id":"c1","email":"harbour@example.com","name":"Harbour"}'),
	(2, NULL, 1798879168606000, false, false, '\xa6ed8d670023fdfcf50ac8e9edabebe2', NULL, 'c3', '{"_id":"c3","email":"mill@example.com","name":"Mill"}'),
	(3, 0, 1798879170617000, false, true, '\xcdbc5b0075edc309c68a39b9967065ae', NULL, 'c1', '{"_id":"c1","email":"harbour@example.com","name":"Old Harbour"}'),
	(4, 2, 1798879170617000, true, true, '\xe5f1fe869c45ed479812059da32a099a', NULL, 'c3', '{"_id":"c3"}');
INSERT INTO entity_version_10 VALUES
	(0, NULL, 1798879172280000, false, true, '\xb8203e40b782f40b91c70b5842365ac1', NULL, 'EUR', '{"_id":"EUR","rate":"~f1.00","region":"north"}'),
	(1, NULL, 1798879172280000, false, true, '\x5c77b30224d96b20cc504bb43fe3e6d3', NULL, 'NOK', '{"_id":"NOK","rate":"~f11.70","region":"north"}');
INSERT INTO entity_version_2 VALUES
	(0, NULL, 1798879168676000, false, true, '\x7e8d28a5fb6208098a0d12853f22a8dc', NULL, 'k1', '{"_id":"k1","mail":"Harbour@example.com","phone":"1"}'),
	(1, NULL, 1798879168676000, false, true, '\x11ed57bf39ba963df6f8b9d123ff55ff', NULL, 'k2', '{"_id":"k2","mail":"tower@example.com","phone":"2"}');
INSERT INTO entity_version_3 VALUES
	(0, NULL, 1798879168739000, false, true, '\xcf901f9707c75bb9e67ec0f17b54b4ba', NULL, 'o1', '{"_id":"o1","at":"~t2026-03-01T08:00:00.123456789Z","customer":"c1","items":["rope","sail"],"serial":9007199254740993,"total":"~f10.50"}'),
	(1, NULL, 1798879168739000, false, true, '\xc7435edbb54af26e199a26a80c7c8ea1', NULL, 'o2', '{"_id":"o2","customer":"c2","items":["map"],"total":-1}'),
	(2, NULL, 1798879168739000, false, true, '\xb92c49dda13f13f6da306e693c6e4cb4', NULL, 'o3', '{"_id":"o3","customer":"c9","items":[],"note":"Bodø\t\u0000 ''\\","total":3}'),
	(3, NULL, 1798879168739000, false, false, '\x56e87189b9f134a1cd59572e69ecd764', NULL, 'o4', '{"_id":"o4","customer":"c3","items":["oar"],"total":4}'),
	(4, 3, 1798879170697000, true, true, '\x8fc6fed87f79e90d3fb1c7623d3fd479', NULL, 'o4', '{"_id":"o4"}');
INSERT INTO entity_version_4 VALUES
	(1, NULL, 1798879169047000, false, true, '\x610612826b8184bb00383b0ce6b5be54', NULL, 'o2', '{"_id":"o2","customer":"c2","items":["map"],"name":"Museum","total":-1}'),
	(2, NULL, 1798879169047000, false, true, '\x01136a3ad4f100a283d584909749c9fd', NULL, 'o3', '{"_id":"o3","customer":"c9","items":[],"name":null,"note":"Bodø\t\u0000 ''\\","total":3}'),
	(0, NULL, 1798879169047000, false, false, '\x44c13defb16432c3bb20cbb8c99e4947', NULL, 'o1', '{"_id":"o1","at":"~t2026-03-01T08:00:00.123456789Z","customer":"c1","items":["rope","sail"],"name":"Harbour","serial":9007199254740993,"total":"~f10.50"}'),
	(3, NULL, 1798879169047000, false, false, '\x51c4221bdec01103e526e9b9a8acc701', NULL, 'o4', '{"_id":"o4","customer":"c3","items":["oar"],"name":"Mill","total":4}'),
	(4, 0, 1798879170933000, false, true, '\xbf9c0dacdedfcc71d331c1d1f243f0f7', NULL, 'o1', '{"_id":"o1","at":"~t2026-03-01T08:00:00.123456789Z","customer":"c1","items":["rope","sail"],"name":"Old Harbour","serial":9007199254740993,"total":"~f10.50"}'),
	(5, 3, 1798879170933000, true, true, '\xb7aab6a7b018341431bebf14f206b42e', NULL, 'o4', '{"_id":"o4","name":null}');
INSERT INTO entity_version_5 VALUES
	(0, NULL, 1798879169377000, false, true, '\xa1fe8f5a36ea26077d605f92c9eea845', NULL, 'o1-rope', '{"_id":"o1-rope","item":"rope"}'),
	(1, NULL, 1798879169377000, false, true, '\x0ec387a280d5b20245bab102df206b91', NULL, 'o1-sail', '{"_id":"o1-sail","item":"sail"}'),
	(2, NULL, 1798879169377000, false, true, '\x561e70ea95d76101702cd8751416d1ab', NULL, 'o2-map', '{"_id":"o2-map","item":"map"}'),
	(3, NULL, 1798879169377000, false, false, '\x74b0ecdfc3c053b0bdf91b7ca765e5b0', NULL, 'o4-oar', '{"_id":"o4-oar","item":"oar"}'),
	(4, 3, 1798879171160000, true, true, '\x9eaf0fa0f2804caa3f2f578ef6544ef6', NULL, 'o4-oar', '{"_id":"o4-oar","item":"oar"}');
INSERT INTO entity_version_6 VALUES
	(1, NULL, 1798879169915000, false, true, '\xcd2b423e0331386004b3d0118fb502ba', NULL, 'c2', '{"$ids":["~:c2"],"_id":"c2","email":"museum@example.com","name":"Museum"}'),
	(3, NULL, 1798879169915000, false, true, '\xe19ed91c0d530aca21c4562b64650dfa', NULL, 'k2', '{"$ids":["~:k2"],"_id":"k2","mail":"tower@example.com","phone":"2"}'),
	(0, NULL, 1798879169915000, false, false, '\xd8e3801aa3e1aa6fb96c59f224b1cbe3', NULL, 'c1', '{"$ids":["~:c1","~:k1"],"_id":"c1","email":"harbour@example.com","mail":"Harbour@example.com","name":"Harbour","phone":"1"}'),
	(2, NULL, 1798879169915000, false, false, '\x490d051a7117d466f6d9500f09076d31', NULL, 'c3', '{"$ids":["~:c3"],"_id":"c3","email":"mill@example.com","name":"Mill"}'),
	(4, 2, 1798879171443000, true, true, '\x632c4903b59e092ceb2f29faf0295e72', NULL, 'c3', '{"$ids":["~:c3"],"_id":"c3"}'),
	(5, 0, 1798879171443000, false, true, '\xa2d370979150460d2864eb3ac1542427', NULL, 'c1', '{"$ids":["~:c1","~:k1"],"_id":"c1","email":"harbour@example.com","mail":"Harbour@example.com","name":"Old Harbour","phone":"1"}');
INSERT INTO entity_version_7 VALUES
	(1, NULL, 1798879169846000, false, true, '\xcd2b423e0331386004b3d0118fb502ba', NULL, 'c2', '{"$ids":["~:c2"],"_id":"c2","email":"museum@example.com","name":"Museum"}'),
	(3, NULL, 1798879169884000, false, true, '\xe19ed91c0d530aca21c4562b64650dfa', NULL, 'k2', '{"$ids":["~:k2"],"_id":"k2","mail":"tower@example.com","phone":"2"}'),
	(0, NULL, 1798879169846000, false, false, '\xd8e3801aa3e1aa6fb96c59f224b1cbe3', NULL, 'c1', '{"$ids":["~:c1","~:k1"],"_id":"c1","email":"harbour@example.com","mail":"Harbour@example.com","name":"Harbour","phone":"1"}'),
	(2, NULL, 1798879169846000, false, false, '\x490d051a7117d466f6d9500f09076d31', NULL, 'c3', '{"$ids":["~:c3"],"_id":"c3","email":"mill@example.com","name":"Mill"}'),
	(4, 2, 1798879171385000, true, true, '\x632c4903b59e092ceb2f29faf0295e72', NULL, 'c3', '{"$ids":["~:c3"],"_id":"c3"}'),
	(5, 0, 1798879171385000, false, true, '\xa2d370979150460d2864eb3ac1542427', NULL, 'c1', '{"$ids":["~:c1","~:k1"],"_id":"c1","email":"harbour@example.com","mail":"Harbour@example.com","name":"Old Harbour","phone":"1"}');
INSERT INTO entity_version_8 VALUES
	(0, NULL, 1798879170149000, false, true, '\x86e9971af36ce3445effab818d01814e', NULL, 'o1', '{"_id":"o1","total":"~f10.50"}'),
	(1, NULL, 1798879171678000, false, true, '\xd7cb0ac5cc44b996b1d354fd940ae3cc', NULL, 'o3', '{"_id":"o3","total":3}'),
	(2, NULL, 1798879171678000, true, true, '\x8fc6fed87f79e90d3fb1c7623d3fd479', NULL, 'o4', '{"_id":"o4"}');
INSERT INTO entity_version_9 VALUES
	(0, NULL, 1798879170341000, false, true, '\x3ecfb1510d65636be78302cc53fc768a', '\x726aacb4061c8f0ec99ca991280744cf', 'EUR', '{"_id":"EUR","rate":"~f1.00"}'),
	(1, NULL, 1798879170341000, false, true, '\x4a4233575cb0743c0ef5940ae7a2ec38', '\xd59f170e0e0c3a9b379fba13d31011d0', 'NOK', '{"_id":"NOK","rate":"~f11.70"}');
INSERT INTO failed_entity VALUES
	('checked', 6113138041588110, 'o2', '609979290224313', '{"_id":"o2","customer":"c2","items":["map"],"total":-1,"_deleted":false,"_updated":1,"_previous":null,"_ts":1798879168739000,"_hash":"c7435edbb54af26e199a26a80c7c8ea1"}', 'retrying', 2, 'pipes/checked.conf.json:1:261, transform.rules.default[1][2]: Entity "o2": The total is negative.', 14, '2027-01-02 08:39:31.646715+00');
INSERT INTO hub VALUES
	('64a55ae4-6bd9-4ad9-a470-37406f87b533', 1, '2027-01-02 08:39:23.639169+00', '/project', 0, '{}');
INSERT INTO lineage_5 VALUES
	(0, false, false, 'o1', 'o1-rope'),
	(0, false, false, 'o1', 'o1-sail'),
	(1, false, false, 'o2', 'o2-map');
INSERT INTO log_entry VALUES
	(1, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/checked', 'Created the pipe "checked".', 'checked', NULL, NULL, NULL, 'upsert'),
	(2, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/contacts', 'Created the pipe "contacts".', 'contacts', NULL, NULL, NULL, 'upsert'),
	(3, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/customers', 'Created the pipe "customers".', 'customers', NULL, NULL, NULL, 'upsert'),
	(4, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/invoices', 'Created the pipe "invoices".', 'invoices', NULL, NULL, NULL, 'upsert'),
	(5, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/lines', 'Created the pipe "lines".', 'lines', NULL, NULL, NULL, 'upsert'),
	(6, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/orders', 'Created the pipe "orders".', 'orders', NULL, NULL, NULL, 'upsert'),
	(7, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/people', 'Created the pipe "people".', 'people', NULL, NULL, NULL, 'upsert'),
	(8, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/priced', 'Created the pipe "priced".', 'priced', NULL, NULL, NULL, 'upsert'),
	(9, '2027-01-02 08:39:23.638064+00', 'audit', 'pipes/rates', 'Created the pipe "rates".', 'rates', NULL, NULL, NULL, 'upsert'),
	(10, '2027-01-02 08:39:23.638064+00', 'audit', 'runsets/nightly', 'Created the runset "nightly".', NULL, NULL, NULL, NULL, 'upsert'),
	(11, '2027-01-02 08:39:23.638064+00', 'audit', 'working-sets/north', 'Created the working-set "north".', NULL, NULL, NULL, NULL, 'upsert'),
	(12, '2027-01-02 08:39:23.638064+00', 'audit', 'variables', 'Set the variable "region".', NULL, NULL, NULL, NULL, 'upsert'),
	(13, '2027-01-02 08:39:28.378911+00', 'audit', 'auth', 'admin@example.com became the first administrator, from 127.0.0.1.', NULL, NULL, '72592475-24b9-44db-b749-87ce9abb2d07', '127.0.0.1', NULL),
	(14, '2027-01-02 08:39:28.386694+00', 'audit', 'auth', 'admin@example.com logged in from 127.0.0.1.', NULL, NULL, '72592475-24b9-44db-b749-87ce9abb2d07', '127.0.0.1', NULL),
	(15, '2027-01-02 08:39:28.517193+00', 'audit', 'secrets', 'Set the secret "erp".', NULL, NULL, 'command', '127.0.0.1', 'upsert'),
	(19, '2027-01-02 08:39:28.893932+00', 'audit', 'api', 'Called startPump(pipeId: "invoices").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(22, '2027-01-02 08:39:29.263036+00', 'audit', 'api', 'Called startPump(pipeId: "lines").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(25, '2027-01-02 08:39:29.620312+00', 'audit', 'api', 'Called startPump(pipeId: "people").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(28, '2027-01-02 08:39:30.09278+00', 'audit', 'api', 'Called startPump(pipeId: "checked").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(31, '2027-01-02 08:39:30.248077+00', 'audit', 'api', 'Called startPump(pipeId: "rates").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(36, '2027-01-02 08:39:30.841479+00', 'audit', 'api', 'Called startPump(pipeId: "invoices").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(39, '2027-01-02 08:39:31.087001+00', 'audit', 'api', 'Called startPump(pipeId: "lines").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(42, '2027-01-02 08:39:31.273235+00', 'audit', 'api', 'Called startPump(pipeId: "people").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(45, '2027-01-02 08:39:31.574102+00', 'audit', 'api', 'Called startPump(pipeId: "checked").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(49, '2027-01-02 08:39:31.780791+00', 'audit', 'api', 'Called startPump(pipeId: "rates").', NULL, NULL, 'command', '127.0.0.1', NULL),
	(52, '2027-01-02 08:39:32.027814+00', 'audit', 'api', 'Called startRunset(id: "nightly").', NULL, NULL, 'command', '127.0.0.1', NULL);
INSERT INTO login_policy VALUES
	(true, '', true, true, NULL);
INSERT INTO merge_key_7 VALUES
	(6322985792178751, 1024),
	(4297767711940615, 1),
	(7777089852928086, 1025),
	(4297767711940615, 3072);
INSERT INTO merge_part_7 VALUES
	('0|c2', 1, '0|c2', '0|c2', 'c2', false),
	('1|k2', 1, '1|k2', '1|k2', 'k2', false),
	('0|c1', 3, '0|c1', '0|c1	1|k1', 'c1', false),
	('1|k1', 0, '0|c1', NULL, NULL, false),
	('0|c3', 4, '0|c3', NULL, NULL, false);
INSERT INTO migrations VALUES
	(1, 1798761600000, 'CreateHub1798761600000'),
	(2, 1798761600001, 'CreateAccounts1798761600001'),
	(3, 1798848000001, 'CreateSystemMemory1798848000001'),
	(4, 1798866000000, 'CreateConfigHistory1798866000000'),
	(5, 1798866300000, 'CreateSystemStatus1798866300000'),
	(6, 1798866600000, 'TrackImports1798866600000'),
	(7, 1798868400000, 'CreateSearch1798868400000'),
	(8, 1798868700000, 'CreateThroughput1798868700000'),
	(9, 1798869000000, 'CreateRoles1798869000000'),
	(10, 1798869100000, 'GuardHub1798869100000'),
	(11, 1798869360000, 'CreateRunsets1798869360000'),
	(12, 1798869600000, 'WeighSearchSegments1798869600000'),
	(13, 1798871000000, 'ExtendAccounts1798871000000'),
	(14, 1798871100000, 'AddLogChanges1798871100000'),
	(15, 1798871200000, 'CreateMonitoring1798871200000');
INSERT INTO project_item VALUES
	('pipe', 'checked', '{"_id":"checked","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual","max_write_errors_in_retry_dataset":10,"max_retries_per_entity":100},"transform":{"type":"dtl","rules":{"default":[["copy","total"],["if",["lt","_S.total",0],["fail!","The total is negative."]]]}}}'),
	('pipe', 'contacts', '{"_id":"contacts","type":"pipe","source":{"type":"http_endpoint"}}'),
	('pipe', 'customers', '{"_id":"customers","type":"pipe","source":{"type":"http_endpoint"}}'),
	('pipe', 'invoices', '{"_id":"invoices","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","name",["first",["hops",{"datasets":["customers c"],"where":[["eq","_S.customer","c._id"]],"return":"c.name"}]]]]}}}'),
	('pipe', 'lines', '{"_id":"lines","type":"pipe","source":{"type":"dataset","dataset":"orders"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["create",["map",["dict","_id",["concat","_S._id","-","_."],"item","_."],"_S.items"]],["filter"]]}}}'),
	('pipe', 'orders', '{"_id":"orders","type":"pipe","source":{"type":"http_endpoint"}}'),
	('pipe', 'people', '{"_id":"people","type":"pipe","source":{"type":"merge","datasets":["customers c","contacts k"],"equality_sets":[["c.email",["lower","k.mail"]]],"identity":"first"},"pump":{"mode":"manual"}}'),
	('pipe', 'priced', '{"_id":"priced","type":"pipe","source":{"type":"dataset","dataset":"rates"},"transform":{"type":"dtl","rules":{"default":[["copy","*"],["add","region","$ENV(region)"]]}}}'),
	('pipe', 'rates', '{"_id":"rates","type":"pipe","source":{"type":"json","url":"rates.json"},"pump":{"mode":"manual"},"transform":{"type":"dtl","rules":{"default":[["copy","*"]]}}}'),
	('runset', 'nightly', '{"_id":"nightly","type":"runset","working_set":"north","pipelines":["priced"]}'),
	('working-set', 'north', '{"_id":"north","type":"working-set","variables":{"region":"north"}}'),
	('variable', 'region', '"none"');
INSERT INTO pump VALUES
	('contacts', 2, false, 0, NULL, false, NULL, NULL, ''),
	('customers', 3, false, 0, NULL, false, NULL, NULL, ''),
	('orders', 6, false, 0, NULL, false, NULL, NULL, ''),
	('checked', 1, false, 4, NULL, false, '{"fingerprint":"Pvw2-YnpB8L9iqXz-xJ73w3tG6IwpTsgI2jOoXA4tfc","basis":"[8,3]","source":3,"joined":[],"since":4,"runs":1}', NULL, ''),
	('rates', 9, false, 4, NULL, true, '{"basis":"[9,\"json\",null]","fingerprint":"mQpWrx6IEJCz1pvcuvTIUqJwUvp-Ji59qz9Bex7WJMs","joined":[],"runs":2}', NULL, ''),
	('priced', 8, false, 2, NULL, true, '{"basis":"[10,9]","fingerprint":"rw2PKs7Q5bFwHwqnhaADRbW0vHKjqBS_V6x4b3gxhJA","source":9,"joined":[],"runs":1,"since":1}', NULL, '0437d77bc575c5266e5e2d279afa5809'),
	('invoices', 4, false, 4, NULL, true, '{"fingerprint":"e5umXa8QUZRMpryPMzbHOMtAI9HtmRV3icvy41NDyB4","basis":"[4,3,1]","source":3,"joined":[["customers",5]],"runs":2,"since":4}', NULL, ''),
	('lines', 5, false, 4, NULL, true, '{"fingerprint":"BhmAaF8wYvY4v3bgd5MyaOfVDeoGV8q4g4CkYb-f3tE","basis":"[5,3]","source":3,"joined":[],"runs":2,"hasLineage":true,"since":4}', NULL, ''),
	('people', 7, false, 4, NULL, true, '{"fingerprint":"xFC7-BuEqY5VC1KgPsr8E9hgQjd4joBbxDqQ5KPXdGA","basis":"[6,7]","source":7,"joined":[],"runs":2,"since":5}', NULL, '');
INSERT INTO pump_scope VALUES
	(1, 'priced', '0437d77bc575c5266e5e2d279afa5809', '[["region","\"north\""]]', 'dataset/priced', NULL, NULL, NULL, '2027-01-02 08:39:32.219383+00');
INSERT INTO role OVERRIDING SYSTEM VALUE VALUES
	('group:Admin', 'Administrator', 'Does everything, and alone manages users, roles, settings and containers.', true, 1),
	('group:Developer', 'Developer', 'Builds pipes and systems, runs them, and reads and writes data.', true, 2),
	('group:Operator', 'Operator', 'Sees configs and data, and starts and stops pumps.', true, 3),
	('group:Viewer', 'Viewer', 'Sees configs and data, and changes nothing.', true, 4);
INSERT INTO run VALUES
	(1, 'customers', 1, 'succeeded', 'push', 'command', false, false, NULL, '2027-01-02 08:39:28.586+00', '2027-01-02 08:39:28.586+00', '2027-01-02 08:39:28.628777+00', 3, 3, 0, 0, NULL, NULL),
	(2, 'contacts', 2, 'succeeded', 'push', 'command', false, false, NULL, '2027-01-02 08:39:28.659+00', '2027-01-02 08:39:28.659+00', '2027-01-02 08:39:28.697047+00', 2, 2, 0, 0, NULL, NULL),
	(3, 'orders', 3, 'succeeded', 'push', 'command', false, false, NULL, '2027-01-02 08:39:28.723+00', '2027-01-02 08:39:28.723+00', '2027-01-02 08:39:28.780581+00', 4, 4, 0, 0, NULL, NULL),
	(4, 'invoices', 6, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:28.874645+00', '2027-01-02 08:39:28.941137+00', '2027-01-02 08:39:29.087543+00', 4, 4, 0, 0, NULL, NULL),
	(5, 'lines', 9, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:29.251462+00', '2027-01-02 08:39:29.298029+00', '2027-01-02 08:39:29.419074+00', 4, 4, 0, 0, NULL, NULL),
	(6, 'people', 12, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:29.60811+00', '2027-01-02 08:39:29.658965+00', '2027-01-02 08:39:29.930912+00', 4, 4, 0, 0, NULL, NULL),
	(7, 'checked', 15, 'failed', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:30.077503+00', '2027-01-02 08:39:30.099638+00', '2027-01-02 08:39:30.180109+00', 2, 1, 0, 1, 'pipes/checked.conf.json:1:261, transform.rules.default[1][2]: Entity "o2": The total is negative. It is set aside, and the run ends at its "max_consecutive_write_errors" of 1.', 'dtl-fail'),
	(8, 'rates', 18, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:30.239231+00', '2027-01-02 08:39:30.268668+00', '2027-01-02 08:39:30.426191+00', 2, 2, 0, 0, NULL, NULL),
	(9, 'customers', 19, 'succeeded', 'push', 'command', false, false, NULL, '2027-01-02 08:39:30.59+00', '2027-01-02 08:39:30.59+00', '2027-01-02 08:39:30.63354+00', 2, 2, 1, 0, NULL, NULL),
	(10, 'orders', 20, 'succeeded', 'push', 'command', false, false, NULL, '2027-01-02 08:39:30.67+00', '2027-01-02 08:39:30.67+00', '2027-01-02 08:39:30.756203+00', 1, 1, 1, 0, NULL, NULL),
	(11, 'invoices', 23, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:30.830739+00', '2027-01-02 08:39:30.871248+00', '2027-01-02 08:39:30.947624+00', 2, 2, 1, 0, NULL, NULL),
	(12, 'lines', 26, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:31.064587+00', '2027-01-02 08:39:31.118969+00', '2027-01-02 08:39:31.19167+00', 1, 1, 1, 0, NULL, NULL),
	(13, 'people', 29, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:31.263194+00', '2027-01-02 08:39:31.298446+00', '2027-01-02 08:39:31.465109+00', 2, 2, 1, 0, NULL, NULL),
	(14, 'checked', 32, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:31.56062+00', '2027-01-02 08:39:31.59462+00', '2027-01-02 08:39:31.703549+00', 3, 2, 1, 1, NULL, NULL),
	(15, 'rates', 35, 'succeeded', 'manual', 'command', false, false, NULL, '2027-01-02 08:39:31.762569+00', '2027-01-02 08:39:31.798998+00', '2027-01-02 08:39:31.890981+00', 2, 0, 0, 0, NULL, NULL),
	(16, 'priced', 38, 'succeeded', 'runset', 'command', false, false, NULL, '2027-01-02 08:39:32.147698+00', '2027-01-02 08:39:32.16378+00', '2027-01-02 08:39:32.315116+00', 2, 2, 0, 0, NULL, NULL);
INSERT INTO runset_run VALUES
	(1, 'nightly', NULL, 'north', '[["region","\"north\""]]', '{runset/nightly,pipe/priced,dataset/priced}', '{dataset/rates}', false, false, 'succeeded', 1, 'manual', 'command', '2027-01-02 08:39:31.992329+00', '2027-01-02 08:39:32.046624+00', '2027-01-02 08:39:32.334988+00', NULL, NULL);
INSERT INTO runset_step VALUES
	(1, 1, 'pipelines', 'priced', '0437d77bc575c5266e5e2d279afa5809', 'succeeded', 16, 0, '2027-01-02 08:39:32.166045+00', '2027-01-02 08:39:32.326123+00', '{"read":2,"written":2,"deleted":0,"failed":0}', NULL, NULL, NULL);
INSERT INTO schedule VALUES
	('checked', '{"kind":"none"}', NULL, NULL, NULL),
	('contacts', '{"kind":"none"}', NULL, NULL, NULL),
	('customers', '{"kind":"none"}', NULL, NULL, NULL),
	('invoices', '{"kind":"none"}', NULL, NULL, NULL),
	('lines', '{"kind":"none"}', NULL, NULL, NULL),
	('orders', '{"kind":"none"}', NULL, NULL, NULL),
	('people', '{"kind":"none"}', NULL, NULL, NULL),
	('priced', '{"kind":"none"}', NULL, NULL, NULL),
	('rates', '{"kind":"none"}', NULL, NULL, NULL);
INSERT INTO search_page VALUES
	(2, '\x0074006f0077006500720000006d00610069006c00000030', '["1","_id",1,"AQ=="],["1","phone",0,"AQ=="],["2","_id",1,"Ag=="],["2","phone",0,"Ag=="],["com","mail",2,"Aw=="],["example","mail",1,"Aw=="],["harbour","mail",0,"AQ=="],["k","_id",0,"Aw=="],["tower","mail",0,"Ag=="]'),
	(3, '\x006e006f006b0000005f0069006400000030', '["00","rate",1,"AQ=="],["1","rate",0,"AQ=="],["11","rate",0,"Ag=="],["70","rate",1,"Ag=="],["eur","_id",0,"AQ=="],["nok","_id",0,"Ag=="]'),
	(4, '\x006f006c00640000006e0061006d006500000030', '["1","_id",1,"CQ=="],["2","_id",1,"Ag=="],["3","_id",1,"FA=="],["c","_id",0,"Hw=="],["com","email",2,"Dw=="],["example","email",1,"Dw=="],["harbour","email",0,"CQ=="],["harbour","name",0,"AQ=="],["harbour","name",1,"CA=="],["mill","email",0,"BA=="],["mill","name",0,"BA=="],["museum","email",0,"Ag=="],["museum","name",0,"Ag=="],["old","name",0,"CA=="]'),
	(5, '\x007300610069006c0000006900740065006d00000030', '["1","_id",1,"Aw=="],["2","_id",1,"BA=="],["4","_id",1,"GA=="],["map","_id",2,"BA=="],["map","item",0,"BA=="],["o","_id",0,"Hw=="],["oar","_id",2,"GA=="],["oar","item",0,"GA=="],["rope","_id",2,"AQ=="],["rope","item",0,"AQ=="],["sail","_id",2,"Ag=="],["sail","item",0,"Ag=="]'),
	(6, '\x0074006f0077006500720000006d00610069006c00000030', '["1","$ids",1,"IQ=="],["1","_id",1,"IQ=="],["1","phone",0,"IQ=="],["2","$ids",1,"Cg=="],["2","_id",1,"Cg=="],["2","phone",0,"CA=="],["3","$ids",1,"FA=="],["3","_id",1,"FA=="],["c","$ids",0,"Nw=="],["c","_id",0,"Nw=="],["com","email",2,"Jw=="],["com","mail",2,"KQ=="],["example","email",1,"Jw=="],["example","mail",1,"KQ=="],["harbour","email",0,"IQ=="],["harbour","mail",0,"IQ=="],["harbour","name",0,"AQ=="],["harbour","name",1,"IA=="],["k","$ids",0,"KQ=="],["k","_id",0,"CA=="],["mill","email",0,"BA=="],["mill","name",0,"BA=="],["museum","email",0,"Ag=="],["museum","name",0,"Ag=="],["old","name",0,"IA=="],["tower","mail",0,"CA=="]'),
	(7, '\x007a00000061007400000030', '["00","at",5,"EQ=="],["00","at",6,"EQ=="],["01","at",2,"EQ=="],["03","at",1,"EQ=="],["08","at",4,"EQ=="],["1","_id",1,"EQ=="],["1","customer",1,"EQ=="],["1","total",0,"Ag=="],["10","total",0,"EQ=="],["123456789","at",7,"EQ=="],["2","_id",1,"Ag=="],["2","customer",1,"Ag=="],["2026","at",0,"EQ=="],["3","_id",1,"BA=="],["3","customer",1,"CA=="],["3","total",0,"BA=="],["4","_id",1,"KA=="],["4","total",0,"CA=="],["50","total",1,"EQ=="],["9","customer",1,"BA=="],["9007199254740993","serial",0,"EQ=="],["bodo","note",0,"BA=="],["c","customer",0,"Hw=="],["harbour","name",0,"AQ=="],["harbour","name",1,"EA=="],["map","items",0,"Ag=="],["mill","name",0,"CA=="],["museum","name",0,"Ag=="],["null","name",0,"JA=="],["o","_id",0,"Pw=="],["oar","items",0,"CA=="],["old","name",0,"EA=="],["rope","items",0,"EQ=="],["sail","items",0,"EQ=="],["t","at",3,"EQ=="],["z","at",0,"EQ=="]'),
	(8, '\x007a00000061007400000030', '["00","at",5,"AQ=="],["00","at",6,"AQ=="],["01","at",2,"AQ=="],["03","at",1,"AQ=="],["08","at",4,"AQ=="],["1","_id",1,"AQ=="],["1","customer",1,"AQ=="],["1","total",0,"Ag=="],["10","total",0,"AQ=="],["123456789","at",7,"AQ=="],["2","_id",1,"Ag=="],["2","customer",1,"Ag=="],["2026","at",0,"AQ=="],["3","_id",1,"BA=="],["3","customer",1,"CA=="],["3","total",0,"BA=="],["4","_id",1,"GA=="],["4","total",0,"CA=="],["50","total",1,"AQ=="],["9","customer",1,"BA=="],["9007199254740993","serial",0,"AQ=="],["bodo","note",0,"BA=="],["c","customer",0,"Dw=="],["map","items",0,"Ag=="],["o","_id",0,"Hw=="],["oar","items",0,"CA=="],["rope","items",0,"AQ=="],["sail","items",0,"AQ=="],["t","at",3,"AQ=="],["z","at",0,"AQ=="]'),
	(9, '\x006f0000005f0069006400000030', '["1","_id",1,"AQ=="],["10","total",0,"AQ=="],["3","_id",1,"Ag=="],["3","total",0,"Ag=="],["4","_id",1,"BA=="],["50","total",1,"AQ=="],["o","_id",0,"Bw=="]'),
	(10, '\x006e006f00720074006800000072006500670069006f006e00000030', '["00","rate",1,"AQ=="],["1","rate",0,"AQ=="],["11","rate",0,"Ag=="],["70","rate",1,"Ag=="],["eur","_id",0,"AQ=="],["nok","_id",0,"Ag=="],["north","region",0,"Aw=="]');
INSERT INTO search_segment VALUES
	(2, 2, 0, 2, 2, 3012),
	(3, 9, 0, 2, 2, 1977),
	(4, 1, 0, 5, 5, 4932),
	(5, 5, 0, 5, 5, 4047),
	(6, 6, 0, 6, 6, 9261),
	(7, 4, 0, 6, 6, 12480),
	(8, 3, 0, 5, 5, 9996),
	(9, 8, 0, 3, 3, 2292),
	(10, 10, 0, 2, 2, 2379);
INSERT INTO secret VALUES
	('', 'erp', '\x0a7fadff846807ca75c656d38aa14dc7b1489749277915ba716522cbd9abc305fd23e0062a0cfd6d47', '2027-01-02 08:39:28.488+00');
INSERT INTO staging VALUES
	(7, 'O7-KGq877zQDk7poahr_UeFJa_Eg3BTdw-zzgi2wL9M');
INSERT INTO staging_cursor VALUES
	(7, 1, 2, 2, 2),
	(7, 0, 1, 5, 5);
INSERT INTO throughput VALUES
	('2027-01-02 08:39:00+00', 40, 36, 16, 1, 0, 0, 0, 0);
INSERT INTO variable VALUES
	('region', '"none"');
SELECT pg_catalog.setval('alert_id_seq', 1, false);
SELECT pg_catalog.setval('config_change_key_seq', 12, true);
SELECT pg_catalog.setval('dataset_key_seq', 10, true);
SELECT pg_catalog.setval('join_index_key_seq', 1, false);
SELECT pg_catalog.setval('log_entry_id_seq', 56, true);
SELECT pg_catalog.setval('migrations_id_seq', 15, true);
SELECT pg_catalog.setval('pump_key_seq', 9, true);
SELECT pg_catalog.setval('pump_scope_key_seq', 1, true);
SELECT pg_catalog.setval('role_position_seq', 4, true);
SELECT pg_catalog.setval('run_id_seq', 16, true);
SELECT pg_catalog.setval('run_revision', 38, true);
SELECT pg_catalog.setval('runset_run_id_seq', 1, true);
SELECT pg_catalog.setval('search_segment_key_seq', 10, true);
ALTER TABLE ONLY migrations ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);
ALTER TABLE ONLY account ADD CONSTRAINT account_email_key UNIQUE (email);
ALTER TABLE ONLY account_link ADD CONSTRAINT account_link_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY account ADD CONSTRAINT account_pkey PRIMARY KEY (id);
ALTER TABLE ONLY account_role ADD CONSTRAINT account_role_pkey PRIMARY KEY (account_id, role_id);
ALTER TABLE ONLY alert ADD CONSTRAINT alert_pkey PRIMARY KEY (id);
ALTER TABLE ONLY alert_rule ADD CONSTRAINT alert_rule_pkey PRIMARY KEY (id);
ALTER TABLE ONLY claim ADD CONSTRAINT claim_pkey PRIMARY KEY (dataset_key, id, scope_key);
ALTER TABLE ONLY compaction ADD CONSTRAINT compaction_pkey PRIMARY KEY (dataset_key, rule);
ALTER TABLE ONLY config_change ADD CONSTRAINT config_change_kind_id_revision_key UNIQUE (kind, id, revision);
ALTER TABLE ONLY config_change ADD CONSTRAINT config_change_pkey PRIMARY KEY (key);
ALTER TABLE ONLY config ADD CONSTRAINT config_pkey PRIMARY KEY (kind, id);
ALTER TABLE ONLY dataset ADD CONSTRAINT dataset_id_key UNIQUE (id);
ALTER TABLE ONLY dataset ADD CONSTRAINT dataset_pkey PRIMARY KEY (key);
ALTER TABLE ONLY dependency_4 ADD CONSTRAINT dependency_4_pkey PRIMARY KEY (key, "offset");
ALTER TABLE ONLY entity_version_10 ADD CONSTRAINT entity_version_10_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_1 ADD CONSTRAINT entity_version_1_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_2 ADD CONSTRAINT entity_version_2_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_3 ADD CONSTRAINT entity_version_3_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_4 ADD CONSTRAINT entity_version_4_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_5 ADD CONSTRAINT entity_version_5_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_6 ADD CONSTRAINT entity_version_6_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_7 ADD CONSTRAINT entity_version_7_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_8 ADD CONSTRAINT entity_version_8_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY entity_version_9 ADD CONSTRAINT entity_version_9_pkey PRIMARY KEY ("offset");
ALTER TABLE ONLY failed_entity ADD CONSTRAINT failed_entity_pkey PRIMARY KEY (pipe_id, key);
ALTER TABLE ONLY hub ADD CONSTRAINT hub_pkey PRIMARY KEY (id);
ALTER TABLE ONLY join_index ADD CONSTRAINT join_index_pkey PRIMARY KEY (key);
ALTER TABLE ONLY lineage_5 ADD CONSTRAINT lineage_5_pkey PRIMARY KEY (source, output);
ALTER TABLE ONLY log_entry ADD CONSTRAINT log_entry_pkey PRIMARY KEY (id);
ALTER TABLE ONLY login_attempt ADD CONSTRAINT login_attempt_pkey PRIMARY KEY (source);
ALTER TABLE ONLY login ADD CONSTRAINT login_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY login_policy ADD CONSTRAINT login_policy_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY login_provider ADD CONSTRAINT login_provider_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mail_server ADD CONSTRAINT mail_server_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY merge_key_7 ADD CONSTRAINT merge_key_7_pkey PRIMARY KEY (key, version);
ALTER TABLE ONLY merge_part_7 ADD CONSTRAINT merge_part_7_pkey PRIMARY KEY (name);
ALTER TABLE ONLY named_token ADD CONSTRAINT named_token_pkey PRIMARY KEY (id);
ALTER TABLE ONLY permission_list ADD CONSTRAINT permission_list_pkey PRIMARY KEY (kind, id);
ALTER TABLE ONLY project_item ADD CONSTRAINT project_item_pkey PRIMARY KEY (kind, id);
ALTER TABLE ONLY provider_identity ADD CONSTRAINT provider_identity_pkey PRIMARY KEY (provider_id, subject);
ALTER TABLE ONLY pump ADD CONSTRAINT pump_pkey PRIMARY KEY (pipe_id);
ALTER TABLE ONLY pump_scope ADD CONSTRAINT pump_scope_pipe_id_scope_key UNIQUE (pipe_id, scope);
ALTER TABLE ONLY pump_scope ADD CONSTRAINT pump_scope_pkey PRIMARY KEY (key);
ALTER TABLE ONLY retired_key ADD CONSTRAINT retired_key_pkey PRIMARY KEY (fingerprint);
ALTER TABLE ONLY role ADD CONSTRAINT role_pkey PRIMARY KEY (id);
ALTER TABLE ONLY run ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY runset_run ADD CONSTRAINT runset_run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY runset_schedule ADD CONSTRAINT runset_schedule_pkey PRIMARY KEY (schedule_id);
ALTER TABLE ONLY runset_step ADD CONSTRAINT runset_step_pkey PRIMARY KEY (run_id, "position");
ALTER TABLE ONLY schedule ADD CONSTRAINT schedule_pkey PRIMARY KEY (pipe_id);
ALTER TABLE ONLY search_page ADD CONSTRAINT search_page_pkey PRIMARY KEY (segment_key, last_term);
ALTER TABLE ONLY search_segment ADD CONSTRAINT search_segment_dataset_key_start_offset_key UNIQUE (dataset_key, start_offset);
ALTER TABLE ONLY search_segment ADD CONSTRAINT search_segment_pkey PRIMARY KEY (key);
ALTER TABLE ONLY secret ADD CONSTRAINT secret_pkey PRIMARY KEY (system_id, name);
ALTER TABLE ONLY setup_link ADD CONSTRAINT setup_link_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY staging_cursor ADD CONSTRAINT staging_cursor_pkey PRIMARY KEY (staging_key, input);
ALTER TABLE ONLY staging ADD CONSTRAINT staging_pkey PRIMARY KEY (dataset_key);
ALTER TABLE ONLY system_memory ADD CONSTRAINT system_memory_pkey PRIMARY KEY (system_id);
ALTER TABLE ONLY system_status ADD CONSTRAINT system_status_pkey PRIMARY KEY (system_id);
ALTER TABLE ONLY throughput ADD CONSTRAINT throughput_pkey PRIMARY KEY (minute);
ALTER TABLE ONLY token_role ADD CONSTRAINT token_role_pkey PRIMARY KEY (token_id, role_id);
ALTER TABLE ONLY variable ADD CONSTRAINT variable_pkey PRIMARY KEY (name);
ALTER TABLE ONLY worker ADD CONSTRAINT worker_pkey PRIMARY KEY (id);
CREATE INDEX account_link_account_id_idx ON account_link USING btree (account_id);
CREATE INDEX account_role_role_id_idx ON account_role USING btree (role_id);
CREATE INDEX alert_rule_id_id_idx ON alert USING btree (rule_id, id) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX entity_version_10_id_idx ON entity_version_10 USING btree (id) WHERE latest;
CREATE INDEX entity_version_10_previous_idx ON entity_version_10 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_1_id_idx ON entity_version_1 USING btree (id) WHERE latest;
CREATE INDEX entity_version_1_previous_idx ON entity_version_1 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_2_id_idx ON entity_version_2 USING btree (id) WHERE latest;
CREATE INDEX entity_version_2_previous_idx ON entity_version_2 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_3_id_idx ON entity_version_3 USING btree (id) WHERE latest;
CREATE INDEX entity_version_3_previous_idx ON entity_version_3 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_4_id_idx ON entity_version_4 USING btree (id) WHERE latest;
CREATE INDEX entity_version_4_previous_idx ON entity_version_4 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_5_id_idx ON entity_version_5 USING btree (id) WHERE latest;
CREATE INDEX entity_version_5_previous_idx ON entity_version_5 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_6_id_idx ON entity_version_6 USING btree (id) WHERE latest;
CREATE INDEX entity_version_6_previous_idx ON entity_version_6 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_7_id_idx ON entity_version_7 USING btree (id) WHERE latest;
CREATE INDEX entity_version_7_previous_idx ON entity_version_7 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_8_id_idx ON entity_version_8 USING btree (id) WHERE latest;
CREATE INDEX entity_version_8_previous_idx ON entity_version_8 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX entity_version_9_id_idx ON entity_version_9 USING btree (id) WHERE latest;
CREATE INDEX entity_version_9_previous_idx ON entity_version_9 USING btree (previous) WHERE (previous IS NOT NULL);
CREATE UNIQUE INDEX join_index_dataset_key_md5_idx ON join_index USING btree (dataset_key, md5(expression));
CREATE INDEX lineage_5_offset_idx ON lineage_5 USING btree ("offset") WHERE is_stale;
CREATE INDEX lineage_5_output_offset_idx ON lineage_5 USING btree (output, "offset");
CREATE INDEX log_entry_audit ON log_entry USING btree (id) WHERE (kind = 'audit'::text);
CREATE INDEX log_entry_pipe_id_id_idx ON log_entry USING btree (pipe_id, id);
CREATE INDEX log_entry_run_id_id_idx ON log_entry USING btree (run_id, id);
CREATE INDEX login_account_id_idx ON login USING btree (account_id);
CREATE INDEX login_attempt_resets_at_idx ON login_attempt USING btree (resets_at);
CREATE INDEX merge_part_7_name_idx ON merge_part_7 USING btree (name) WHERE ("offset" = '-1'::integer);
CREATE INDEX merge_part_7_name_idx1 ON merge_part_7 USING btree (name) WHERE is_clashing;
CREATE INDEX merge_part_7_staged_id_idx ON merge_part_7 USING btree (staged_id) WHERE (staged_id IS NOT NULL);
CREATE INDEX named_token_account_id_idx ON named_token USING btree (account_id);
CREATE INDEX parked_failure_scope_key_idx ON parked_failure USING btree (scope_key);
CREATE INDEX provider_identity_account_id_idx ON provider_identity USING btree (account_id);
CREATE UNIQUE INDEX role_name ON role USING btree (lower(name));
CREATE INDEX run_pipe_id_id_idx ON run USING btree (pipe_id, id);
CREATE UNIQUE INDEX run_pipe_id_idx ON run USING btree (pipe_id) WHERE (status = 'queued'::text);
CREATE UNIQUE INDEX run_pipe_id_idx1 ON run USING btree (pipe_id) WHERE (status = 'running'::text);
CREATE INDEX run_revision_idx ON run USING btree (revision);
CREATE INDEX runset_run_id_idx ON runset_run USING btree (id) WHERE (finished_at IS NULL);
CREATE INDEX runset_run_runset_id_id_idx ON runset_run USING btree (runset_id, id);
CREATE INDEX runset_run_schedule_id_id_idx ON runset_run USING btree (schedule_id, id);
CREATE INDEX staging_cursor_dataset_key_idx ON staging_cursor USING btree (dataset_key);
CREATE TRIGGER count_stopped AFTER UPDATE ON run FOR EACH ROW WHEN (((new.status = 'stopped'::text) AND (old.status <> 'stopped'::text))) EXECUTE FUNCTION count_stopped();
CREATE TRIGGER count_throughput AFTER INSERT OR UPDATE ON run FOR EACH ROW EXECUTE FUNCTION count_throughput();
CREATE TRIGGER revise BEFORE INSERT OR UPDATE ON run FOR EACH ROW EXECUTE FUNCTION revise_run();
CREATE TRIGGER take_turn BEFORE INSERT ON log_entry FOR EACH STATEMENT EXECUTE FUNCTION take_turn();
CREATE TRIGGER take_turn BEFORE INSERT OR UPDATE ON run FOR EACH STATEMENT EXECUTE FUNCTION take_turn();
ALTER TABLE ONLY account_link ADD CONSTRAINT account_link_account_id_fkey FOREIGN KEY (account_id) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY account_link ADD CONSTRAINT account_link_created_by_fkey FOREIGN KEY (created_by) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY account_role ADD CONSTRAINT account_role_account_id_fkey FOREIGN KEY (account_id) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY account_role ADD CONSTRAINT account_role_role_id_fkey FOREIGN KEY (role_id) REFERENCES role(id);
ALTER TABLE ONLY alert ADD CONSTRAINT alert_rule_id_fkey FOREIGN KEY (rule_id) REFERENCES alert_rule(id) ON DELETE CASCADE;
ALTER TABLE ONLY compaction ADD CONSTRAINT compaction_dataset_key_fkey FOREIGN KEY (dataset_key) REFERENCES dataset(key) ON DELETE CASCADE;
ALTER TABLE ONLY failed_entity ADD CONSTRAINT failed_entity_pipe_id_fkey FOREIGN KEY (pipe_id) REFERENCES pump(pipe_id) ON DELETE CASCADE;
ALTER TABLE ONLY join_index ADD CONSTRAINT join_index_dataset_key_fkey FOREIGN KEY (dataset_key) REFERENCES dataset(key) ON DELETE CASCADE;
ALTER TABLE ONLY login ADD CONSTRAINT login_account_id_fkey FOREIGN KEY (account_id) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY login ADD CONSTRAINT login_provider_id_fkey FOREIGN KEY (provider_id) REFERENCES login_provider(id) ON DELETE CASCADE;
ALTER TABLE ONLY named_token ADD CONSTRAINT named_token_account_id_fkey FOREIGN KEY (account_id) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY parked_failure ADD CONSTRAINT parked_failure_scope_key_fkey FOREIGN KEY (scope_key) REFERENCES pump_scope(key) ON DELETE CASCADE;
ALTER TABLE ONLY provider_identity ADD CONSTRAINT provider_identity_account_id_fkey FOREIGN KEY (account_id) REFERENCES account(id) ON DELETE CASCADE;
ALTER TABLE ONLY provider_identity ADD CONSTRAINT provider_identity_provider_id_fkey FOREIGN KEY (provider_id) REFERENCES login_provider(id) ON DELETE CASCADE;
ALTER TABLE ONLY pump_scope ADD CONSTRAINT pump_scope_pipe_id_fkey FOREIGN KEY (pipe_id) REFERENCES pump(pipe_id) ON DELETE CASCADE;
ALTER TABLE ONLY run ADD CONSTRAINT run_pipe_id_fkey FOREIGN KEY (pipe_id) REFERENCES pump(pipe_id) ON DELETE CASCADE;
ALTER TABLE ONLY runset_step ADD CONSTRAINT runset_step_run_id_fkey FOREIGN KEY (run_id) REFERENCES runset_run(id) ON DELETE CASCADE;
ALTER TABLE ONLY schedule ADD CONSTRAINT schedule_pipe_id_fkey FOREIGN KEY (pipe_id) REFERENCES pump(pipe_id) ON DELETE CASCADE;
ALTER TABLE ONLY search_page ADD CONSTRAINT search_page_segment_key_fkey FOREIGN KEY (segment_key) REFERENCES search_segment(key) ON DELETE CASCADE;
ALTER TABLE ONLY search_segment ADD CONSTRAINT search_segment_dataset_key_fkey FOREIGN KEY (dataset_key) REFERENCES dataset(key) ON DELETE CASCADE;
ALTER TABLE ONLY staging_cursor ADD CONSTRAINT staging_cursor_staging_key_fkey FOREIGN KEY (staging_key) REFERENCES staging(dataset_key) ON DELETE CASCADE;
ALTER TABLE ONLY staging ADD CONSTRAINT staging_dataset_key_fkey FOREIGN KEY (dataset_key) REFERENCES dataset(key) ON DELETE CASCADE;
ALTER TABLE ONLY system_status ADD CONSTRAINT system_status_kind_system_id_fkey FOREIGN KEY (kind, system_id) REFERENCES config(kind, id) ON DELETE CASCADE;
ALTER TABLE ONLY token_role ADD CONSTRAINT token_role_role_id_fkey FOREIGN KEY (role_id) REFERENCES role(id) ON DELETE CASCADE;
ALTER TABLE ONLY token_role ADD CONSTRAINT token_role_token_id_fkey FOREIGN KEY (token_id) REFERENCES named_token(id) ON DELETE CASCADE;
