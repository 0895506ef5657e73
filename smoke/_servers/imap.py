"""pymap with one user's mail in memory: imap.py FOLDER TLS_PORT PLAIN_PORT, and $PASSWORD.

pymap's own command offers only STARTTLS, which ImapHook does not speak.
"""

import asyncio
import os
import sys
from argparse import Namespace
from pathlib import Path

from certificates import server_context
from proxyprotocol.reader import ProxyProtocolReader
from pymap.backend.dict import DictBackend
from pymap.imap import IMAPServer


async def main(folder: Path, tls_port: int, plain_port: int) -> None:
    options = Namespace(
        **dict.fromkeys(["host", "port", "cert", "key", "passlib_cfg", "proxy_protocol"]),
        **dict.fromkeys(["debug", "tls", "demo_data"], False),
        demo_user="leoflow",
        demo_password=os.environ["PASSWORD"],
    )
    backend, config = await DictBackend.init(options)
    config.apply_context()
    serve = ProxyProtocolReader(config.proxy_protocol).get_callback(
        IMAPServer(backend.login, config)
    )
    await asyncio.start_server(serve, "127.0.0.1", plain_port)
    server = await asyncio.start_server(serve, "127.0.0.1", tls_port, ssl=server_context(folder))
    print("listening", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
