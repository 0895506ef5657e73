# One OpenSearch node: opensearch.sh PREFIX FOLDER HTTP_PORT TRANSPORT_PORT.
set -e
installed="$1/libexec/opensearch"

# It writes to its home, so it gets one of its own, with only the modules that the tests use.
cd "$2"
mkdir logs modules plugins
cp -R "$installed/agent" "$installed/bin" "$installed/config" .
ln -s "$installed/lib" .
for module in reindex transport-netty4; do cp -R "$installed/modules/$module" modules; done

# A server that lives for seconds starts sooner with the quick compiler alone.
export OPENSEARCH_JAVA_OPTS="-Xms256m -Xmx256m -XX:TieredStopAtLevel=1" OPENSEARCH_TMPDIR="$2"
exec bin/opensearch -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 \
  -Ehttp.port="$3" -Etransport.port="$4" -Ecluster.routing.allocation.disk.threshold_enabled=false
