"""librdkafka's mock cluster: kafka_cluster.py PORT.

The broker picks a loopback port of its own. PORT relays to it, which is enough to bootstrap.
"""

import asyncio
import contextlib
import sys
from asyncio import StreamReader, StreamWriter

from confluent_kafka import Producer


async def copy(reader: StreamReader, writer: StreamWriter) -> None:
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()


async def main(port: int) -> None:
    # The cluster lives as long as the client that asks for it.
    owner = Producer({"test.mock.num.brokers": 1})
    [broker] = owner.list_topics(timeout=30).brokers.values()

    async def relay(request: StreamReader, response: StreamWriter) -> None:
        reader, writer = await asyncio.open_connection(broker.host, broker.port)
        await asyncio.gather(copy(request, writer), copy(reader, response))

    server = await asyncio.start_server(relay, "127.0.0.1", port)
    print("ready to bootstrap", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1])))
