"""kube-apiserver on etcd: kube_api.py FOLDER PORT ETCD_PORT ETCD_PEER_PORT, and $TOKEN.

FOLDER/kubeconfig logs in as an administrator.
"""

import contextlib
import json
import os
import ssl
import subprocess
import sys
import time
from http.client import HTTPSConnection
from pathlib import Path

from certificates import issue_certificate

TOKEN = os.environ["TOKEN"]


def write_kubeconfig(folder: Path, port: int) -> None:
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{folder}/ca.pem"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "leoflow", "user": {"token": TOKEN}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "leoflow"}}],
        "current-context": "local",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))


def is_ready(folder: Path, port: int) -> bool:
    trust = ssl.create_default_context(cafile=folder / "ca.pem")
    connection = HTTPSConnection("127.0.0.1", port, timeout=5, context=trust)
    with contextlib.suppress(OSError), contextlib.closing(connection):
        connection.request("GET", "/readyz", headers={"Authorization": f"Bearer {TOKEN}"})
        return connection.getresponse().status == 200
    return False


def main(folder: Path, port: int, etcd_port: int, peer_port: int) -> None:
    certificate = issue_certificate(folder)
    write_kubeconfig(folder, port)
    (folder / "tokens").write_text(f"{TOKEN},leoflow,1,system:masters\n")
    store, peer = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{peer_port}"
    etcd = [
        "etcd",
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    api = [
        "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        f"--secure-port={port}",
        "--advertise-address=127.0.0.1",
        # The default reconciler refuses to advertise a loopback address.
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={certificate}",
        f"--token-auth-file={folder}/tokens",
        "--authorization-mode=RBAC",
        f"--service-account-issuer=https://127.0.0.1:{port}",
        f"--service-account-key-file={certificate}",
        f"--service-account-signing-key-file={certificate}",
        # No controller runs to give each namespace its service account.
        "--disable-admission-plugins=ServiceAccount",
    ]
    servers = [subprocess.Popen(etcd), subprocess.Popen(api)]
    while not is_ready(folder, port):
        if any(server.poll() is not None for server in servers):
            sys.exit(1)
        time.sleep(0.2)
    print("the API is ready", flush=True)
    os.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
