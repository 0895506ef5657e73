import socket


def getfqdn(name: str = "") -> str:
    return socket.getfqdn(name)


def get_hostname() -> str:
    return getfqdn()


def get_host_ip_address() -> str:
    return socket.gethostbyname(getfqdn())
