# Whichever Postgres is on the PATH, with the superuser leoflow: postgres.sh FOLDER PORT, and $PASSWORD.
set -e
printf %s "$PASSWORD" > "$1/password"
initdb -D "$1/postgres" -U leoflow --pwfile="$1/password" --auth=scram-sha-256 \
  --no-sync -E UTF8 --locale=C
exec postgres -D "$1/postgres" -h 127.0.0.1 -p "$2" -k '' -F
