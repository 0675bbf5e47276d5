"""A host that has a private CA to trust, and no way out but a proxy with a password."""

import pytest
from labs import QUICK, host

pytestmark = pytest.mark.long

# In the sandbox, only this proxy then knows where the stand-in servers are.
PROXY = """
import base64, socket, socketserver, threading
def pump(source, sink):
    while data := source.recv(65536):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)
class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        if base64.b64encode(b"site:hunter2") not in (head := self.request.recv(65536)):
            return self.request.sendall(b"HTTP/1.1 407 No\\r\\nProxy-Authenticate: Basic\\r\\nConnection: close\\r\\n\\r\\n")
        print(head.split()[1].decode(), file=open("/tmp/asked", "a"), flush=True)
        server = socket.create_connection(("127.0.0.2", 443))
        self.request.sendall(b"HTTP/1.1 200 OK\\r\\n\\r\\n")
        threading.Thread(target=pump, args=(server, self.request)).start()
        pump(self.request, server)
socketserver.ThreadingTCPServer(("127.0.0.1", 3128), Handler).serve_forever()
"""
CUT_OFF = """
systemd-run --unit proxy python3 /root/proxy.py
hosts=$(sed s/127.0.0.2/127.0.0.3/ /etc/hosts); echo "$hosts" >/etc/hosts
rm /usr/local/share/ca-certificates/sandbox.crt; sed -i /^cert/d /etc/pip.conf
dpkg --purge --force-depends ca-certificates; rm -f /etc/ssl/certs/ca-certificates.crt
"""
PROJECT = {"git": "https://github.com/fastai/fastbook"}


def test_apt_pip_git_and_docker_all_go_through_it_and_the_password_nowhere(start_lab):
    lab = start_lab(box=host(docker=True, **QUICK))
    lab.sh("box", "cat >/root/proxy.py", typed=PROXY)
    lab.sh("box", CUT_OFF)
    (lab.folder / "ca.pem").write_text(lab.sh("box", "cat /sandbox/world/tls/ca.crt"))
    debian = lab.sh("box", "head -n 1 /etc/apt/sources.list | cut -d / -f 3")

    before = lab.sh("box", "find /etc/apt -type f")
    assert "[repository-down]" in lab.deploy(status=1)
    lab.set("box", proxy="http://site:hunter2@127.0.0.1:3128", no_proxy=[debian])
    assert "[tls-untrusted]" in lab.deploy(status=1)
    assert lab.sh("box", "find /etc/apt -type f") == before

    lab.set("box", ca_file="../ca.pem", environments={"venv": PROJECT})
    lab.set("box", containers={"image": PROJECT | {"image": "rocm/pytorch:latest"}})
    said = lab.converge() + lab.run("rocmfleet", "inventory", lab.inventory).stdout
    assert {name.partition(":")[0] for name in lab.sh("box", "cat /tmp/asked").split()} >= {
        *("repo.radeon.com", "github.com", "download.pytorch.org", "images.sandbox.test")
    }
    logs = "cat /var/log/rocmfleet.log; journalctl -t sudo; docker history --no-trunc rocmfleet/image:current"
    assert "hunter2" not in said + lab.sh("box", logs) + str(lab.audit(status=0))
    lab.deploy(file="uninstall")
    assert lab.sh("box", "find /etc /usr/local -name 'rocmfleet*'") == ""
