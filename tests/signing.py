"""A signing key, for tests of what the controller downloads."""

import hashlib
import subprocess


class Signer:
    def __init__(self, home):
        home.mkdir(mode=0o700)
        self.home, self.keyring = home, home / "public.gpg"
        self.gpg("--passphrase", "", "--quick-generate-key", "test", "ed25519", "sign", "never")
        self.gpg("--output", self.keyring, "--export")
        self.fingerprint = self.gpg("--with-colons", "-k").partition("fpr")[2].split(":")[9]

    def gpg(self, *arguments):
        command = ["gpg", "--homedir", self.home, "--batch", "--yes", *arguments]
        try:
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout
        finally:
            subprocess.run(["gpgconf", "--homedir", self.home, "--kill", "all"], check=True)

    def sign_checksums(self, file):
        sums = file.with_name("SHA256SUMS")
        sums.write_text(f"{hashlib.sha256(file.read_bytes()).hexdigest()} *{file.name}\n")
        self.gpg("--output", f"{sums}.gpg", "--detach-sign", sums)
