"""A pyinfra inventory of one host. Its data comes by the environment, so no password is on disk."""

import json
import os

_name, _data, _groups = json.loads(os.environ.pop("ROCMFLEET_HOST"))
globals().update({group: [_name] for group in _groups} | {"all": [(_name, _data)]})
