#!/bin/sh
# Writes random passwords and a key to secret.env beside this file. It never replaces one: the data needs them.
set -euC
umask 077
postgres=$(openssl rand -hex 24)
redis=$(openssl rand -hex 24)
key=$(openssl rand -hex 32)
cat >"$(dirname "$0")/secret.env" <<END
POSTGRES_PASSWORD=$postgres
REDIS_PASSWORD=$redis
DATABASE_URL=postgresql://tahini:$postgres@tahini-postgres/tahini
REDIS_URL=redis://:$redis@tahini-redis:6379
TAHINI_KEY=$key
END
