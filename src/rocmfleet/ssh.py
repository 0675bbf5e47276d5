"""SSH for pyinfra, fabric and testinfra alike: one client, the same keys, the same deadlines."""

import logging
import socket
from collections.abc import Mapping
from typing import Any

import paramiko
from pyinfra.connectors.ssh_util import load_key_with_certificate
from pyinfra.connectors.sshuserclient import SSHClient

CONNECT_DEADLINE = 10
CHANNEL_DEADLINE = 30
KEEPALIVE = 30

# paramiko logs a traceback for each refused connection, which its callers report in a line.
logging.getLogger("paramiko").addHandler(logging.NullHandler())
logging.getLogger("paramiko").propagate = False


def tune(transport: paramiko.Transport) -> None:
    # The default is an hour.
    transport.channel_timeout = CHANNEL_DEADLINE  # type: ignore[attr-defined]
    # A host may wait for hours, and firewalls forget a silent connection.
    transport.set_keepalive(KEEPALIVE)
    # Without this every command waits 40 ms for a delayed ACK. Through a jump host it is a channel.
    if isinstance(transport.sock, socket.socket):
        transport.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def connect(name: str, data: Mapping[str, Any]) -> paramiko.SSHClient:
    """Connect as pyinfra would. fabric's own client would accept a changed host key."""
    options: dict[str, Any] = {
        "username": data.get("ssh_user"),
        "port": int(data.get("ssh_port") or 0),
        "password": data.get("ssh_password"),
        "timeout": CONNECT_DEADLINE,
    }
    options = {key: value for key, value in options.items() if value}
    if key_file := data.get("ssh_key"):
        options["pkey"] = load_key_with_certificate(
            key_filename=key_file, key_password=data.get("ssh_key_password"), allow_prompt=False
        )
    client = SSHClient()
    client.connect(
        data.get("ssh_hostname") or name,
        allow_agent=not key_file and data.get("ssh_allow_agent", True),
        look_for_keys=not key_file and data.get("ssh_look_for_keys", True),
        _pyinfra_ssh_config_file=data.get("ssh_config_file"),
        _pyinfra_ssh_known_hosts_file=data.get("ssh_known_hosts_file"),
        _pyinfra_ssh_strict_host_key_checking=data.get(
            "ssh_strict_host_key_checking", "accept-new"
        ),
        **options,
    )
    if transport := client.get_transport():
        tune(transport)
    return client
