"""fakesnow over TLS, which is all that SnowflakeHook speaks: warehouse.py FOLDER PORT."""

import sys
from pathlib import Path

import uvicorn
from certificates import issue_certificate
from fakesnow.server import app

if __name__ == "__main__":
    certificate = issue_certificate(Path(sys.argv[1]))
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), ssl_certfile=certificate)
