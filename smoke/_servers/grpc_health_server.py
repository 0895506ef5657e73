"""gRPC's own health service: grpc_health_server.py FOLDER PORT TLS_PORT.

It reports that "orders" serves and that "billing" does not.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from certificates import issue_certificate
from grpc_health.v1.health import HealthServicer
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server


def main(folder: Path, port: int, tls_port: int) -> None:
    health = HealthServicer()
    health.set("orders", HealthCheckResponse.SERVING)
    health.set("billing", HealthCheckResponse.NOT_SERVING)
    server = grpc.server(ThreadPoolExecutor(8), options=[("grpc.so_reuseport", 0)])
    add_HealthServicer_to_server(health, server)
    pem = issue_certificate(folder).read_bytes()
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.add_secure_port(f"127.0.0.1:{tls_port}", grpc.ssl_server_credentials([(pem, pem)]))
    server.start()
    print("listening", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
