"""A pyinfra inventory of one host. Its data comes by the environment, so no password is on disk."""

import json
import os

hosts = [tuple(json.loads(os.environ.pop("ROCMFLEET_HOST")))]
